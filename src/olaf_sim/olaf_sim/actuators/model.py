"""What a simulated robot asks of a model of actuators."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from olaf_core import Array
from olaf_core.schema import Actuator
from olaf_sim.variation import Variation


class Actuators(Protocol):
    """Some joints' actuators, for a batch of robots. Arrays are [robot, joint]."""

    offset: Array  # rad, of the encoders; assign it to change it
    gain: Array  # the share of the torque asked for that a motor delivers; likewise

    @property
    def torque(self) -> Array:
        """N·m, as the drives report it."""

    @property
    def motor_torque(self) -> Array:
        """N·m that heated the motors in the last step."""

    def reset(self, ids: Array) -> None:
        """Draw new actuators for these robots."""

    def encoder(self, position: Array) -> Array:
        """rad that the drives read, for the joints' true angles."""

    def drive(self, error: Array, velocity: Array, kp: Array, kd: Array) -> Array:
        """N·m on the joints for one physics step, for an `error` of set point minus encoder."""


class ActuatorModel(Protocol):
    """The class of one kind of `Actuators`."""

    def __call__(
        self,
        types: Sequence[Actuator],
        count: int,
        timestep: float,
        variation: Variation,
        random: np.random.Generator,
    ) -> Actuators: ...

    def inertia(self, actuator: Actuator, kd: float, timestep: float) -> tuple[float, float]:
        """kg·m² that the engine adds to the joint: a part that it draws at random, and the rest."""

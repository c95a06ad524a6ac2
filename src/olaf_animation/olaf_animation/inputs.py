"""What the engine reads in each tick. It animates one robot, so nothing here has a batch axis."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from olaf_core import Array
from olaf_core.signals import TorsoState

_IN_GAIT = ("walk", "step_out", "recover")  # the skills whose steps are a gait's


@dataclass
class Puppet:
    """The operator's input. Sticks run from -1 to 1, as shares of the character's reach."""

    velocity: Array = field(
        default_factory=lambda: np.zeros(3)
    )  # forward, left (m/s), turn (rad/s)
    walk: bool = False  # even at zero velocity; any other velocity walks by itself
    posture: Array = field(default_factory=lambda: np.zeros(4))  # torso roll, pitch, yaw, height
    gaze: Array = field(default_factory=lambda: np.zeros(2))  # left and up
    head_roll: float = 0.0
    gait: str = ""  # to walk in; empty for the one that he was started with

    @property
    def walking(self) -> bool:
        return bool(self.walk or np.any(self.velocity))


@dataclass(frozen=True)
class Stride:
    """What the policy was doing with his legs in the previous tick."""

    skill: str = ""  # the one in charge
    gait: str = ""  # that he walks in, or would; empty if it is unknown
    phase: float = 0.0  # of the gait's cycle, from 0 to 1
    velocity: Array = field(default_factory=lambda: np.zeros(3))  # as it is being carried out
    lifted: bool = False  # his feet carry no weight

    @classmethod
    def of(cls, state: Any) -> "Stride":
        """From a `PolicyState`, or the policy's `Report`."""
        velocity = np.array(state.velocity, dtype=float)
        return cls(state.skill, state.gait, state.phase, velocity, state.lifted)

    @property
    def in_gait(self) -> bool:
        """Whether he is taking the steps of a known gait."""
        return bool(self.gait) and self.skill in _IN_GAIT


@dataclass(frozen=True)
class Body:
    """Where he is, as the robot itself estimates and measures it."""

    position: Array  # m, of the torso in `odom`
    rotation: Array  # matrix, of the torso in `odom`
    angular_velocity: Array  # rad/s, torso frame
    neck: Array  # rad

    @classmethod
    def of(cls, torso: TorsoState, neck: Array, robot: int = 0) -> "Body":
        """One robot of a batch."""
        return cls(
            torso.position[robot], torso.rotation[robot], torso.angular_velocity[robot], neck[robot]
        )

"""What the engine reads in each tick. It animates one robot, so nothing here has a batch axis."""

from dataclasses import dataclass, field

import numpy as np

from olaf_core import Array
from olaf_core.signals import TorsoState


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

    @property
    def walking(self) -> bool:
        return bool(self.walk or np.any(self.velocity))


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

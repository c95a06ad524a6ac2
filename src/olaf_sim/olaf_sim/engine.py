"""What a simulated robot asks of a physics engine. All else is the same for every engine."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import JointGroup
from olaf_core.rotations import from_euler
from olaf_core.signals import Pose
from olaf_sim.variation import Variation

BOTTOM_CORNERS = np.array([[1, 1, -1], [1, -1, -1], [-1, 1, -1], [-1, -1, -1]])  # of a sole's box


@dataclass(frozen=True)
class Build:
    """Each robot's own body and floor. One seed draws the same for every engine."""

    armature: Array  # kg·m², of each joint
    mass: Array  # factor, for each body of the model
    centre_of_mass: Array  # m, added to the torso's
    friction: Array
    softness: Array  # s
    gravity: Array  # m/s²

    @classmethod
    def draw(
        cls,
        joints: JointGroup,
        bodies: int,
        count: int,
        timestep: float,
        variation: Variation,
        random: np.random.Generator,
    ) -> "Build":
        def spread(half_width: float, *shape: int) -> Array:
            return random.uniform(-half_width, half_width, (count, *shape))

        armature = [actuator.armature for actuator in joints.actuators]
        drawn = armature * (1 + spread(variation.armature, len(armature)))
        damping = joints.kd * [actuator.damping_gain for actuator in joints.actuators]
        return cls(
            # A real drive damps at kilohertz. Taking kd at the end of the step instead of its start
            # keeps that stable at our steps, and is the same as adding kd × timestep of inertia.
            armature=drawn + damping * timestep,
            mass=1 + spread(variation.mass, bodies),
            centre_of_mass=spread(variation.centre_of_mass, 3),
            friction=random.uniform(*variation.floor_friction, count),
            softness=random.uniform(*variation.floor_softness, (count, 1)),
            gravity=-GRAVITY * from_euler(spread(variation.floor_slope, 3))[:, 2],
        )


class Engine(ABC):
    """Torques in, motion out, for a batch of robots."""

    gravity: Array  # [n, 3] m/s²

    @abstractmethod
    def vary(self, variation: Variation, random: np.random.Generator) -> None:
        """Draw each robot's body and floor. Call it once, before the first step."""

    @property
    @abstractmethod
    def armature(self) -> Array:
        """kg·m² that each joint's rotor adds to it."""

    @abstractmethod
    def set_armature(self, joints: slice, inertia: Array) -> None: ...

    @abstractmethod
    def place(self, ids: Array, pose: Pose, velocity: Array | None) -> None:
        """`pose` has every joint; `velocity` is linear (world), angular (own) and of the joints."""

    @abstractmethod
    def step(self, torque: Array) -> None: ...

    @abstractmethod
    def push(self, velocity: Array) -> None:
        """Add a velocity, in the world frame, to the torso and all that hangs on it."""

    @abstractmethod
    def close(self) -> None:
        """Free what the engine holds outside this process."""

    @property
    @abstractmethod
    def position(self) -> Array: ...

    @property
    @abstractmethod
    def velocity(self) -> Array: ...

    @property
    @abstractmethod
    def torso_position(self) -> Array: ...

    @property
    @abstractmethod
    def torso_motion(self) -> Array:
        """Rows of quaternion, velocity in the world and angular velocity in the torso's frame."""

    @property
    @abstractmethod
    def feet_down(self) -> Array:
        """[n, 2], whether each sole touches the floor."""

    @property
    @abstractmethod
    def corner_heights(self) -> Array:
        """[n, 2, 4] m above the floor: for each sole, the two toe corners, then the heel's."""

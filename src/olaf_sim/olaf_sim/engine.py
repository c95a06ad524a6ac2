"""What a simulated robot asks of a physics engine. All else is the same for every engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character, JointGroup
from olaf_core.mjcf import TORSO
from olaf_core.rotations import from_euler
from olaf_core.signals import Pose
from olaf_sim.actuators import model_of
from olaf_sim.surroundings import Surroundings, ground_under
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
    costume: Array  # factor on stiffness and damping, for each piece
    costume_fit: Array  # factor on clearance or slack, for each piece

    @classmethod
    def draw(
        cls,
        character: Character,
        joints: JointGroup,
        bodies: int,
        count: int,
        timestep: float,
        variation: Variation,
        random: np.random.Generator,
    ) -> "Build":
        def spread(half_width: float, *shape: int) -> Array:
            return random.uniform(-half_width, half_width, (count, *shape))

        # A generator of its own, so that a costume changes none of the other draws.
        costume = random.spawn(1)[0].uniform(-1, 1, (2, count, len(character.file.costume)))
        drives = zip(joints.actuators, joints.kd, strict=True)
        rotor, rest = np.array([model_of(a).inertia(a, kd, timestep) for a, kd in drives]).T
        return cls(
            armature=rotor * (1 + spread(variation.armature, len(rotor))) + rest,
            mass=1 + spread(variation.mass, bodies),
            centre_of_mass=spread(variation.centre_of_mass, 3),
            friction=random.uniform(*variation.floor_friction, count),
            softness=random.uniform(*variation.floor_softness, count),
            gravity=-GRAVITY * from_euler(spread(variation.floor_slope, 3))[:, 2],
            costume=1 + variation.costume * costume[0],
            costume_fit=1 + variation.costume_fit * costume[1],
        )

    def apply(self, field: Callable[[str], Array]) -> None:
        """Change the bodies and costumes in `field(name)`, an MjModel's field for each robot."""
        bodies, pieces = slice(self.mass.shape[1]), slice(-self.costume.shape[1], None)
        field("body_mass")[:, bodies] *= self.mass
        field("body_inertia")[:, bodies] *= self.mass[..., None]
        field("body_ipos")[:, TORSO] += self.centre_of_mass
        if self.costume.size:
            field("tendon_stiffness")[:, pieces] *= self.costume
            field("tendon_damping")[:, pieces] *= self.costume
            field("tendon_lengthspring")[:, pieces] *= self.costume_fit[..., None]


class PhysicsEngine(ABC):
    """Torques in, motion out, for a batch of robots."""

    surroundings: Surroundings  # from `vary` on; change it with `surround`
    _blocks: Array  # [k, 6], the scene's boxes, as `Surroundings.box`

    @property
    def gravity(self) -> Array:
        """[n, 3] m/s², a live view."""
        return self.surroundings.gravity

    @property
    def friction(self) -> Array:
        return self.surroundings.friction

    @abstractmethod
    def vary(self, variation: Variation, random: np.random.Generator) -> None:
        """Draw each robot's body and floor. Call it once, before the first step."""

    @abstractmethod
    def surround(self, ids: Array, surroundings: Surroundings) -> None:
        """Give the sorted `ids` other floors, loads and boxes. `place` them afterwards."""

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
        """[n, 2], whether each sole stands on the floor, or on top of a box."""

    @property
    @abstractmethod
    def corners(self) -> Array:
        """[n, 2, 4, 3] m, in the world: for each sole, the two toe corners, then the heel's."""

    @property
    def corner_heights(self) -> Array:
        """[n, 2, 4] m above the floor, or above the box that the sole is over.

        They jump as a sole comes over a box, so take speeds from `corners`.
        """
        corners = self.corners
        return corners[..., 2] - self._ground_under(corners)

    @property
    def ground_height(self) -> Array:
        """[n] m, of the lower of the surfaces under the two soles."""
        return self._ground_under(self.corners).max(-1).min(-1)

    def _ground_under(self, corners: Array) -> Array:
        ground, own = np.zeros(corners.shape[:-1]), self.surroundings.box
        if len(ids := np.flatnonzero(own[:, 5])):
            ground[ids] = ground_under(corners[ids], own[ids, None])
        if len(self._blocks):
            ground = np.maximum(ground, ground_under(corners, self._blocks[None]))
        return ground

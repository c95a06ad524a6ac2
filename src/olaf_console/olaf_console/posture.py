"""The robot's pose, as far as it has been heard."""

import math
from collections.abc import Sequence

import numpy as np

from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_safety.signs import FALLEN_TILT

FARTHEST = 1e6  # m; a position beyond this is a broken message


class Posture:
    def __init__(self, character: Character) -> None:
        home = character.joints.home.tolist()
        self.angles: dict[str, float] = dict(zip(character.joints.names, home, strict=True))  # rad
        self._torso = [0.0, 0.0, character.standing_height, 1.0, 0.0, 0.0, 0.0]

    @property
    def heading(self) -> Array:
        return rotations.heading(rotations.from_quaternion(np.array(self._torso[3:])))

    @property
    def lying(self) -> bool:
        _, x, y, _ = self._torso[3:]
        return 1 - 2 * (x * x + y * y) < math.cos(FALLEN_TILT)

    @property
    def pose(self) -> list[float]:
        """The torso's position and quaternion, then the angle of each joint."""
        return [round(value, 4) for value in (*self._torso, *self.angles.values())]

    def set_joints(self, names: Sequence[str], angles: Sequence[float]) -> None:
        """Any of the joints, in any order. Unknown names and non-finite angles are skipped."""
        for name, angle in zip(names, angles, strict=False):
            if name in self.angles and math.isfinite(angle):
                self.angles[name] = angle

    def set_torso(self, position: Sequence[float], quaternion: Sequence[float]) -> None:
        """The quaternion is w, x, y, z. What is not a pose is skipped."""
        if math.hypot(*position) < FARTHEST and 0.1 < (norm := math.hypot(*quaternion)) < 10:
            self._torso = [*position, *(part / norm for part in quaternion)]

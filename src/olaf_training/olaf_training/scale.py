"""A character's size beside the one that rewards, pushes and bars were chosen for.

Walkers of any size move alike when speed goes with the root of length (Froude's law).
"""

import numpy as np

from olaf_core.character import Character
from olaf_motion.size import length_scale, small_scale, speed_scale

_MASS = 14.9  # kg
_VELOCITY = np.array([[-0.2, 0.4], [-0.15, 0.15], [-0.8, 0.8]])  # command ranges


class Scale:
    def __init__(self, character: Character) -> None:
        self.length = length_scale(character)
        self.speed = speed_scale(character)
        self.time = self.length / self.speed
        self.position = small_scale(character)  # as the path frame's reach
        # A tick is a longer part of a small robot's fall, so the same noise would topple him.
        self.noise = min(self.time, 1.0)
        self.torque = self.length * character.mass / _MASS
        self._ranges = character.commands.velocity / _VELOCITY

    def command(self, axis: int, value: float) -> float:
        """The same share of this character's range, for axis forward, left or turn."""
        return value * float(self._ranges[axis, int(value > 0)])

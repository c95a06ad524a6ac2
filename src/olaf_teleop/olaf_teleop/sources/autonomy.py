"""The source made of a program that plays the operator's part, on `autonomy/puppet`."""

import numpy as np

from olaf_core import Array
from olaf_teleop.arbiter import BodyInput, OperatorInput, SourceInput


class Autonomy:
    """`offer` it an input before each tick. `ranges` are the character's, of the velocity."""

    def __init__(self, ranges: Array) -> None:
        self._ranges = ranges
        self._offered: OperatorInput | None = None
        self._presses: int | None = None
        self._halted = False
        self.allowed = True  # he is upright, and may walk

    def offer(self, puppet: OperatorInput | None) -> None:
        self._offered = puppet

    def halt(self) -> None:
        """Like a stick, it then counts only once it has been seen at rest, or silent."""
        self._halted = True

    def at(self, time: float) -> SourceInput:
        puppet, self._offered = self._offered, None
        if puppet is None:
            self._halted = False
            return SourceInput()
        pressed = self._presses is not None and puppet.presses > self._presses
        self._presses = puppet.presses
        values = np.r_[puppet.velocity, puppet.posture, puppet.gaze, puppet.head_roll]
        self._halted &= bool(puppet.walk or values.any())
        if self._halted or not self.allowed or not np.isfinite(values).all():
            return SourceInput()
        velocity, sticks = np.clip(values[:3], *self._ranges.T), np.clip(values[3:], -1, 1)
        body = BodyInput(velocity, puppet.walk, sticks[:4])
        return SourceInput(body, sticks[4:], (puppet.clip,) * pressed)

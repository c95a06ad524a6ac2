"""Delays that differ by robot or by joint, and need not be a whole number of steps."""

import math

import numpy as np

from olaf_core import Array
from olaf_core.character import JointGroup


class DelayLine:
    def __init__(self, count: int, width: int, longest: float, timestep: float) -> None:
        self._timestep = timestep
        self._history = np.zeros((math.floor(longest / timestep) + 2, count, width))
        self._newest = 0
        self._robots = np.arange(count)
        self._steps = np.zeros(count, dtype=int)
        self._fraction = np.zeros((count, 1))

    def reset(self, ids: Array, value: Array, seconds: Array) -> None:
        """Fill the past with `value`, and set the delay."""
        self._history[:, ids] = value
        self._steps[ids], self._fraction[ids, 0] = np.divmod(seconds / self._timestep, 1)

    def fill(self, where: Array, value: Array) -> None:
        """Fill the past with `value` where the mask is true."""
        self._history[:, where] = value[where]

    def write(self, value: Array) -> None:
        self._newest = (self._newest + 1) % len(self._history)
        self._history[self._newest] = value

    def read(self) -> Array:
        slot = self._newest - self._steps  # negative slots wrap, as the ring does
        newer, older = self._history[slot, self._robots], self._history[slot - 1, self._robots]
        return newer + self._fraction * (older - newer)


class DriveDelay:
    """Each actuator's own delay of its set points, which are [robots, joints]."""

    def __init__(self, joints: JointGroup, count: int, timestep: float) -> None:
        self._seconds = np.array([actuator.delay for actuator in joints.actuators])
        longest = self._seconds.max(initial=0.0)
        # A line has one delay for each row, so here its rows are the joints.
        self._line = DelayLine(len(joints), count, longest, timestep) if longest else None
        self._fresh = np.ones((count, len(joints)), dtype=bool)
        if self._line:
            self._line.reset(np.arange(len(joints)), np.zeros(count), self._seconds)

    def forget(self, which: Array) -> None:
        """These robots, or those of a mask of robots and joints, take their next one at once."""
        self._fresh[which] = True

    def __call__(self, set_point: Array) -> Array:
        """Take one step's set points, and give those that act in it."""
        if self._line is None:
            return set_point
        if self._fresh.any():
            self._line.fill(self._fresh.T, set_point.T)
            self._fresh[:] = False
        self._line.write(set_point.T)
        return self._line.read().T

"""A delay that differs from robot to robot, and need not be a whole number of steps."""

import math

import numpy as np

from olaf_core import Array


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

    def write(self, value: Array) -> None:
        self._newest = (self._newest + 1) % len(self._history)
        self._history[self._newest] = value

    def read(self) -> Array:
        slot = self._newest - self._steps  # negative slots wrap, as the ring does
        newer, older = self._history[slot, self._robots], self._history[slot - 1, self._robots]
        return newer + self._fraction * (older - newer)

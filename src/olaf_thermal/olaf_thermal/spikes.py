"""Garbled temperature readings, which no consumer of a temperature should see."""

import numpy as np

from olaf_core import Array

WINDOW = 9  # readings; up to four wrong ones in a row are dropped, and a fifth is believed
MAX_STEP = 4.0  # °C from the median; a winding at full torque moves less in half a window


class SpikeFilter:
    """A Hampel filter: a reading far from the median of the last few is replaced by that median.

    Every other reading passes unchanged and without delay. NaN, for a missing one, stays NaN.
    """

    def __init__(self, first: Array) -> None:
        self._recent = np.full((WINDOW, len(first)), np.nan)
        self._recent[0], self._count = first, 1
        self._columns = np.arange(len(first))

    def __call__(self, reading: Array) -> Array:
        self._recent[self._count % WINDOW] = reading
        self._count += 1
        ordered = np.sort(self._recent, axis=0)  # NaN goes last
        median = ordered[((ordered == ordered).sum(0) - 1) // 2, self._columns]
        return np.where(np.abs(reading - median) > MAX_STEP, median, reading)

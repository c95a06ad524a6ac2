"""How far the mouth opens for a sound."""

import numpy as np

from olaf_core import TICK, Array
from olaf_voice.sound import FULL_SCALE, RATE

HOP = round(RATE * TICK)  # samples a tick
SILENCE = 1e-3  # of full scale, or -60 dB: a quieter sound opens nothing
NOISE = 0.08  # of the loud level: hiss and breath below this leave the mouth shut
_SMOOTHING = np.array([1, 2, 1]) / 4  # symmetric, so that it adds no lag


def envelope(sound: Array) -> Array:
    """Openness from 0 to 1. Value k is for k ticks after the first sample, and the last is 0.

    It is relative to the sound's own loud parts, so a quiet recording moves the jaw as much.
    """
    count = (len(sound) + HOP // 2) // HOP + 1
    margins = (HOP // 2, count * HOP - len(sound) - HOP // 2)  # centres each window on its tick
    windows = np.pad(sound / np.float32(FULL_SCALE), margins, mode="edge").reshape(count, HOP)
    level = windows.std(axis=1)  # the RMS, less any constant offset
    level = np.convolve(level, _SMOOTHING)[1:]
    level[-1] = 0
    if level.max() < SILENCE:
        return np.zeros(len(level))
    # Not the peak, or one click would shrink all the rest.
    loud = np.percentile(level[level > NOISE * level.max()], 90)
    return np.clip((level / loud - NOISE) / (1 - NOISE), 0, 1)

"""The linear inverted pendulum that turns a centre-of-pressure plan into pelvis sway."""

import numpy as np

from olaf_core import GRAVITY, Array

_HARMONICS = np.arange(-8, 9)  # the pendulum passes under a 200th of any beyond these


def periodic_centre_of_mass(
    pressure: Array, time: Array, cycle: Array, velocity: Array, height: float
) -> Array:
    """The one periodic path [V, P, 2] whose centre of pressure is `pressure` [V, P, 2].

    Both are in a path frame that moves at `velocity` [V, 3]; `time` [V, P] need not be even.
    With points as complex numbers and the frame turning at ω, p = c - (h/g)(c̈ + 2iωċ - ω²c + iωv),
    which separates by harmonic.
    """
    lag = height / GRAVITY  # s²
    gaps = np.diff(time, append=cycle[:, None])
    shares = (gaps + np.roll(gaps, 1, axis=1)) / 2 / cycle[:, None]
    frequencies = 2 * np.pi * _HARMONICS / cycle[:, None]
    waves = np.exp(1j * time[:, :, None] * frequencies[:, None, :])
    spectrum = np.einsum("vp,vpk->vk", (pressure @ [1, 1j]) * shares, waves.conj())
    turning = velocity[:, 2:]
    spectrum[:, _HARMONICS == 0] += lag * 1j * turning * (velocity[:, :1] + 1j * velocity[:, 1:2])
    path = np.einsum("vk,vpk->vp", spectrum / (1 + lag * (frequencies + turning) ** 2), waves)
    return np.stack([path.real, path.imag], -1)

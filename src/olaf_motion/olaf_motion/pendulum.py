"""The linear inverted pendulum that turns a centre-of-pressure plan into pelvis sway."""

import numpy as np

from olaf_core import GRAVITY, Array

_HARMONICS = np.arange(-8, 9)  # the pendulum passes under a 200th of any beyond these


def periodic_centre_of_mass(
    pressure: Array, time: Array, cycle: Array, velocity: Array, height: float
) -> Array:
    """The one periodic path c [V, P, 2] whose centre of pressure p is `pressure` [V, P, 2], in m.

    A mass at the constant `height` h has p = c − (h/g) c̈ in the world. Here both are in a path
    frame that moves at `velocity` [V, 3]. With points as complex numbers x + iy, and the frame
    moving at v and turning at ω, that becomes

        p = c − (h/g) (c̈ + 2iω ċ − ω² c + iω v).

    It separates by harmonic of the `cycle` [V] of T seconds. With Ωₖ = 2πk/T,

        cₖ = (pₖ + [k = 0] (h/g) iω v) / (1 + (h/g) (Ωₖ + ω)²).

    `time` [V, P] is in s, and need not be evenly spaced.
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

"""Synthesise Olaf's sounds: `.venv/bin/python tools/make_sounds.py [FOLDER]`.

A buzz of harmonics and a breath of noise pass through the three resonances of a small mouth.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
from scipy.interpolate import PchipInterpolator
from scipy.signal import istft, stft

from olaf_description import OLAF
from olaf_voice.library import SOUNDS_FOLDER
from olaf_voice.sound import RATE

MOUTHS = {  # formants, Hz
    "ah": (950, 1450, 3100),
    "eh": (700, 2150, 3100),
    "ee": (430, 2700, 3500),
    "uh": (740, 1400, 3000),
    "oh": (580, 1020, 2950),
    "oo": (420, 880, 2850),
    "l": (400, 1350, 3250),
    "m": (290, 1250, 2700),
    "d": (330, 2000, 3200),
    "t": (3300, 4600, 6200),
}
BANDWIDTHS = np.array([130, 160, 260])  # Hz
PEAK = 0.7  # of full scale


def hee(start, pitch, loudness):
    return [
        (start, pitch, 0, 0.12, "eh"),
        (start + 0.04, pitch * 1.08, 0.1, 0.25 * loudness, "eh"),
        (start + 0.08, pitch * 1.1, loudness, 0.08, "ee"),
        (start + 0.14, pitch * 0.92, 0.6 * loudness, 0.05, "ee"),
        (start + 0.18, pitch * 0.88, 0, 0.01, "ee"),
    ]


# Keys of time in s, pitch in Hz, loudness of the buzz and of the breath, and the mouth's shape.
SOUNDS = {
    "giggle": [key for i in range(6) for key in hee(0.23 * i, 470 - 22 * i, 1 - 0.07 * i)],
    "gasp": [
        (0.00, 300, 0, 0, "uh"),
        (0.07, 340, 0.05, 0.7, "ah"),
        (0.28, 520, 0.5, 1, "ah"),
        (0.40, 600, 0.3, 0.6, "ah"),
        (0.46, 600, 0, 0, "uh"),
    ],
    "sigh": [
        (0.00, 330, 0, 0, "ah"),
        (0.15, 330, 0.1, 0.5, "ah"),
        (0.35, 305, 1, 0.45, "ah"),
        (0.85, 215, 0.5, 0.4, "uh"),
        (1.20, 175, 0.08, 0.22, "oh"),
        (1.50, 170, 0, 0, "oh"),
    ],
    "hum": [
        (0.00, 250, 0, 0, "m"),
        (0.08, 262, 1, 0, "m"),
        (0.30, 262, 0.8, 0, "m"),
        (0.37, 300, 0.25, 0.02, "m"),
        (0.44, 349, 1, 0, "m"),
        (0.66, 349, 0.8, 0, "m"),
        (0.73, 320, 0.25, 0.02, "m"),
        (0.80, 294, 0.9, 0, "m"),
        (1.00, 294, 0.7, 0, "m"),
        (1.07, 340, 0.25, 0.02, "m"),
        (1.15, 392, 1, 0, "m"),
        (1.45, 392, 0.7, 0, "m"),
        (1.62, 385, 0, 0, "m"),
    ],
    "uh_huh": [
        (0.00, 245, 0, 0, "uh"),
        (0.03, 245, 0.8, 0.03, "uh"),
        (0.17, 235, 0.7, 0.03, "uh"),
        (0.23, 250, 0.03, 0.15, "uh"),
        (0.31, 300, 0.03, 0.2, "uh"),
        (0.37, 330, 1, 0.05, "uh"),
        (0.54, 410, 0.8, 0.03, "uh"),
        (0.64, 420, 0, 0, "uh"),
    ],
    "uh_uh": [
        (0.00, 340, 0, 0, "uh"),
        (0.02, 345, 1, 0.03, "uh"),
        (0.16, 335, 0.9, 0.03, "uh"),
        (0.19, 300, 0, 0, "uh"),
        (0.34, 265, 0, 0, "uh"),
        (0.36, 265, 0.9, 0.03, "uh"),
        (0.54, 215, 0.7, 0.03, "uh"),
        (0.64, 195, 0, 0, "uh"),
    ],
    "hello": [
        (0.00, 290, 0, 0, "eh"),
        (0.08, 290, 0.02, 0.25, "eh"),
        (0.13, 300, 0.9, 0.04, "eh"),
        (0.23, 310, 0.9, 0.02, "eh"),
        (0.29, 320, 0.35, 0, "l"),
        (0.36, 370, 0.35, 0, "l"),
        (0.44, 440, 1, 0.02, "oh"),
        (0.64, 390, 0.9, 0.02, "oh"),
        (0.84, 320, 0.55, 0.02, "oo"),
        (0.98, 325, 0, 0, "oo"),
    ],
    "tada": [
        (0.00, 330, 0, 0, "t"),
        (0.01, 330, 0, 0.45, "t"),
        (0.05, 330, 0, 0.2, "t"),
        (0.09, 330, 0.8, 0.05, "ah"),
        (0.21, 330, 0.75, 0.02, "ah"),
        (0.26, 320, 0.08, 0, "d"),
        (0.34, 380, 0.08, 0, "d"),
        (0.39, 435, 1, 0.02, "ah"),
        (0.95, 440, 0.85, 0.02, "ah"),
        (1.20, 425, 0, 0, "ah"),
    ],
}


def gain(frequency, formants):
    """The mouth's response, with a row of formants for each moment."""
    f = frequency[..., None]
    return np.abs(formants**2 / (formants**2 - f**2 + 1j * f * BANDWIDTHS)).prod(axis=-1)


def render(keys):
    table = np.array([[*key[:4], *MOUTHS[key[4]]] for key in keys], dtype=float)
    table[[0, -1], 2:4] = 0
    curves = PchipInterpolator(table[:, 0], table[:, 1:])
    times = np.arange(0, table[-1, 0], 1 / RATE)
    pitch, buzz_level, breath_level, *formants = curves(times).T
    pitch = pitch * (1 + 0.015 * np.sin(2 * np.pi * 6 * times))  # vibrato

    orders = np.arange(1, 19)[:, None]
    weights = gain(orders * pitch, np.transpose(formants)) / orders
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    buzz = (weights * np.sin(orders * phase)).sum(axis=0) / np.linalg.norm(weights, axis=0)

    noise = np.random.default_rng(0).normal(size=len(times))
    frequencies, moments, spectrum = stft(noise, RATE, nperseg=256)
    colour = gain(frequencies[:, None], curves(np.minimum(moments, times[-1]))[:, 3:])
    breath = istft(spectrum * colour / np.linalg.norm(colour, axis=0), RATE)[1][: len(times)]

    sound = buzz_level * buzz / buzz.std() + breath_level * breath / breath.std()
    return PEAK * sound / np.abs(sound).max()


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else OLAF / SOUNDS_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for name, keys in SOUNDS.items():
        soundfile.write(folder / f"{name}.ogg", render(keys), RATE)

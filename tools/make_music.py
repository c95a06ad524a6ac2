"""Synthesise Olaf's music and effect: `.venv/bin/python tools/make_music.py [FOLDER]`.

`jig` is four bars at 120 beats a minute. Its last notes ring on into its first, so it loops.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile

from olaf_description import OLAF
from olaf_voice.library import MUSIC_FOLDER
from olaf_voice.sound import RATE

BEAT = 0.5  # s
PEAK = 0.8  # of full scale
# MIDI note numbers. The tune has two to a beat, where 0 is a rest, and there is a chord to a bar.
TUNE = (
    (76, 79, 84, 79, 76, 0, 72, 74),
    (77, 81, 84, 81, 77, 0, 81, 0),
    (79, 0, 74, 79, 83, 81, 79, 77),
    (76, 79, 74, 76, 72, 0, 0, 0),
)
CHORDS = ((60, 64, 67), (60, 65, 69), (59, 62, 67), (60, 64, 67))
BASS = (48, 53, 55, 48)
# Each overtone's frequency over the note's, and its level.
BELL = {1: 1, 2: 0.25, 4: 0.3, 5.4: 0.08}
STRING = {1: 1, 2: 0.5, 3: 0.25, 4: 0.1}
TIMES = np.arange(round(1.5 * RATE)) / RATE  # s, of one note


def pluck(note, overtones, ring):
    """A note that dies away with a time constant of `ring` s, and its overtones sooner."""
    pitch = 440 * 2 ** ((note - 69) / 12)
    tone = sum(
        level * np.sin(2 * np.pi * pitch * ratio * TIMES) * np.exp(-TIMES * ratio**0.5 / ring)
        for ratio, level in overtones.items()
    )
    return tone * np.minimum(TIMES / 0.004, 1)


def mix(notes, seconds):
    """Pairs of a start in s and a sound. What passes the end is added to the beginning."""
    total = np.zeros(round(seconds * RATE))
    for start, sound in notes:
        total[(round(start * RATE) + np.arange(len(sound))) % len(total)] += sound
    return PEAK * total / np.abs(total).max()


def jig():
    shaker = np.diff(np.random.default_rng(0).normal(size=len(TIMES) + 1)) * np.exp(-TIMES / 0.02)
    for bar, (tune, chord, root) in enumerate(zip(TUNE, CHORDS, BASS, strict=True)):
        for half, note in enumerate(tune):
            start = (4 * bar + half / 2) * BEAT
            if note:
                yield start, 0.5 * pluck(note, BELL, 0.25)
            if half % 2:
                yield start, 0.04 * shaker + sum(0.15 * pluck(n, STRING, 0.09) for n in chord)
            else:
                yield start, 0.7 * pluck(root - 5 * (half % 4 == 2), STRING, 0.18)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else OLAF / MUSIC_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    chime = [(0.07 * i, pluck(note, BELL, 0.25)) for i, note in enumerate((84, 88, 91, 96))]
    soundfile.write(folder / "jig.ogg", mix(jig(), 16 * BEAT), RATE)
    soundfile.write(folder / "chime.ogg", mix(chime, 1.75), RATE)

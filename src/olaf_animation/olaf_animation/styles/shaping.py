"""What a style does to a curve x(t), which counts from the channel's rest:

    y = exaggeration · (x + anticipation · (x − ahead) + follow_through · (x − behind)) + posture

`ahead` and `behind` are weighted means of x over the next and the last `WINDOW`. Just before a
move, x − ahead points against it, and just after it, x − behind points beyond it. Both vanish
while x holds still, so every held pose is kept. This splits the cartoon animation filter of Wang
et al. (2006) into its two halves.
"""

import numpy as np
from scipy.ndimage import correlate1d

from olaf_animation.channels import Channels
from olaf_animation.face import FaceRoles
from olaf_animation.styles.settings import StyleSettings
from olaf_core import Array
from olaf_core.character import Character

WINDOW = 0.36  # s


def terms(curves: Array, step: float, periodic: bool = False) -> Array:
    """[samples, ..., 3]: x, x − ahead and x − behind, for samples that are `step` s apart."""
    weights = np.hanning(max(round(WINDOW / step), 2) + 1)
    ahead = np.concatenate([np.zeros(len(weights) - 1), weights / weights.sum()])
    mode = "wrap" if periodic else "nearest"
    means = (correlate1d(curves, each, axis=0, mode=mode) for each in (ahead, ahead[::-1]))
    return np.stack([curves, *(curves - mean for mean in means)], axis=-1)


def gains(style: StyleSettings) -> Array:
    """The factor on each of `terms`."""
    return style.exaggeration * np.array([1, style.anticipation, style.follow_through])


def lids(character: Character, channels: Channels) -> Array:
    """Whether each channel is an eyelid. Those take only the posture, so that a blink shuts."""
    face = FaceRoles(character, channels)
    closed = [channels.index(name) for name in face.lids.closed] if face.lids else []
    return np.isin(np.arange(len(channels)), closed)

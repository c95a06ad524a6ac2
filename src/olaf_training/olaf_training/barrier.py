"""Control barrier conditions as penalties: how far a rate exceeds what keeps a limit safe."""

import numpy as np

from olaf_core import Array


def excess(rate: Array, margin: Array, gain: Array | float) -> Array:
    """Zero while `rate`, towards a limit that is `margin` away, is at most `gain` × `margin`."""
    return np.maximum(rate - gain * margin, 0).sum(-1)

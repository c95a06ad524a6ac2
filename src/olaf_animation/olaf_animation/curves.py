"""Keyframes, and the curves between them. No easing overshoots, so the keys bound a curve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from olaf_core import Array

SPLINE = "spline"  # flows through the keys, and stops only where it turns round
# Each easing is a cubic, given by its slopes at the two ends as multiples of the mean slope.
_SLOPES = {"linear": (1, 1), "in": (0, 2), "out": (2, 0), "in_out": (0, 0)}
EASINGS = (SPLINE, *_SLOPES)


class Key(NamedTuple):
    time: float  # s
    value: float  # rad, or m for a height
    ease: str = SPLINE  # of the way here from the key before


def sample(keys: Sequence[Key], times: Array) -> Array:
    """The curve at these times. It holds its first and last values beyond the keys."""
    knots, values = np.array([key[:2] for key in keys], dtype=float).T
    if len(keys) == 1:
        return np.full(np.shape(times), values[0])
    spans, rises = np.diff(knots), np.diff(values)
    flow = np.pad(_pchip_slopes(spans, rises), 1)  # from rest, to rest
    tangents = np.column_stack([flow[:-1], flow[1:]]) * spans[:, None]
    for i, key in enumerate(keys[1:]):
        if key.ease != SPLINE:
            tangents[i] = np.multiply(_SLOPES[key.ease], rises[i])
    at = np.clip(np.searchsorted(knots, times, side="right") - 1, 0, len(spans) - 1)
    u = np.clip((times - knots[at]) / spans[at], 0, 1)
    bend = u * (1 - u) * ((1 - u) * tangents[at, 0] - u * tangents[at, 1])
    return values[at] + rises[at] * smoothstep(u) + bend


def _pchip_slopes(spans: Array, rises: Array) -> Array:
    """At the inner keys. SciPy has the same, but importing it doubles the node's start-up."""
    before, after = 2 * spans[1:] + spans[:-1], spans[1:] + 2 * spans[:-1]
    with np.errstate(all="ignore"):  # it takes the reciprocal of each slope, however small
        slopes = rises / spans
        mean = (before + after) / (before / slopes[:-1] + after / slopes[1:])
    return np.where(np.sign(slopes[:-1]) * np.sign(slopes[1:]) > 0, mean, 0)


def smoothstep(share: Array) -> Array:
    u = np.minimum(np.maximum(share, 0), 1)
    return u * u * (3 - 2 * u)

"""How hard the feet come down, measured between physics steps."""

import numpy as np

from olaf_core import Array
from olaf_sim.physics import Physics

_MAX_SPEED_CHANGE = 1.0  # m/s; the paper's cap is unpublished, so this is ours
_NEAR_FLOOR = 0.004  # m
# Once the heel is down, the toe's descent is penalised at this share, against heel-only walking.
_ROLL_SHARE = 0.2
_LAST_STRETCH = 0.0015  # m over which a touch-down is spread, so that a near miss counts too
_MAX_TOUCH_DOWN = 0.7  # m/s


class Footfalls:
    """Call `watch` after every physics step, and `collect` after every tick."""

    def __init__(self, physics: Physics, timestep: float) -> None:
        self._physics, self._timestep = physics, timestep
        self._heights = physics.corner_heights
        self._speeds = np.zeros_like(self._heights)
        self._impact = np.zeros(len(self._heights))
        self._landing = np.zeros(len(self._heights))
        self._touch_down = np.zeros(len(self._heights))

    def reset(self, ids: Array) -> None:
        self._heights[ids] = self._physics.corner_heights[ids]
        self._speeds[ids] = 0

    def watch(self) -> None:
        heights = self._physics.corner_heights
        speeds = (heights - self._heights) / self._timestep
        change = (speeds - self._speeds).mean(-1)
        self._impact += np.minimum(change**2, _MAX_SPEED_CHANGE**2).sum(1)
        nearness = np.exp(-np.maximum(heights, 0) / _NEAR_FLOOR)
        nearness += _ROLL_SHARE * (nearness.max(-1, keepdims=True) - nearness)
        falling = np.clip(speeds, -_MAX_SPEED_CHANGE, 0)
        self._landing += np.einsum("nfc,nfc->n", falling**2, nearness) / 2  # two corners an edge
        covered = np.maximum(_arrived(heights) - _arrived(self._heights), 0)
        descent = np.clip(-speeds, 0, _MAX_TOUCH_DOWN)
        self._touch_down += np.einsum("nfc,nfc->n", descent**2, covered) / 2
        self._heights, self._speeds = heights, speeds

    def collect(self) -> tuple[Array, Array]:
        """Sums over the tick, in m²/s².

        First the paper's impact, each sole's change of vertical speed. Then our landing, the
        downward speed of heel and toe as they near the floor.
        """
        sums = self._impact, self._landing
        self._impact, self._landing = np.zeros_like(self._impact), np.zeros_like(self._landing)
        return sums

    def collect_touch_downs(self) -> Array:
        """m²/s² over the tick: the squared speed of heel and toe, once for each time they land.

        Landing is a sum over time, in which half the speed counts for twice as long. This is a
        sum over distance, so half the speed costs a quarter. Each of an edge's two corners counts
        a half, or he would land softly on one and let the other slap down.
        """
        sums, self._touch_down = self._touch_down, np.zeros_like(self._touch_down)
        return sums


def edge_heights(corners: Array) -> Array:
    """From the soles' corners [..., 4] to toe and heel [..., 2], each by its lower corner."""
    return np.minimum(corners[..., ::2], corners[..., 1::2])


def _arrived(heights: Array) -> Array:
    return np.exp(-np.maximum(heights, 0) / _LAST_STRETCH)

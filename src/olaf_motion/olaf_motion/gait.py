"""A gait, generated densely once and then interpolated at any velocity and phase."""

from itertools import product

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Pose
from olaf_motion.generator import generate_cycles
from olaf_motion.style import Style

# Dense enough that a planted foot drifts under 1 mm between the nodes.
_PHASES = 60  # a multiple of ten, which puts every contact event on a node
_CELLS = (12, 6, 6)  # across the forward, left and turn ranges
_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Gait:
    def __init__(self, character: Character, style: Style) -> None:
        self._body = character.body
        self._legs = len(character.legs)
        self._axes = [
            _nodes(*r, n) for r, n in zip(character.commands.velocity, _CELLS, strict=True)
        ]
        self._shape = tuple(len(axis) for axis in self._axes)
        velocity = np.array(list(product(*self._axes)))
        phase = np.arange(_PHASES) / _PHASES
        cycles, self._durations = generate_cycles(character, style, velocity, phase)
        table = np.dstack([cycles.position, cycles.attitude, cycles.joints])
        closed = np.hstack([table, table[:, :1]])
        self._table = closed.reshape(-1, table.shape[-1]).astype(np.float32)

    def at(self, velocity: Array) -> "Cycles":
        """The cycle for each row of `velocity`, which is clamped to the character's ranges."""
        place = np.stack(
            [np.interp(velocity[:, i], a, np.arange(len(a))) for i, a in enumerate(self._axes)], -1
        )[:, None]
        cell = place.astype(int)
        weights = np.where(_CORNERS, place - cell, 1 - (place - cell)).prod(-1)
        nodes = np.ravel_multi_index(tuple((cell + _CORNERS).T), self._shape, mode="clip").T
        return Cycles(self, nodes, weights)


class Cycles:
    """One walking cycle for each robot of a batch."""

    def __init__(self, gait: Gait, nodes: Array, weights: Array) -> None:
        self._gait = gait
        self._rows = nodes * (_PHASES + 1)
        self._weights = weights
        self.durations: Array = np.einsum("nc,ncd->nd", weights, gait._durations[nodes])

    def pose(self, phase: Array, neck: Array) -> Pose:
        """The pose in the path frame, with the commanded neck angles added."""
        gait = self._gait
        place = phase[:, None] % 1 * _PHASES
        column = np.minimum(place.astype(int), _PHASES - 1)
        later = self._weights * (place - column)
        weights = np.hstack([self._weights - later, later]).astype(np.float32)
        rows = np.hstack([self._rows + column, self._rows + column + 1])
        values = (weights[:, None] @ gait._table.take(rows, axis=0))[:, 0].astype(float)
        joints = values[:, 6:]
        joints[:, gait._legs :] += neck
        return Pose(values[:, :3], values[:, 3:6], joints.clip(gait._body.lower, gait._body.upper))


def _nodes(lowest: float, highest: float, cells: int) -> Array:
    """About `cells` even steps over a range, with a node at zero."""
    step = max(highest - lowest, 1e-9) / cells
    below = np.linspace(lowest, 0, int(np.ceil(-lowest / step - 1e-6)) + 1)
    above = np.linspace(0, highest, int(np.ceil(highest / step - 1e-6)) + 1)
    return np.concatenate([below[:-1], above])

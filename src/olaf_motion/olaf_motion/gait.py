"""A gait, generated densely once and then interpolated at any velocity and phase."""

from itertools import product

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Pose
from olaf_motion.cache import cached_cycles
from olaf_motion.phase import to_seconds
from olaf_motion.style import Style

# Dense enough that a planted foot drifts under 1 mm between the nodes.
_PHASES = 60  # a multiple of ten, which puts every contact event on a node
_CELLS = (12, 6, 6)  # across the forward, left and turn ranges
_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Gait:
    """Tables of poses and PD set points, on a grid over the character's velocities and the phase.

    A drive applies τ = kp (u − q) − kd q̇. So the set point that holds a joint on the reference q,
    against the planned load τ, is u = q + (τ + kd q̇) / kp. A look-up is linear in each of forward,
    left, turn and phase, and so mixes 16 rows of a table.
    """

    def __init__(self, character: Character, style: Style, keep: bool = True) -> None:
        self._body = character.body
        self._legs = len(character.legs)
        self._axes = [
            _nodes(r[0], r[1], n) for r, n in zip(character.commands.velocity, _CELLS, strict=True)
        ]
        self._shape = tuple(len(axis) for axis in self._axes)
        velocity = np.array(list(product(*self._axes)))
        phase = np.arange(_PHASES) / _PHASES
        cycles = cached_cycles(character, style, velocity, phase, keep)
        pose, body, self._durations = cycles.pose, character.body, cycles.durations
        self._poses = table(np.dstack([pose.position, pose.attitude, pose.joints]))
        time = to_seconds(phase, cycles.durations[:, None])
        across = (np.roll(time, -1, 1) - np.roll(time, 1, 1)) % cycles.durations.sum(1)[:, None]
        speed = (np.roll(pose.joints, -1, 1) - np.roll(pose.joints, 1, 1)) / across[..., None]
        torque = body.kd * speed
        torque[..., : cycles.torque.shape[-1]] += cycles.torque
        self._set_points = table(pose.joints + torque / body.kp)

    def nodes(self) -> tuple[Array, Array, Pose, Array]:
        """The grid's velocities [V, 3] and phases [P], its poses [V, P, ...] and its durations."""
        values = self._poses.reshape(-1, _PHASES + 1, self._poses.shape[-1])[:, :-1].astype(float)
        pose = Pose(values[..., :3], values[..., 3:6], values[..., 6:])
        velocity = np.array(list(product(*self._axes)))
        return velocity, np.arange(_PHASES) / _PHASES, pose, self._durations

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
        values = self.look_up(gait._poses, phase)
        joints = values[:, 6:]
        joints[:, gait._legs :] += neck
        return Pose(values[:, :3], values[:, 3:6], joints.clip(gait._body.lower, gait._body.upper))

    def set_points(self, phase: Array, neck: Array) -> Array:
        """The PD set points that would give the pose: ahead of it, and pushing against the load."""
        values = self.look_up(self._gait._set_points, phase)
        values[:, self._gait._legs :] += neck
        return values

    def look_up(self, table: Array, phase: Array) -> Array:
        """Each robot's row of a `table` over the gait's nodes."""
        place = phase[:, None] % 1 * _PHASES
        column = np.minimum(place.astype(int), _PHASES - 1)
        later = self._weights * (place - column)
        weights = np.concatenate([self._weights - later, later], 1).astype(np.float32)
        rows = np.concatenate([self._rows + column, self._rows + column + 1], 1)
        return (weights[:, None] @ table.take(rows, axis=0))[:, 0].astype(float)


def table(cycles: Array) -> Array:
    """One row for each velocity and phase, with each cycle closed by its first phase again."""
    return np.hstack([cycles, cycles[:, :1]]).reshape(-1, cycles.shape[-1]).astype(np.float32)


def _nodes(lowest: float, highest: float, cells: int) -> Array:
    """About `cells` even steps over a range, with a node at zero."""
    step = max(highest - lowest, 1e-9) / cells
    below = np.linspace(lowest, 0, int(np.ceil(-lowest / step - 1e-6)) + 1)
    above = np.linspace(0, highest, int(np.ceil(highest / step - 1e-6)) + 1)
    return np.concatenate([below[:-1], above])

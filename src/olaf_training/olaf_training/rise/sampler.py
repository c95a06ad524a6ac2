"""The cross-entropy method, over the keyframes of one motion."""

import math
from typing import NamedTuple

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character
from olaf_policy.power.rise import Moves
from olaf_policy.power.rise_file import SHORTEST_MOVE

_MOVE = 4.0  # the mean length of a move, in √(standing height / g)
_WIDEST = 1.0  # rad, of the first deviation of a joint
_TIMING = 0.35  # the first deviation of the logarithm of a move's length
_MARGIN = 0.03  # rad that keyframes keep from a joint's stops
_MEMORY = 0.7  # share of the covariance that a generation keeps
_MIRRORED = 0.1  # rad, within which the legs' ranges are mirror images


class Shape(NamedTuple):
    """A family of motions."""

    keyframes: int
    sagittal: bool  # only pitch joints move, and legs that are mirror images move as one


def joint_basis(character: Character, crouch: Array, sagittal: bool) -> Array:
    """Rows of joint angles, which the search moves together."""
    body, half = character.body, len(character.legs) // 2
    if not sagittal:
        return np.eye(len(body))
    data = character.zero_pose()
    pitch = np.array([data.joint(name).xaxis[1] for name in body.names])
    basis = np.diag(np.sign(pitch) * (np.abs(pitch) > 0.7))
    travel = np.sort(basis @ np.column_stack([body.lower - crouch, body.upper - crouch]), axis=1)
    left, right = slice(half), slice(half, 2 * half)
    if np.abs(travel[left] - travel[right]).max() < _MIRRORED:
        basis[left] += basis[right]
        basis[right] = 0
    return basis[basis.any(1)]


class Sampler:
    """A Gaussian over a motion's keyframes and timing, in units of its first deviations.

    Each generation moves it to the weighted mean of its best candidates. Their scatter about the
    old mean joins the covariance, as in CMA-ES, which keeps it wide along the way that it moves.
    """

    def __init__(self, character: Character, crouch: Array, shape: Shape) -> None:
        body, basis = character.body, joint_basis(character, crouch, shape.sagittal)
        self.shape, self._crouch = shape, crouch
        self._limits = body.lower + _MARGIN, body.upper - _MARGIN
        half = (body.upper - body.lower) / 2
        self._basis = basis * np.minimum(0.7 * half, _WIDEST)
        inwards = np.clip(body.lower + half - crouch, -_WIDEST, _WIDEST) / 2
        self._centre = crouch + inwards * basis.any(0)
        self._move = _MOVE * math.sqrt(character.standing_height / GRAVITY)
        self._angles = shape.keyframes * len(basis)
        self.mean = np.zeros(self._angles + shape.keyframes + 1)
        self._covariance = np.eye(len(self.mean))

    def narrow(self, factor: float, least: float) -> None:
        """Scale the deviation in every direction, but to no less than `least`."""
        variances, axes = np.linalg.eigh(self._covariance)
        self._covariance = axes * np.maximum(variances * factor**2, least**2) @ axes.T

    def draw(self, count: int, random: np.random.Generator) -> Array:
        noise = random.standard_normal((count, len(self.mean)))
        return self.mean + noise @ np.linalg.cholesky(self._covariance).T

    def refit(self, candidates: Array, scores: Array, share: float) -> None:
        """To the best `share` of the candidates."""
        elite = candidates[np.argsort(-scores)[: max(round(share * len(scores)), 2)]]
        weights = np.log(len(elite) + 0.5) - np.log(np.arange(len(elite)) + 1)
        weights /= weights.sum()
        steps = elite - self.mean
        self._covariance = _MEMORY * self._covariance + (1 - _MEMORY) * (steps.T * weights) @ steps
        self.mean = weights @ elite

    def moves(self, candidates: Array) -> Moves:
        """All take equally long, and share that time out differently."""
        count, keyframes = len(candidates), self.shape.keyframes
        offsets = candidates[:, : self._angles].reshape(count, keyframes, -1) @ self._basis
        shares = np.exp(_TIMING * candidates[:, self._angles :])
        shares *= (keyframes + 1) / shares.sum(1, keepdims=True)
        seconds = SHORTEST_MOVE + shares * max(self._move - SHORTEST_MOVE, 0)
        return Moves.through(self._crouch, np.clip(self._centre + offsets, *self._limits), seconds)

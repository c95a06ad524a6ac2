"""A periodic linear-quadratic regulator (LQR), which balances the robot before any learning.

Near the reference, the next observation is about linear in this one and the action, with
coefficients that depend on the phase. A few rollouts show them, and Riccati's recursion then gives
the feedback, where to put a foot included. It needs no knowledge of the robot.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from olaf_core import Array
from olaf_training.rollout import Rollout

# Costs of squared errors (m, rad, rad/s), each with the power of the robot's size that it goes by.
_COSTS = {
    "torso_position_error": (150.0, -2),
    "torso_attitude_error": (60.0, 0),
    "torso_angular_velocity": (0.3, 1),
    "joint_position_error": (40.0, 0),
}
_ACTION_COST = 1.0  # of its square
_CHANGE_COST = 0.3  # of the square of its change in a tick
_DISCOUNT = 0.98
_PASSES = 120  # ticks of the recursion, after which the discount has hidden its start
_MAX_TILT = 0.12  # rad from the reference; beyond it he is falling, which is far from linear
_RIDGE = 1e-3  # of the samples' weight, on standardised inputs
_CHUNK = 8192  # samples that are summed at a time; all at once can take a gigabyte


class Regulator:
    """`layout` is the observation's, and `period` the ticks in a cycle of the gait, or 1.

    `size` is the robot's length over Olaf's.
    """

    def __init__(
        self, layout: dict[str, int], period: int, rollouts: Sequence[Rollout], size: float = 1.0
    ) -> None:
        self._costs = {name: cost * size**power for name, (cost, power) in _COSTS.items()}
        ends = np.cumsum(list(layout.values()))
        self._blocks = {
            name: np.arange(end - size, end)
            for (name, size), end in zip(layout.items(), ends, strict=True)
        }
        self._size, self._period = int(ends[-1]), period
        self._gains = self._solve(self._identify(rollouts), rollouts[0].action.shape[-1])
        self._rollouts = rollouts
        self._fitted = np.argwhere([self._linear(rollout) for rollout in rollouts])
        self.samples = len(self._fitted)

    def observations(self, rows: Array) -> Array:
        """Some of the `samples` observations that it was fitted to."""
        seen = np.empty((len(rows), self._size), dtype=np.float32)
        sources, ticks, robots = self._fitted[rows].T
        for index, rollout in enumerate(self._rollouts):
            own = sources == index
            seen[own] = rollout.critic[ticks[own], robots[own], : self._size]
        return seen

    def __call__(self, seen: Array) -> Array:
        action = np.zeros((len(seen), self._gains.shape[1]), dtype=np.float32)
        for tick, gain in enumerate(self._gains):
            rows, weight = self._near(seen, tick, 1)
            action[rows] += weight * (seen[rows] @ gain[:, :-1].T + gain[:, -1])
        return action

    def _linear(self, rollout: Rollout) -> Array:
        """[ticks, n], which steps were near the reference, and ended no episode."""
        tilt = np.abs(rollout.critic[:-1, :, self._blocks["torso_attitude_error"]]).max(-1)
        return np.asarray(~(rollout.fell | rollout.timed_out) & (tilt < _MAX_TILT))

    def _near(self, seen: Array, tick: int, reach: float) -> tuple[Array, Array]:
        """The rows within `reach` ticks of a place in the cycle, and weights that fall to there."""
        distance = np.zeros(len(seen))
        if "phase" in self._blocks:
            sine, _, cosine, _ = seen[:, self._blocks["phase"]].T
            turns = np.arctan2(sine, cosine) / (2 * np.pi) - tick / self._period
            distance = np.abs(turns - turns.round()) * self._period / reach
        rows = np.flatnonzero(distance < 1)
        return rows, 1 - distance[rows, None]

    def _samples(self, rollouts: Sequence[Rollout]) -> Iterator[tuple[Array, Array]]:
        """Rows of (observation, 1, action), and of the change of observation that followed."""
        for rollout in rollouts:
            seen, linear = rollout.critic[..., : self._size], np.argwhere(self._linear(rollout))
            for start in range(0, len(linear), _CHUNK):
                ticks, robots = linear[start : start + _CHUNK].T
                now, ones = seen[ticks, robots], np.ones((len(ticks), 1))
                inputs = np.hstack([now, ones, rollout.action[ticks, robots]])
                yield inputs, seen[ticks + 1, robots] - now

    def _identify(self, rollouts: Sequence[Rollout]) -> list[Array]:
        """For each tick, the matrix from (observation, 1, action) to (next observation, 1)."""
        size = self._size
        width = size + 1 + rollouts[0].action.shape[-1]
        grams, moments = (np.zeros((self._period, width, each)) for each in (width, size))
        for inputs, change in self._samples(rollouts):
            for tick in range(self._period):
                rows, weight = self._near(inputs, tick, 2)
                weighted = (inputs[rows] * weight).T
                grams[tick] += weighted @ inputs[rows]
                moments[tick] += weighted @ change[rows]
        # The column of ones holds the sums of the weights, and of the weighted inputs.
        whole = grams.sum(0) / max(grams[:, size, size].sum(), 1)
        ridge = np.diag(_RIDGE * np.maximum(whole.diagonal() - whole[size] ** 2, 0) + 1e-9)
        models = []
        for gram, moment in zip(grams, moments, strict=True):
            model = np.eye(size + 1, width)
            model[:-1] += np.linalg.solve(gram + ridge * max(gram[size, size], 1), moment).T
            models.append(model)
        return models

    def _solve(self, models: list[Array], actions: int) -> Array:
        states = self._size + 1
        errors = np.zeros(states)
        for name, cost in self._costs.items():
            errors[self._blocks[name]] = cost
        identity = np.eye(states + actions)
        action = identity[states:]
        change = action - identity[self._blocks["last_two_actions"][:actions]]
        effort = _ACTION_COST * action.T @ action + _CHANGE_COST * change.T @ change
        value, gains = np.zeros((states, states)), np.zeros((self._period, actions, states))
        for tick in np.arange(max(_PASSES, self._period))[::-1] % self._period:
            model = models[tick]
            cost = effort + model.T @ (np.diag(errors) + _DISCOUNT * value) @ model
            gains[tick] = -np.linalg.solve(cost[states:, states:], cost[states:, :states])
            value = cost[:states, :states] + cost[:states, states:] @ gains[tick]
            value = (value + value.T) / 2
        return gains

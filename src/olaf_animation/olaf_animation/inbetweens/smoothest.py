"""The smoothest curve of one channel through its keys, within limits of speed and acceleration.

With value q, speed v, acceleration a and jerk j, it solves the quadratic program

    minimise   ∫ (τ³ j)² + (q − guide)² dt
    such that  q meets every key, starts and ends at rest, and never turns round between two keys;
               |v| ≤ speed and |a| ≤ acceleration.

τ is `EASE` of the time between the two keys. Least jerk alone drifts through poses that an animator
would hit and hold, so the guide supplies the timing. It lies midway between straight lines and the
spline of least acceleration, which is cut off where it overshoots a key. A fast move into a pose
thus dwells there. Each interval is cut into `PARTS`, in each of which the jerk is constant.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import clarabel
import numpy as np
from scipy import sparse
from scipy.interpolate import CubicSpline

from olaf_animation.curves import Key, sample, smoothstep
from olaf_core import TICK, Array

EASE = 0.125
PARTS = 20
PACE = 0.98  # share of the speed limit that is used, which leaves the spline of the keys room

_RAMPS = 1.07  # the time of a move at full speed, with a part or two to start and to stop
_TOLERANCE = 0.0005  # share of the curve's swing by which the spline of the keys may miss it


class Limits(NamedTuple):
    speed: float = math.inf  # the channel's unit per s
    acceleration: float = math.inf  # per s²

    def time_for(self, distance: Array) -> Array:
        """s, about the least in which to cover `distance` from rest to rest."""
        return abs(distance) / (PACE * self.speed) * _RAMPS + np.minimum(
            2 * np.sqrt(abs(distance) / self.acceleration), self.speed / self.acceleration
        )


def smoothest(keys: Sequence[Key], limits: Limits) -> list[Key] | None:
    """The keys with as many between them as the curve needs, or None if the limits allow none."""
    knots, values = np.array([key[:2] for key in keys], dtype=float).T
    if not (swing := np.ptp(values)):
        return [Key(key.time, key.value) for key in keys]
    even = np.arange(PARTS) / PARTS
    shares = (even + smoothstep(even)) / 2  # the parts are shorter near the keys
    times = np.append(knots[:-1, None] + np.diff(knots)[:, None] * shares, knots[-1])
    scaled = Limits(PACE * limits.speed / swing, limits.acceleration / swing)
    if (curve := _solve(times, (values - values[0]) / swing, scaled)) is None:
        return None
    curve = np.clip(values[0] + swing * curve, values.min(), values.max())
    curve[::PARTS] = values
    return _breakdowns(times, curve, _TOLERANCE * swing, limits.speed)


def _solve(times: Array, values: Array, limits: Limits) -> Array | None:
    """q at `times`. The unknowns are q, v and a there, one after the other."""
    count, spans = len(times), np.diff(times)
    h = sparse.diags(spans)
    same, nothing = sparse.eye(count, format="csr"), sparse.csr_matrix((count, count))
    q, v, a = (sparse.hstack(np.roll([same, nothing, nothing], i), "csr") for i in range(3))
    dq, dv, da = (each[1:] - each[:-1] for each in (q, v, a))
    weights = np.append(spans, 0) / 2 + np.append(0, spans) / 2
    tau = EASE * np.repeat(np.diff(times[::PARTS]), PARTS)
    cost = q.T @ sparse.diags(weights) @ q + da.T @ sparse.diags(tau**6 / spans) @ da

    way = np.repeat(np.sign(np.diff(values)), PARTS)
    before, after = np.append(0, way), np.append(way, 0)
    at_rest = (before != after) | (after == 0)
    per_second = sparse.diags(1 / spans)
    equal = [
        (q[::PARTS], values),
        (per_second @ dq - v[:-1] - h @ (2 * a[:-1] + a[1:]) / 6, 0),
        (per_second @ dv - (a[:-1] + a[1:]) / 2, 0),
        (v[at_rest], 0),
        (a[[0, -1]], 0),
    ]
    onward = (sparse.diags(after) @ v)[~at_rest]
    at_most = [(-onward, 0), (onward, limits.speed)]
    at_most += [(a, limits.acceleration), (-a, limits.acceleration)]

    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solution = clarabel.DefaultSolver(
        sparse.triu(cost, format="csc"),
        -q.T @ (weights * _guide(times, values)),
        sparse.vstack([rows for rows, _ in equal + at_most], "csc"),
        np.concatenate([np.full(rows.shape[0], bound) for rows, bound in equal + at_most]),
        [
            clarabel.ZeroConeT(sum(rows.shape[0] for rows, _ in equal)),
            clarabel.NonnegativeConeT(sum(rows.shape[0] for rows, _ in at_most)),
        ],
        settings,
    ).solve()
    solved = solution.status in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved)
    return np.array(solution.x[:count]) if solved else None


def _guide(times: Array, values: Array) -> Array:
    knots = times[::PARTS]
    bounds = np.repeat(np.sort([values[:-1], values[1:]], axis=0), PARTS, axis=1)
    spline = CubicSpline(knots, values, bc_type="clamped")(times[:-1]).clip(*bounds)
    return (np.append(spline, values[-1]) + np.interp(times, knots, values)) / 2


def _breakdowns(times: Array, curve: Array, allowed: float, speed: float) -> list[Key] | None:
    """The keys, and in each interval the worst points, until their spline is near and slow."""
    chosen = np.arange(len(times)) % PARTS == 0
    ticks = np.arange(math.ceil(times[-1] / TICK) + 1) * TICK
    while True:
        keys = list(map(Key, times[chosen].tolist(), curve[chosen].tolist()))
        error = np.abs(sample(keys, times) - curve)
        fast = ticks[:-1][np.abs(np.diff(sample(keys, ticks))) > speed * TICK]
        error, free = error[:-1].reshape(-1, PARTS), ~chosen[:-1].reshape(-1, PARTS)
        wrong = error.max(1) > allowed
        wrong[np.searchsorted(times[PARTS:-1:PARTS], np.append(fast, fast + TICK))] = True
        if not wrong.any():
            return keys
        if not len(rows := np.flatnonzero(wrong & free.any(1))):
            return None
        chosen[rows * PARTS + np.where(free, error, -1)[rows].argmax(1)] = True

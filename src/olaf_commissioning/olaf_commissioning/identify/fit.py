"""Least squares on a sweep's motion."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares, lsq_linear

from olaf_commissioning.identify.model import Windows
from olaf_core import Array
from olaf_core.schema import MAX_DELAY

_DELAYS = np.arange(-0.01, MAX_DELAY + 0.02, 0.002)  # s that are tried for a start
_PLAYS = (0.002, 0.004, 0.007, 0.012, 0.02, 0.035)  # rad, likewise
_BEARINGS = (0.04, 0.2)  # likewise
_MOST_PLAY = 0.1  # rad
_HELPS = 0.8  # of the rigid fit's squared error
_HELPS_AT_OUTPUT = 0.9  # for play that the encoder sees, whose rattle no fit follows well
_MOST_CREEP = 0.2  # rad/s
_RIGID = ("delay", "damping", "viscous", "friction", "creep", "inertia", "load", "slope")
_TORQUES = ("gain", "damping", "viscous", "friction", "inertia", "loose", "load", "slope")

Values = dict[str, float]


class Estimate(NamedTuple):
    value: float
    error: float  # standard


@dataclass(frozen=True)
class ActuatorFit:
    """In SI units, with `gain` and `damping` as shares of kp and kd.

    `creep` is the speed at which friction is all there. Gravity, and any spring, pull with
    `load` at the sweep's centre and `slope` more for each rad. `bearing` is the share of the
    friction that is beyond the play, and `at_output` is 1 if the encoder is. Besides `inertia`,
    a `loose` one follows `loose_time` late.
    """

    values: Values
    free: tuple[str, ...]
    covariance: Array
    rms: float  # rad

    def error(self, **weights: float) -> float:
        """The standard error of a weighted sum of values."""
        row = np.array([weights.get(name, 0.0) for name in self.free])
        return math.sqrt(max(row @ self.covariance @ row, 0))

    def scaled(self, factor: float) -> "ActuatorFit":
        """The same motion, with every torque so many times as great."""
        values = self.values | {name: factor * self.values[name] for name in _TORQUES}
        row = np.array([factor if name in _TORQUES else 1.0 for name in self.free])
        return replace(self, values=values, covariance=self.covariance * np.outer(row, row))


def fit_rigid(windows: Windows, gain: float, link: float) -> ActuatorFit:
    """With no play, and the gain as given."""
    fits, one_kd = [], np.ptp(windows.kd) <= 0.2 * windows.kd.max()
    free = [name for name in _RIGID if not (one_kd and name == "damping")]
    for values in _starts(windows, gain):
        if one_kd:
            values["viscous"] += values["damping"] * windows.kd.mean()
            values["damping"] = 0.0
        fits.append(_refine(windows, values, free, link))
    return min(fits, key=lambda fit: fit.rms)


def fit_fully(
    windows: Windows, rigid: ActuatorFit, link: float, load_is_known: bool
) -> ActuatorFit:
    """Go on from a rigid fit. Its load stays as it is if that is known, and otherwise its gain."""
    if load_is_known:
        free = ["gain" if name == "load" else name for name in rigid.free]
        rigid = _refine(windows, rigid.values, free, link)
    # Play, or a limb that gives way, is believed only if it explains the motion much better.
    others = [*_with_play(windows, rigid, link), _with_loose_limb(windows, rigid, link)]
    fit = min(others, key=lambda fit: fit.rms)
    if fit.rms**2 > (_HELPS_AT_OUTPUT if fit.values["at_output"] else _HELPS) * rigid.rms**2:
        fit = rigid
    for _ in range(2):
        fit = _refine(windows, fit.values, fit.free, link, _trust(windows, fit, link))
    return fit


def _starts(windows: Windows, gain: float) -> Iterator[Values]:
    """The equation of motion is linear in all but the delay, and its noisy answer is close.

    Noise in the acceleration makes inertia pass for delay, so a second start has less of that.
    """
    speed, away = windows.speed, windows.position - windows.centre
    names = ("inertia", "damping", "viscous", "friction", "load", "slope")
    columns = [windows.acceleration, windows.kd * speed, speed, np.tanh(speed / 0.05)]
    terms = np.column_stack([*columns, np.ones_like(away), away])[windows.compared]
    late = windows.sweep.set_point(windows.time - _DELAYS[:, None])
    torques = (gain * windows.kp * (late - windows.position))[:, windows.compared].T
    left = torques - terms @ np.linalg.lstsq(terms, torques, rcond=None)[0]
    best = int(np.var(left, axis=0).argmin())
    fixed = {"gain": gain, "creep": 0.03, "bearing": 0.0, "play": 0.0, "at_output": 0.0}
    fixed |= {"loose": 0.0, "loose_time": 0.03}
    for at in (best, max(best - 3, 0)):
        found = lsq_linear(terms, torques[:, at], ([0] * 4 + [-np.inf] * 2, np.inf)).x
        yield dict(zip(names, found.tolist(), strict=True)) | fixed | {"delay": _DELAYS[at]}


def _with_play(windows: Windows, rigid: ActuatorFit, link: float) -> list[ActuatorFit]:
    """With the encoder before the play, and with it beyond."""
    fits = []
    # Play before the encoder makes a joint late, which the rigid fit has put down to its delay.
    # Much play rattles, and the error is then so rough that it needs a start of its own.
    for at_output, plays, earlier in (
        (0.0, _PLAYS, (0,)),
        (1.0, _PLAYS, (0, 0.002, 0.004)),
        (1.0, _PLAYS[3:], (0.005, 0.007)),
    ):
        starts = [
            rigid.values
            | {"play": play, "bearing": bearing, "at_output": at_output}
            | {"delay": rigid.values["delay"] - seconds}
            for play, bearing, seconds in product(plays, _BEARINGS, earlier)
        ]
        trials = {name: np.array([start[name] for start in starts]) for name in rigid.values}
        start = starts[np.square(windows.errors(trials, link)).sum(axis=1).argmin()]
        fits.append(_refine(windows, start, (*rigid.free, "play", "bearing"), link))
    return fits


def _with_loose_limb(windows: Windows, rigid: ActuatorFit, link: float) -> ActuatorFit:
    """Limp joints give way, so less of a limb follows a quick motion, as if with less delay."""
    half = rigid.values["inertia"] / 2
    start = rigid.values | {"inertia": half, "loose": half, "delay": rigid.values["delay"] + 0.003}
    return _refine(windows, start, (*rigid.free, "loose", "loose_time"), link)


def _trust(windows: Windows, fit: ActuatorFit, link: float) -> Array:
    """A weight for each reading. Where the model fits worst, as among knocks, it says the least."""
    errors = windows.errors({name: np.array([value]) for name, value in fit.values.items()}, link)
    counts = np.maximum(np.bincount(windows.window), 1)
    variance = np.bincount(windows.window, np.square(errors[0])) / counts + 1e-12
    return (0.5 + variance / np.median(variance))[windows.window] ** -0.5


def _refine(
    windows: Windows, start: Values, free: Sequence[str], link: float, weights: Array | float = 1.0
) -> ActuatorFit:
    stiffness = start["gain"] * windows.kp.max()
    # For each: a change that moves the joint by about a milliradian, and the bounds.
    torque, open_ended = 1e-3 * stiffness, (0.0, np.inf)
    table = {
        "delay": (1e-3, (_DELAYS[0], _DELAYS[-1])),
        "gain": (0.02 * start["gain"], (0.01, 100.0)),
        "damping": (torque / max(windows.kd.max(), 1e-9), open_ended),
        "viscous": (torque, open_ended),
        "friction": (torque, open_ended),
        "creep": (0.03, (0.0, _MOST_CREEP)),
        "inertia": (torque / 30, (torque / 3000, np.inf)),
        "loose": (torque / 30, open_ended),
        "loose_time": (0.01, (0.004, 0.3)),
        "load": (torque, (-np.inf, np.inf)),
        "slope": (10 * torque, (-0.4 * stiffness, np.inf)),
        "bearing": (0.05, (0.0, 0.6)),
        "play": (2e-3, (0.0, _MOST_PLAY)),
    }
    unit = np.array([table[name][0] for name in free])
    lower, upper = np.array([table[name][1] for name in free]).T / unit
    nudge = 0.1  # wide, since sticking and knocks make the error rough

    @lru_cache(maxsize=1)
    def simulate(point: tuple[float, ...]) -> tuple[Array, Array]:
        sets = (point + nudge * np.eye(len(free) + 1, len(free), -1)) * unit
        values = {name: np.full(len(sets), value) for name, value in start.items()}
        errors = 1e3 * weights * windows.errors(values | dict(zip(free, sets.T, strict=True)), link)
        return errors[0], (errors[1:] - errors[0]).T / nudge

    result = least_squares(
        lambda point: simulate(tuple(point))[0],
        np.clip([start[name] for name in free] / unit, lower + nudge, upper - nudge),
        lambda point: simulate(tuple(point))[1],
        (lower, upper),
        ftol=2e-3,
        xtol=1e-4,
        max_nfev=25,
    )
    # Errors within a window go together, so only whole windows count as independent.
    scores = np.zeros((windows.window.max() + 1, len(free)))
    np.add.at(scores, windows.window, result.jac * result.fun[:, None])
    inverse = np.linalg.inv(result.jac.T @ result.jac + 1e-6 * np.eye(len(free)))
    spread = scores.T @ scores + np.mean(result.fun**2) * np.linalg.inv(inverse)
    covariance = inverse @ spread @ inverse * np.outer(unit, unit)
    values = start | dict(zip(free, (result.x * unit).tolist(), strict=True))
    return ActuatorFit(
        values, tuple(free), covariance, 1e-3 * math.sqrt(np.mean((result.fun / weights) ** 2))
    )

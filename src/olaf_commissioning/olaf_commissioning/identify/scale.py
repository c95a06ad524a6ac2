"""The scale of torque. Twice the gain, friction, damping, inertia and load make the same motion.

So it comes from a known load, or from the torque that the drive reports, or else it stays open.
"""

import math
from typing import Literal

import numpy as np

from olaf_commissioning.identify.fit import ActuatorFit, Estimate, fit_fully, fit_rigid
from olaf_commissioning.identify.model import Windows
from olaf_commissioning.identify.sweep import Unclear
from olaf_core import Array
from olaf_core.schema import MAX_GAIN

Scale = Literal["load", "torque", "none"]

_LAGS = np.arange(0, 0.13, 0.025)  # s, of the targets that explain a motion
_REMEDY = "hang a known weight on it, and give --load"


def fit_to_scale(
    windows: Windows, old_gain: float, link: float, load: float | None
) -> tuple[ActuatorFit, Estimate, Scale, str]:
    """The fit, its gain, what that rests on, and why if it is nothing."""
    fit, torque = fit_rigid(windows, old_gain, link), windows.sweep.torque
    if load is not None:
        found = abs(fit.values["load"])
        if found <= 5 * fit.error(load=1) or not _plausible(old_gain * load / found):
            reason = f"a load of {load:g} N·m does not show: the joint sags as if under {found:.2g}"
            raise Unclear("too_small", reason)
        fit = fit_fully(windows, fit.scaled(load / found), link, True)
        return fit, Estimate(fit.values["gain"], fit.error(gain=1)), "load", ""
    # The link's share of the inertia decides how the play shows, so it needs a first gain.
    if torque is not None and _plausible(first := _reported_gain(windows, torque, fit).value):
        fit = fit.scaled(first / old_gain)
    fit, why = fit_fully(windows, fit, link, False), "no torque is measured"
    if torque is not None:
        gain = _reported_gain(windows, torque, fit)
        if _plausible(gain.value):
            return fit.scaled(gain.value / fit.values["gain"]), gain, "torque", ""
        why = f"the reported torque would make it {gain.value:.2g}"
    fit = fit.scaled(old_gain / fit.values["gain"])
    return fit, Estimate(old_gain, 0.0), "none", f"{why}; {_REMEDY}"


def _plausible(gain: float) -> bool:
    return 1 / MAX_GAIN <= gain <= MAX_GAIN


def _reported_gain(windows: Windows, torque: Array, fit: ActuatorFit) -> Estimate:
    """N·m reported, for each that the fitted law would give at a gain of 1.

    Terms in the target's speed take up the ripple of a set point that comes in steps, which every
    reading meets at the same point. Speed from readings 20 ms apart is noisy, which would bias
    the gain, so only what the targets explain of it is used (two-stage least squares).
    """
    sweep, used, values = windows.sweep, ~windows.limited, fit.values
    kp, kd, time = windows.kp, windows.kd, windows.time - values["delay"]
    drag = values["damping"] * kd + (0 if "damping" in fit.free else values["viscous"])
    law = kp * (sweep.set_point(time) - windows.position) - drag / values["gain"] * windows.speed
    pace = sweep.set_point(time + 0.002) - sweep.set_point(time - 0.002)
    ripple = [kp * pace, kp * kd * pace]
    past = sweep.set_point(time - _LAGS[:, None]) - windows.centre
    ways = np.tanh(np.diff(past, axis=0) / (0.05 * _LAGS[1]))
    causes = np.vstack([past, past / kp, past * kd / kp, ways, ripple, np.ones_like(kp)]).T[used]
    basis, sizes, _ = np.linalg.svd(causes, full_matrices=False)
    basis = basis[:, sizes > 1e-8 * sizes[0]]
    terms, torque = np.column_stack([law, *ripple])[used], torque[windows.rows][used]
    solver = np.linalg.pinv(basis.T @ terms, 1e-8) @ basis.T
    left = terms @ (solver @ torque) - torque
    return Estimate(float(solver[0] @ torque), math.sqrt(np.sum(np.square(solver[0] * left))))

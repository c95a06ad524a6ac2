"""What a sweep says of an actuator, in the character's terms, and what it leaves open."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from olaf_commissioning.identify.fit import ActuatorFit, Estimate
from olaf_commissioning.identify.model import WINDOW, Windows
from olaf_commissioning.identify.scale import Scale, fit_to_scale
from olaf_commissioning.identify.sweep import Sweep, Unclear, check_travel
from olaf_core.schema import MAX_DELAY, MAX_GAIN, Actuator

_LEAST_WINDOWS = 8
_PLAY_RANGE = 0.3  # share each way, over which training draws the backlash
_RATTLES = 0.008  # rad of fitted play before the encoder, from which the fit is biased
_MOST_LEFT = 0.2  # of the tracking error, that the fit may leave unexplained
# Standard errors above which a value is not told: in s, and then as shares.
_DELAY_ERROR, _GAIN_ERROR, _FRICTION_ERROR, _OTHER_ERROR = 0.0015, 0.08, 0.1, 0.2


class Rigging(NamedTuple):
    """What is on the shaft."""

    link: Estimate  # kg·m²
    load: float | None  # N·m of gravity, if it is known


@dataclass
class Findings:
    fit: ActuatorFit
    scale: Scale  # what tied the torques to N·m
    told: dict[str, Estimate] = field(default_factory=dict)  # by the key of an actuator
    untold: dict[str, str] = field(default_factory=dict)  # why each of the others is not
    cautions: list[str] = field(default_factory=list)

    @property
    def changes(self) -> dict[str, Any]:
        """For the character."""
        values: dict[str, Any] = {key: _rounded(each.value) for key, each in self.told.items()}
        if play := self.told.get("backlash"):
            reach = max(2 * play.error, _PLAY_RANGE * play.value)
            values["backlash"] = (_rounded(play.value - reach), _rounded(play.value + reach))
        return values


def identify(sweep: Sweep, before: Actuator, rigging: Rigging) -> Findings:
    """Or raise `Unclear`. `before` stands for whatever cannot be told."""
    windows = _usable(sweep, before)
    fit, gain, scale, why = fit_to_scale(windows, before.gain, rigging.link.value, rigging.load)
    _check_explained(windows, fit)
    found, values = Findings(fit, scale), fit.values
    # A gain that was fitted is in the covariance already.
    share = gain.error / gain.value if scale == "torque" else 0.0

    def torque(value: float, **weights: float) -> Estimate:
        return Estimate(value, math.hypot(fit.error(**weights), share * value))

    delay = Estimate(max(values["delay"] - sweep.bus_delay, 0.0), fit.error(delay=1))
    friction = torque(values["friction"], friction=1)
    for name, estimate, most, unit in (
        ("delay", delay, _DELAY_ERROR, " s"),
        ("gain", gain, _GAIN_ERROR * gain.value, ""),
        ("friction", friction, _FRICTION_ERROR * max(friction.value, _felt(before)), " N·m"),
    ):
        if not estimate.error <= most:
            raise Unclear(
                "too_small",
                f"the sweep is too small or too slow to tell the {name}, which comes out as "
                f"{estimate.value:.2g} ± {estimate.error:.2g}{unit}; sweep wider and up to 5 Hz"
                + (", or hang a weight on it" if name == "gain" else ""),
            )
    if delay.value > MAX_DELAY or values["delay"] - sweep.bus_delay < -3 * _DELAY_ERROR:
        raise Unclear(
            "unexplained",
            f"the delay comes out as {values['delay'] - sweep.bus_delay:.3f} s, and must be from 0 "
            f"to {MAX_DELAY:g}; check that targets and positions are timed by one clock",
        )
    found.told["delay"] = delay
    if np.ptp(windows.kp) < 0.2 * windows.kp.max() and "damping" not in fit.free:
        found.cautions.append(
            "With one pair of gains, inertia can pass for some ms of delay; a live sweep is surer"
        )
    if values["loose"]:
        found.cautions.append("The limb gave way, which makes the delay less sure; clamp it")
    if values["at_output"] and values["play"] > _RATTLES:
        found.cautions.append(
            "It rattles in its play, which can pass for some ms of delay; sweep it again "
            "with a weight on a level lever, and --load"
        )
    if scale == "none":
        found.untold["gain"] = why
    else:
        found.told["gain"] = gain
    found.told["static_friction"] = friction

    kd, viscous = float(windows.kd.mean()), torque(values["viscous"], viscous=1)
    drag = torque(values["damping"] * kd + viscous.value, damping=kd, viscous=1)
    apart = "damping" in fit.free and values["damping"] < MAX_GAIN
    if apart and viscous.error < _FRICTION_ERROR * viscous.value:
        found.told["damping_gain"] = torque(values["damping"], damping=1)
        found.told["viscous_friction"] = viscous
    else:
        _share_drag(found, drag, kd, before)

    total = torque(values["inertia"], inertia=1)
    rotor = Estimate(total.value - rigging.link.value, math.hypot(total.error, rigging.link.error))
    loose = "the limb or its mount gives way; clamp it" if values["loose"] else ""
    if loose:
        found.untold["armature"] = loose
    elif rotor.error < _OTHER_ERROR * rotor.value:
        found.told["armature"] = rotor
    else:
        found.untold["armature"] = (
            f"of {total.value:.2g} kg·m² in all, the link has {rigging.link.value:.2g}; "
            "take it off, and give --inertia"
        )
    if fit.error(play=1) < _OTHER_ERROR * values["play"]:
        found.told["backlash"] = Estimate(values["play"], fit.error(play=1))
    else:
        found.untold["backlash"] = (
            loose or "none shows; a steady load hides it, and so does a light link"
        )
    return found


def _usable(sweep: Sweep, before: Actuator) -> Windows:
    least = _LEAST_WINDOWS * WINDOW
    short = Unclear("too_small", f"the sweep is too short to tell: it must move for {least:g} s")
    if np.ptp(sweep.time) < least:
        raise short
    check_travel(sweep.target, sweep.position, float(sweep.kp.max()), before.static_friction)
    windows = Windows(sweep)
    if windows.strained > windows.count:
        raise Unclear(
            "overloaded",
            f"it was mostly at its torque limit of {sweep.torque_limit:g} N·m; free it, take "
            "some of its weight, or raise --torque",
        )
    if windows.count < _LEAST_WINDOWS:
        raise short
    return windows


def _check_explained(windows: Windows, fit: ActuatorFit) -> None:
    behind = windows.sweep.set_point(windows.time) - windows.position
    lag = float(np.std(behind[windows.compared]))
    if not fit.rms <= _MOST_LEFT * lag:
        raise Unclear(
            "unexplained",
            f"no actuator moves like that: the best fit is off by {fit.rms:.3f} rad, where the "
            f"joint lags by {lag:.3f}; it may be blocked in part, or its mount may give way",
        )


def _share_drag(found: Findings, drag: Estimate, kd: float, before: Actuator) -> None:
    """Only the sum shows. The greater part, as the character has them, takes up the difference."""
    damping, viscous = before.damping_gain * kd, before.viscous_friction
    if viscous < min(damping, drag.value) and drag.value - viscous < MAX_GAIN * kd:
        found.told["damping_gain"] = Estimate((drag.value - viscous) / kd, drag.error / kd)
        found.untold["viscous_friction"] = "it looks like damping, so damping_gain has the rest"
    elif damping <= drag.value:
        found.told["viscous_friction"] = Estimate(drag.value - damping, drag.error)
        found.untold["damping_gain"] = "it looks like friction, so viscous_friction has the rest"
    else:
        share = drag.value / (damping + viscous)
        for key in ("damping_gain", "viscous_friction"):
            old = getattr(before, key)
            found.told[key] = Estimate(share * old, drag.error / (damping + viscous) * old)


def _felt(actuator: Actuator) -> float:
    """N·m of friction beside which a smaller one need not be known any better."""
    return max(actuator.static_friction, 0.005 * actuator.peak_torque)


def _rounded(value: float) -> float:
    return round(float(f"{max(value, 0):.3g}"), 9)

"""Scaling a motion into a character's ranges, which keeps the shape that clamping would lose."""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from olaf_animation import roles
from olaf_animation.authoring.keyframes import Limited
from olaf_animation.casting import Part
from olaf_animation.channels import Channels
from olaf_core import TICK, Array

REACH = 0.9  # share of the way to a limit at which a motion that was too large now turns round

_HOLD, _RAMP = round(1.5 / TICK), round(1.5 / TICK)  # ticks either side of a peak


def scaled_within(curve: Array, lowest: float, highest: float) -> Array:
    """A value at each tick, with each side of zero made smaller where it passes its limit.

    As in an audio limiter that looks ahead, the gain is constant near a peak and recovers slowly.
    So a large sine becomes a smaller sine, and one deep bow does not shrink a whole performance.
    """
    gains = []
    for side, limit in ((curve, max(highest, 0)), (-curve, max(-lowest, 0))):
        needed = np.where(side > limit, REACH * limit / np.maximum(side, 1e-12), 1)
        held = minimum_filter1d(needed, 2 * (_HOLD + _RAMP) + 1, mode="nearest")
        gains.append(uniform_filter1d(held, 2 * _RAMP + 1, mode="nearest"))
    return curve * np.where(curve > 0, *gains)


def fit_ranges(
    moves: Mapping[int, Array], channels: Channels, parts: Mapping[str, Part]
) -> tuple[dict[int, Array], list[Limited]]:
    """Moves from home at each tick, by channel, within their ranges; and which were scaled.

    What the torso cannot do passes to the neck's `parts`, so that the head still turns as far.
    """
    asked, fitted, limited = dict(moves), {}, []
    for index in range(len(channels)):  # the torso comes before the neck
        if index not in asked:
            continue
        home, unit, move = channels.home[index], channels.units[index], asked[index]
        lower, upper = channels.lower[index], channels.upper[index]
        if unit == "m":  # he may stand at his tallest already, so it is the rest that sinks
            move = move - max(home + move.max() - upper, 0)
        fitted[index] = scaled_within(move, lower - home, upper - home)
        for neck, gain in parts.get(roles.NECK[index], {}).items() if index < 3 else ():
            asked[neck] = asked.get(neck, 0) + gain * (move - fitted[index])
        beyond = np.maximum(lower - home - move, home + move - upper)
        if beyond.max() > 1e-4:
            worst = int(beyond.argmax())
            message = (
                f"{home + move[worst]:.3g} {unit} was beyond [{lower:g}, {upper:g}], and is scaled"
                f" to {home + fitted[index][worst]:.2g}"
            )
            time = round(worst * TICK, 2)
            limited.append(Limited(channels.names[index], time, message, beyond > 0, scaled=True))
    return fitted, limited

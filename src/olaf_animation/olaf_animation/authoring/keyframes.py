"""From a value at every tick to a few keys, within what the character can do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from olaf_animation.channels import Channels
from olaf_animation.check import Problem
from olaf_animation.curves import Key, sample
from olaf_core import TICK, Array

TOLERANCE = 0.01  # share of a channel's range by which its curve may miss the motion
MOST_KEYS = 40_000  # which a clip's file can hold

_PACE = 0.9  # share of the speed limit that is used, which leaves the curve room to bend


@dataclass(frozen=True)
class Limited(Problem):
    """Where a channel could not move as it was asked to. Its `time` is the worst moment."""

    when: Array = field(repr=False, compare=False)  # whether it could not, at each tick
    scaled: bool = False  # the motion was made smaller, so it never meets the limit

    @property
    def share(self) -> float:
        """Of the clip's time."""
        return float(self.when.mean())

    def __str__(self) -> str:
        return f"{super().__str__()} ({percent(self.share)} of the time)"


def percent(share: float) -> str:
    return "under 1 %" if 0 < share < 0.01 else f"{100 * share:.0f} %"


def share_of_time(limited: Sequence[Limited]) -> float:
    """In which any of these applies."""
    return float(np.any([each.when for each in limited], axis=0).mean())


def reduce_motion(
    motion: Mapping[str, Array], channels: Channels, tolerance: float = TOLERANCE
) -> tuple[dict[str, list[Key]], list[Limited]]:
    """The keys of each channel that leaves its home, and where each had to be held back most."""
    keyframes, problems = {}, []
    for name in sorted(motion, key=channels.index):
        index = channels.index(name)
        values, held_back = _limit(motion[name], channels, index)
        problems += held_back
        allowed = tolerance * (channels.upper[index] - channels.lower[index])
        if np.abs(values - channels.home[index]).max() > allowed:
            keyframes[name] = fit_keys(values, allowed, channels.max_speed[index])
    if sum(map(len, keyframes.values())) > MOST_KEYS:  # a coarser clip is better than a lost one
        return reduce_motion(motion, channels, 2 * tolerance)
    return keyframes, problems


def _limit(asked: Array, channels: Channels, index: int) -> tuple[Array, list[Limited]]:
    name, unit = channels.names[index], channels.units[index]
    lower, upper, limit = channels.lower[index], channels.upper[index], channels.max_speed[index]
    reached = np.clip(asked, lower, upper)
    values, most = reached.tolist(), _PACE * limit * TICK
    for i in range(1, len(values)):
        values[i] = min(max(values[i], values[i - 1] - most), values[i - 1] + most)
    problems = []
    beyond, speeds = np.abs(asked - reached), np.abs(np.diff(reached)) / TICK
    if beyond.max() > TOLERANCE * (upper - lower):
        message = f"{asked[beyond.argmax()]:.3g} {unit} was kept within [{lower:g}, {upper:g}]"
        problems.append(Limited(name, round(int(beyond.argmax()) * TICK, 2), message, beyond > 0))
    if speeds.max() > limit * 1.001:
        message = f"{speeds.max():.3g} {unit}/s was slowed to the limit of {limit:g} {unit}/s"
        late = values != reached
        problems.append(Limited(name, round(int(speeds.argmax()) * TICK, 2), message, late))
    # As few digits as tell a thousandth of the range.
    digits = min(3 - int(np.floor(np.log10(max(upper - lower, 1e-3)) + 0.5)), 5)
    return np.clip(np.round(values, digits), lower, upper), problems


def fit_keys(values: Array, allowed: float, speed_limit: float = np.inf) -> list[Key]:
    """Split each stretch at its worst tick, until the curve is near enough and slow enough."""
    times = np.arange(len(values)) * TICK
    knots = np.array([0, len(values) - 1])
    while True:
        keys = [Key(round(float(times[i]), 2), float(values[i])) for i in knots]
        curve = sample(keys, times)
        error = np.abs(curve - values)
        fast = np.abs(np.diff(curve)) > speed_limit * TICK
        wrong = (error > allowed) | np.append(fast, False) | np.append(False, fast)
        wrong[knots] = False
        if not wrong.any():
            return keys
        stretches = np.unique(np.searchsorted(knots, np.flatnonzero(wrong)))
        knots = np.union1d(knots, [_split(error, knots[i - 1], knots[i]) for i in stretches])


def _split(error: Array, start: int, end: int) -> int:
    # In a long stretch the worst tick of its middle will do, and keeps the rounds few.
    margin = (end - start) // 4 if end - start > 500 else 1
    return start + margin + int(error[start + margin : end - margin + 1].argmax())

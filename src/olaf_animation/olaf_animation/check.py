"""Whether a character can play a clip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from olaf_animation.channels import Channels
from olaf_animation.clip import Clip, Track
from olaf_animation.curves import Key, sample
from olaf_core import TICK, Array
from olaf_core.errors import OlafError

_SLACK = 1e-3  # share of a limit that the rounding in a file may pass it by


@dataclass(frozen=True)
class Problem:
    channel: str
    time: float  # s
    message: str

    def __str__(self) -> str:
        return f"{self.channel} at {self.time:g} s: {self.message}"


def check_clip(clip: Clip, channels: Channels) -> list[Problem]:
    """Channels that the character lacks, and each one's worst moment past its range and speed."""
    problems = []
    for name, keys in clip.channels.items():
        try:
            index = channels.index(name)
        except OlafError as error:
            problems.append(Problem(name, keys[0].time, str(error)))
        else:
            found = _excesses(keys, clip.times, channels, index)
            problems += [Problem(name, time, message) for time, message in found]
    return problems


def playable(clip: Clip, channels: Channels, source: object = None) -> Track:
    """The clip's track, or an `OlafError` with all that `check_clip` finds."""
    refuse(check_clip(clip, channels), source or clip.name)
    return Track(clip, channels)


def refuse(problems: Sequence[Problem], source: object) -> None:
    if problems:
        raise OlafError(f"{source}: {'; '.join(map(str, problems))}")


def _excesses(
    keys: Sequence[Key], times: Array, channels: Channels, index: int
) -> Iterator[tuple[float, str]]:
    lower, upper, unit = channels.lower[index], channels.upper[index], channels.units[index]
    time, value, _ = max(keys, key=lambda key: abs(key.value - (lower + upper) / 2))
    if max(lower - value, value - upper) > _SLACK * (upper - lower):
        yield time, f"{value:g} {unit} is beyond the range [{lower:g}, {upper:g}]"
    # From tick to tick, as it is played and as the gate limits it.
    speeds, limit = np.abs(np.diff(sample(keys, times))) / TICK, channels.max_speed[index]
    if speeds.max() > limit * (1 + _SLACK):
        time = round(float(times[np.argmax(speeds >= speeds.max() * (1 - 1e-9))]), 2)
        yield time, f"{speeds.max():.3g} {unit}/s is beyond the speed limit of {limit:g} {unit}/s"

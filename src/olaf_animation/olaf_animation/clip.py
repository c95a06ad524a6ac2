"""A clip: keyframes for some channels, how much of each it takes over, and its sounds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from olaf_animation.channels import Channels
from olaf_animation.curves import Key, sample
from olaf_core import TICK, Array
from olaf_motion.footwork import Step
from olaf_motion.footwork.routine import Routine


class Cue(NamedTuple):
    time: float  # s
    sound: str


@dataclass(frozen=True)
class Clip:
    name: str
    channels: Mapping[str, Sequence[Key]]  # those left out stay with the layer below
    mask: Mapping[str, float] = field(default_factory=dict)  # 0 to 1; 1 where it is not given
    sounds: Sequence[Cue] = ()
    description: str = ""
    roles: bool | None = (
        None  # whether channels are roles, to be fitted; None leaves it to the names
    )
    steps: Sequence[Step] = ()
    legs: Mapping[str, Sequence[Key]] = field(default_factory=dict)  # by `footwork.LEG_CHANNELS`

    @property
    def whole_body(self) -> bool:
        """Whether it places the feet or the pelvis, and so needs the clip skill."""
        return bool(self.steps or self.legs)

    @property
    def duration(self) -> float:
        """s, to the last key, step or cue."""
        ends = [keys[-1].time for keys in (*self.channels.values(), *self.legs.values())]
        ends += [step.until for step in self.steps]
        return max([TICK, *ends, *(cue.time for cue in self.sounds)])

    @property
    def times(self) -> Array:
        """s, of every tick from its start to its end."""
        return np.arange(math.ceil(self.duration / TICK - 1e-6) + 1) * TICK


class Track:
    """A clip sampled at every tick for one character, so that playing it costs next to nothing."""

    def __init__(self, clip: Clip, channels: Channels, routine: Routine | None = None) -> None:
        """A whole-body clip has a `routine` for the legs."""
        self.clip, self.duration, self.routine = clip, clip.duration, routine
        times = clip.times
        self.mask: Array = np.zeros(len(channels))
        self._frames = np.tile(channels.home, (len(times), 1))
        for name, keys in clip.channels.items():
            self._frames[:, channels.index(name)] = sample(keys, times)
            self.mask[channels.index(name)] = clip.mask.get(name, 1.0)

    def at(self, time: float) -> Array:
        """Every channel's value. Beyond either end it is that of the end."""
        last = len(self._frames) - 1
        frame = min(max(time / TICK, 0), last)
        before = min(int(frame), last - 1)
        start, end = self._frames[before : before + 2]
        return start + (frame - before) * (end - start)

"""Combines the operator's sources, in an order of priority, into the puppet input of one tick."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import numpy as np

from olaf_animation.inputs import Puppet
from olaf_core import Array

YIELD = 3.0  # s after any other source was in use, for which the fallback is ignored
FADE = 1.0  # s, over which it then returns


class Complaint(NamedTuple):
    """What a source did with a message that it could not take as it came, and why."""

    action: Literal["dropped", "clamped", "ignored"]
    reason: str


@dataclass(frozen=True)
class BodyInput:
    """The fields of `Puppet` that move the body."""

    velocity: Array
    walk: bool = False
    posture: Array = field(default_factory=lambda: np.zeros(4))


@dataclass(frozen=True)
class SourceInput:
    """What one source asks for. What it leaves as None goes to the next source."""

    body: BodyInput | None = None
    head: Array | None = None  # gaze left, gaze up and head roll, each from -1 to 1
    clips: tuple[str, ...] = ()  # asked for since the last tick; an empty name cancels

    def __bool__(self) -> bool:
        return bool(self.body or self.clips or self.head is not None)

    def scaled(self, share: float) -> "SourceInput":
        body = self.body
        body = body and BodyInput(share * body.velocity, body.walk, share * body.posture)
        return SourceInput(body, None if self.head is None else share * self.head, self.clips)


class OperatorSource(Protocol):
    """It steers a robot that is upright, and has no way to arm one."""

    def at(self, time: float) -> SourceInput:
        """Its input for the tick at `time`, in s of the robot's clock. Called once a tick."""


@dataclass
class OperatorInput(Puppet):
    presses: int = 0  # goes up by one with each request for a clip
    clip: str = ""  # of the newest request; empty cancels


class Arbiter:
    """The body and the head each go to the first of `sources` that asks for them.

    The `fallback` has all of him or nothing: it is obeyed only while nobody else asks for anything.
    """

    def __init__(self, *sources: OperatorSource, fallback: OperatorSource | None = None) -> None:
        self._sources, self._fallback = sources, fallback
        self._in_use = -math.inf  # when any of `sources` last was
        self.driver: OperatorSource | None = None  # which of them had the body in the last tick
        self._presses, self._clip = 0, ""

    def step(self, time: float) -> OperatorInput:
        """The input for the tick at `time`, in s."""
        asked = [source.at(time) for source in self._sources]
        self.driver = next((s for s, a in zip(self._sources, asked, strict=True) if a.body), None)
        if any(asked):
            self._in_use = time
        elif time < self._in_use:  # the clock has started again
            self._in_use = -math.inf
        if self._fallback:
            own, share = self._fallback.at(time), (time - self._in_use - YIELD) / FADE
            asked += [own.scaled(min(share, 1.0))] if own and share > 0 else []
        body = next((each.body for each in asked if each.body), BodyInput(np.zeros(3)))
        head = next((each.head for each in asked if each.head is not None), np.zeros(3))
        for clip in (clip for each in reversed(asked) for clip in each.clips):
            self._presses, self._clip = (self._presses + 1) % 2**32, clip
        return OperatorInput(
            **vars(body), gaze=head[:2], head_roll=head[2], presses=self._presses, clip=self._clip
        )

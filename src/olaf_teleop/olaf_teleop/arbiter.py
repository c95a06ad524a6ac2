"""Combines the operator's sources, in an order of priority, into the puppet input of one tick."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import numpy as np

from olaf_animation.inputs import Puppet
from olaf_core import Array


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


class OperatorSource(Protocol):
    """It steers a robot that is upright, and has no way to arm one."""

    def at(self, time: float) -> SourceInput:
        """Its input for the tick at `time`, in s of the robot's clock. Called once a tick."""


@dataclass
class OperatorInput(Puppet):
    presses: int = 0  # goes up by one with each request for a clip
    clip: str = ""  # of the newest request; empty cancels


class Arbiter:
    """The body and the head each go to the first of `sources` that asks for them."""

    def __init__(self, *sources: OperatorSource) -> None:
        self._sources = sources
        self._presses, self._clip = 0, ""

    def step(self, time: float) -> OperatorInput:
        """The input for the tick at `time`, in s."""
        asked = [source.at(time) for source in self._sources]
        body = next((each.body for each in asked if each.body), BodyInput(np.zeros(3)))
        head = next((each.head for each in asked if each.head is not None), np.zeros(3))
        for clip in (clip for each in reversed(asked) for clip in each.clips):
            self._presses, self._clip = (self._presses + 1) % 2**32, clip
        return OperatorInput(
            body.velocity, body.walk, body.posture, head[:2], head[2], self._presses, self._clip
        )

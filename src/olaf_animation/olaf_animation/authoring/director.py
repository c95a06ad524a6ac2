"""Gives a show's cues at their times, to a running robot or to one that is being filmed."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Protocol

import numpy as np

from olaf_animation.authoring.script import Script, ShowCue
from olaf_core import TICK, Array, rotations


class ShowOutputs(Protocol):
    """What a show can ask of him."""

    def play(self, clip: str) -> None: ...

    def say(self, sound: Array) -> None: ...

    def look_at(self, point: Array, frame: str) -> None: ...

    def look_ahead(self) -> None: ...

    def drive(self, velocity: Array) -> None: ...


@dataclass(frozen=True)
class Show:
    """A script that is known to suit the character, with its speech ready."""

    script: Script
    lines: Mapping[ShowCue, Array]
    lead: float  # s from asking for a line to hearing it
    length: float  # s

    @property
    def start(self) -> float:
        """s, before zero if the first line has to be asked for then."""
        return min([0.0, *(cue.at - self.lead for cue in self.lines)])


class Director:
    def __init__(self, show: Show, cast: ShowOutputs, position: Array, heading: float) -> None:
        """The stage's origin is on the floor below `position` in `odom`, and faces `heading`."""
        script, self._cast = show.script, cast
        events: list[tuple[float, Callable[[], None]]] = []
        events += [(cue.at, partial(cast.play, cue.clip)) for cue in script.cues if cue.clip]
        events += [
            (cue.at - show.lead, partial(cast.say, line)) for cue, line in show.lines.items()
        ]
        looks = script.having("look")
        for cue, following in zip_longest(looks, looks[1:]):
            point, frame = np.array(cue.look), str(cue.frame)
            if frame == "stage":
                point = position * (1, 1, 0) + rotations.turn(point, np.array(heading))
                frame = "odom"
            events.append((cue.at, partial(cast.look_at, point, frame)))
            if cue.until is not None and cue.until < (following.at if following else math.inf):
                events.append((cue.until, cast.look_ahead))
        self._events = deque(sorted(events, key=lambda event: event[0]))
        self._walks = deque(script.having("walk"))
        self._driving = False

    def advance(self, time: float) -> None:
        """Give every cue that is due by this time in the show. Call it each tick."""
        time += TICK / 2  # a cue belongs to the nearest tick
        while self._walks and (self._walks[0].until or 0) <= time:
            self._walks.popleft()
        walk = self._walks[0].walk if self._walks and self._walks[0].at <= time else None
        # Silent between walks, so that someone else can drive him then.
        if walk or self._driving:
            self._cast.drive(walk.velocity if walk else np.zeros(3))
        self._driving = walk is not None
        while self._events and self._events[0][0] <= time:
            self._events.popleft()[1]()

"""Gives a show's cues, to a running robot, to one that is being filmed, or in a dry run."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Literal, NamedTuple, Protocol

import numpy as np

from olaf_core import TICK, Array, rotations
from olaf_motion.footwork.planner import LEAD_IN
from olaf_stage.script import OFF, Script, ShowCue
from olaf_stage.timing import OPENING, Following, Moment, timings
from olaf_teleop.route import SETTLE, Route
from olaf_voice import voice
from olaf_voice.tracks import FADE

LEAD = voice.LEAD / 1e9  # s from asking for a sound to hearing it
_TAKE_OVER = 0.24  # s in which the clip skill sees that he stands calmly, and says that it has him
WIND_UP = _TAKE_OVER + LEAD_IN * TICK  # s from asking for a whole-body clip to its time zero
CURTAIN = 1.0  # s after the last cue has ended, in which he comes to rest
UNATTENDED_GO = 1.0  # s that a cue waits for Go where there is no operator

Kind = Literal["clip", "line", "look", "walk", "music", "effect", "hold"]


class Activity(NamedTuple):
    """Something that he has been asked to do, and that ends by itself."""

    result: Callable[[], str | None]  # None while it lasts; then why it failed, or empty
    cancel: Callable[[], None] = lambda: None


_ENDLESS = Activity(lambda: None)


class ShowOutputs(Protocol):
    """What a show can ask of him. A line is heard `LEAD` s after it is asked for."""

    def play(self, clip: str) -> Activity: ...

    def say(self, sound: Array) -> Activity: ...

    def play_track(
        self, sound: Array, delay: float, music: bool, volume: float, loop: bool
    ) -> Activity:
        """Music or an effect, to be heard in `delay` s."""

    def look_at(self, point: Array, frame: str) -> None: ...

    def look_ahead(self) -> None: ...

    def drive(self, velocity: Array) -> None: ...

    def walk_to(self, route: Route, frame: str) -> Activity: ...

    def use_gait(self, name: str) -> None: ...


class Span(NamedTuple):
    cue: ShowCue
    start: float  # s
    end: float  # s


@dataclass(frozen=True)
class Show:
    """A script with its sounds ready, and what a dry run of it found."""

    script: Script
    lines: Mapping[int, Array]  # by the index of their cue
    tracks: Mapping[str, Array]  # the music and effects, by name
    whole_body: Collection[int] = ()  # the cues whose clips move his feet
    timeline: Sequence[Span] = ()  # in order of time
    length: float = 0.0  # s; an estimate if it has a mark, a path, a Go or a whole-body clip
    warnings: Sequence[str] = ()

    @property
    def start(self) -> float:
        """s, before zero if the first sound or clip has to be asked for then."""
        return -_leads(self)[OPENING]


@dataclass(eq=False)
class Part:
    """One action of a cue, as it was carried out. A "hold" keeps its cue open to its `until`."""

    kind: Kind
    cue: int
    start: float  # s
    activity: Activity = _ENDLESS
    end: float = math.inf  # s
    cut_by: "Part | None" = None  # the next of its kind, if that came before its end


class Director:
    """Call `advance` each tick, from `show.start` until it is `finished`.

    The stage's origin is on the floor below `position` in `odom`, and faces `heading`. Unless the
    show is `attended` by an operator, the director gives each Go itself.
    """

    def __init__(
        self, show: Show, cast: ShowOutputs, position: Array, heading: float, attended: bool = False
    ) -> None:
        self.parts: list[Part] = []
        self.starts: dict[int, float] = {}  # s, by cue, as soon as they are known
        self.ends: dict[int, float] = {}  # s
        self.waiting: ShowCue | None = None  # for Go
        self.zero = 0.0  # s, from which `at` counts: the start of the last cue that had a Go
        self.finished = False
        self.abandoned = ""  # why it finished early
        self._show, self._cues, self._cast, self._attended = show, show.script.cues, cast, attended
        self._origin = np.array([*position[:2], heading])
        self._timings, self._leads = timings(show.script), _leads(show)
        self._events: list[tuple[float, int, Callable[[], None]]] = []  # a heap
        self._order = count()
        self._running: list[Part] = []
        self._open: set[int] = set()  # the cues that have begun and not ended
        self._failures: list[str] = []
        self._time = show.start
        self._driving = self._closing = False
        self._go: Callable[[], None] = lambda: None
        # By cue: what is timed from its start, and the cues that wait for its end.
        self._timed: dict[int, list[tuple[float, int, bool]]] = defaultdict(list)
        self._followers: dict[int, list[int]] = defaultdict(list)
        for index, timing in enumerate(self._timings):
            if timing.until:
                self._timed[timing.until.cue].append((timing.until.delay, index, True))
            if isinstance(timing.start, Moment):
                self._timed[timing.start.cue].append((timing.start.delay, index, False))
            else:
                for before in timing.start.cues or [OPENING]:
                    self._followers[before].append(index)
        self._schedule(OPENING, 0.0)
        for index in self._followers[OPENING]:
            self._at(0.0, partial(self._follow, index))

    @property
    def due(self) -> float:
        """s, of the next thing that it will do whatever he does."""
        return self._events[0][0] if self._events else math.inf

    def go(self) -> bool:
        """The operator's Go. Returns whether a cue was waiting for it."""
        waited, self.waiting = self.waiting is not None, None
        if waited:
            self._go()
        return waited

    def take_failures(self) -> list[str]:
        """What was refused or cut short since the last call, other than by the show itself."""
        failures, self._failures = self._failures, []
        return failures

    def advance(self, time: float) -> None:
        """Give every cue that is due by this time in the show, in s."""
        self._time = time
        self._notice_ends()
        while self.due <= time + TICK / 2 and not self.finished:  # a cue takes the nearest tick
            heapq.heappop(self._events)[2]()
            if self.due > time + TICK / 2:
                self._notice_ends()
        part = self._current("walk")
        walk = part and self._cues[part.cue].walk
        # Silent between walks, so that someone else can drive him then.
        if walk or self._driving:
            self._cast.drive(walk.velocity if walk else np.zeros(3))
        self._driving = bool(walk)

    def _at(self, time: float, event: Callable[[], None]) -> None:
        heapq.heappush(self._events, (time, next(self._order), event))

    def _schedule(self, first: int, start: float) -> None:
        """The start of a cue has become known, and with it all that is timed from it."""
        known = [(first, start)]
        for index, start in known:
            if index != OPENING:
                self.starts[index] = start
                self._at(start - LEAD, partial(self._ask_for_sounds, index))
                self._at(start, partial(self._begin, index))
                if index in self._show.whole_body:
                    self._at(start - WIND_UP, partial(self._play, index))
            for delay, other, is_until in self._timed[index]:
                if is_until:
                    self._at(start + delay, partial(self._reach_until, other))
                else:
                    known.append((other, start + delay))

    def _follow(self, index: int) -> None:
        """All that a cue waits for has ended."""
        cue, start = self._cues[index], self._timings[index].start
        assert isinstance(start, Following)
        if start.go:
            self.waiting, self._go = cue, partial(self._start_section, index)
            if not self._attended:
                self._at(self._time + UNATTENDED_GO, self._go)
            return
        # He is still stepping when a walk's time is up, which would spoil a clip.
        settles = (
            cue.clip
            and not (cue.walk or cue.route)
            and any(self._cues[each].walk for each in start.cues)
        )
        delay = max(start.delay, self._leads[index], SETTLE if settles else 0.0)
        self._schedule(index, self._time + delay)

    def _start_section(self, index: int) -> None:
        self.waiting, self.zero = None, self._time + self._leads[index]
        self._schedule(index, self.zero)

    def _ask_for_sounds(self, index: int) -> None:
        cue, show = self._cues[index], self._show
        if index in show.lines:
            self._add("line", index, self._cast.say(show.lines[index]))
        for key, name in cue.tracks.items():
            music, delay = key == "music", self.starts[index] - self._time
            playing = self._cast.play_track(show.tracks[name], delay, music, cue.volume, cue.loop)
            self._add("music" if music else "effect", index, playing)

    def _play(self, index: int) -> None:
        self._add("clip", index, self._cast.play(str(self._cues[index].clip)))

    def _begin(self, index: int) -> None:
        cue, cast = self._cues[index], self._cast
        self._open.add(index)
        music = self._current("music")  # which may be the next, asked for ahead
        if cue.music == OFF and music and (music.start, music.cue) < (self.starts[index], index):
            self._stop(music)
        if cue.gait:
            cast.use_gait(cue.gait)
        if cue.clip and index not in self._show.whole_body:
            self._play(index)
        if cue.look:
            point = np.array(cue.look)
            if cue.frame == "stage":
                point = self._origin * (1, 1, 0) + rotations.turn(point, self._origin[2])
            cast.look_at(point, _frame(cue))
            self._add("look", index)
        if cue.walk or cue.route:
            part = self._add("walk", index)
            if cue.route:
                # A velocity would cancel the route, so the zero after a walk has to arrive first.
                self._at(self._time + 2 * TICK * self._driving, partial(self._set_off, part))
        if until := self._timings[index].until:
            if cue.walk or cue.look:
                self._add("hold", index)
            if self.starts.get(until.cue, 0.0) + until.delay <= self._time + TICK / 2:
                self._at(self._time, partial(self._reach_until, index))  # it has passed already

    def _set_off(self, part: Part) -> None:
        cue = self._cues[part.cue]
        if part in self._running and (route := cue.route):
            route = route.seen_from(self._origin) if cue.frame == "stage" else route
            part.activity = self._cast.walk_to(route, _frame(cue))

    def _reach_until(self, index: int) -> None:
        for part in [each for each in self._running if each.cue == index]:
            if part.kind == "look":
                self._cast.look_ahead()
            on_a_route = part.kind == "walk" and self._cues[index].route
            if part.kind not in ("clip", "line") and not on_a_route:
                self._stop(part)

    def _add(self, kind: Kind, index: int, activity: Activity | None = None) -> Part:
        part = Part(kind, index, self.starts[index])
        if kind not in ("effect", "hold") and (before := self._current(kind)):
            before.cut_by = part
            if kind == "walk":  # the robot itself replaces a clip, a line or music
                before.activity.cancel()
            self._end(before)
        part.activity = activity or part.activity
        self.parts.append(part)
        self._running.append(part)
        return part

    def _current(self, kind: Kind) -> Part | None:
        return next((part for part in self._running if part.kind == kind), None)

    def _stop(self, part: Part) -> None:
        part.activity.cancel()
        self._end(part)

    def _end(self, part: Part) -> None:
        part.end = self._time
        self._running.remove(part)

    def _notice_ends(self) -> None:
        for part in list(self._running):
            if (reason := part.activity.result()) is None:
                continue
            self._end(part)
            place = self._show.script.place(part.cue) if reason else ""
            if reason and part.kind == "walk":  # he must not set off again by himself
                self.abandoned, self.finished = f"{place}: he did not get there: {reason}", True
            elif reason:
                self._failures.append(f"{place}: its {part.kind} failed: {reason}")
        for index in sorted(self._open - {part.cue for part in self._running if self._holds(part)}):
            self._open.remove(index)
            self.ends[index] = max(self.starts[index], self._time)
            for follower in self._followers[index]:
                start = self._timings[follower].start
                if isinstance(start, Following) and all(each in self.ends for each in start.cues):
                    self._follow(follower)
        if len(self.ends) == len(self._cues) and not self._closing:
            self._close()

    def _holds(self, part: Part) -> bool:
        """Whether the next cue waits for it."""
        if part.kind == "effect":
            return not self._cues[part.cue].loop
        return part.kind not in ("music", "look")

    def _close(self) -> None:
        """Every cue has ended. The music plays out, unless it is endless or there is a `length`."""
        length = self._show.script.length
        playing = [part for part in self._running if part.kind in ("music", "effect")]
        if length is None and any(
            self._timings[part.cue].until or not self._cues[part.cue].loop for part in playing
        ):
            return
        self._closing = True
        end = self._time + CURTAIN if length is None else max(self.zero + length, self._time)
        self._at(end - FADE, self._fade_out)
        self._at(end, lambda: setattr(self, "finished", True))

    def _fade_out(self) -> None:
        for part in [each for each in self._running if each.kind in ("music", "effect")]:
            self._stop(part)


def _frame(cue: ShowCue) -> str:
    return "odom" if cue.frame == "stage" else cue.frame


def _leads(show: Show) -> dict[int, float]:
    """s by which a cue's start must be known, for itself and the cues that are timed from it."""
    leads: dict[int, float] = defaultdict(float)
    for index, timing in reversed(list(enumerate(timings(show.script)))):
        if index in show.lines or show.script.cues[index].tracks:
            leads[index] = max(leads[index], LEAD)
        if index in show.whole_body:
            leads[index] = WIND_UP
        if isinstance(start := timing.start, Moment):
            leads[start.cue] = max(leads[start.cue], leads[index] - start.delay)
    return leads

"""Runs a show with no robot, to find when each cue comes and what gets in the way of what."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from olaf_animation.clip import Track
from olaf_animation.library import Library
from olaf_core import TICK, Array, rotations
from olaf_core.errors import OlafError
from olaf_motion.footwork.planner import LEAD_IN
from olaf_stage.director import CURTAIN, LEAD, WIND_UP, Activity, Director, Part, Show, Span
from olaf_stage.script import LONGEST
from olaf_stage.timing import Moment, timings
from olaf_teleop import route as routes
from olaf_teleop.route import Route
from olaf_voice.sound import duration
from olaf_voice.tracks import FADE, MOST_TRACKS

BREATH = LEAD + 2 * TICK  # s between lines: asking for one cuts off the one before


class _Ideal:
    """An ideal performer, who takes as long over everything as is to be expected."""

    def __init__(self, library: Library, ranges: Array, start: float) -> None:
        self.time, self._library, self._ranges = start, library, ranges
        self.ends: list[float] = []  # s, of all that he has been asked to do and may be doing
        self._pose, self._velocity = np.zeros(3), np.zeros(3)

    def move_on(self, time: float) -> None:
        """At the velocity that he was last given, which is along an arc."""
        moved = self._velocity * (time - self.time)
        chord = rotations.turn(moved, self._pose[2] + moved[2] / 2)
        chord[:2] *= np.sinc(moved[2] / 2 / np.pi)
        self._pose, self.time = self._pose + chord, time
        self.ends = [end for end in self.ends if end > time]

    def play(self, clip: str) -> Activity:
        track = self._library.track(clip)
        if track.routine:
            return self._lasting(WIND_UP + (len(track.routine.frames) - LEAD_IN) * TICK)
        return self._lasting(track.duration)

    def say(self, sound: Array) -> Activity:
        return self._lasting(LEAD + duration(sound))

    def play_track(
        self, sound: Array, delay: float, music: bool, volume: float, loop: bool
    ) -> Activity:
        return self._lasting(math.inf if loop else delay + duration(sound))

    def look_at(self, point: Array, frame: str) -> None: ...

    def look_ahead(self) -> None: ...

    def use_gait(self, name: str) -> None: ...

    def drive(self, velocity: Array) -> None:
        self._velocity = velocity

    def walk_to(self, route: Route, frame: str) -> Activity:
        start = self._pose
        route = route.seen_from(start) if frame == "base_link" else route
        if (length := route.distances(start)[-1]) > routes.LONGEST:
            raise OlafError(f"a route is {length:.3g} m long, and the most is {routes.LONGEST:g} m")
        x, y = route.points[-1] - np.vstack([start[:2], route.points])[-2]
        arriving = math.atan2(y, x) if x or y else start[2]
        self._pose = np.append(
            route.points[-1], arriving if route.heading is None else route.heading
        )
        return self._lasting(route.duration(self._ranges, start))

    def _lasting(self, seconds: float) -> Activity:
        self.ends.append(end := self.time + seconds)
        return Activity(lambda: "" if self.time >= end else None)


def dry_run(show: Show, library: Library, ranges: Array) -> Show:
    """The show with its timeline, length and warnings, or an `OlafError` for its first mistake.

    `ranges` are those of the character's velocity.
    """
    clips = {i: library.track(cue.clip).clip for i, cue in enumerate(show.script.cues) if cue.clip}
    show = replace(show, whole_body={index for index, clip in clips.items() if clip.whole_body})
    ideal = _Ideal(library, ranges, show.start)
    director = Director(show, ideal, np.zeros(3), 0.0)
    director.advance(ideal.time)
    while not director.finished:
        ideal.move_on(min([director.due, *ideal.ends]))
        director.advance(ideal.time)
    findings = _Findings(show, director, library)
    findings.check_times()
    warnings = [*findings.collisions(), *findings.idle_clips()]
    cues, starts = show.script.cues, director.starts
    timeline = [
        Span(cues[i], starts[i], director.ends[i]) for i in sorted(starts, key=starts.__getitem__)
    ]
    return replace(show, timeline=timeline, length=ideal.time, warnings=warnings)


class _Findings:
    """What a director that has finished can tell about its show."""

    def __init__(self, show: Show, director: Director, library: Library) -> None:
        self._show, self._director, self._library = show, director, library
        self._cues, self._place = show.script.cues, show.script.place
        self._timings = timings(show.script)

    def check_times(self) -> None:
        director, length = self._director, self._show.script.length
        for index, timing in enumerate(self._timings):
            start, until = director.starts[index], timing.until
            if start > LONGEST + CURTAIN:
                raise OlafError(f"{self._place(index)} is past the limit of {LONGEST:g} s")
            if until and director.starts.get(until.cue, 0.0) + until.delay <= start:
                raise OlafError(
                    f"{self._place(index)}: its end must be after {start:g} s, its start"
                )
        last = max(*director.ends.values(), TICK) - director.zero
        if length is not None and length < last - TICK / 2:
            raise OlafError(f"length: {length:g} s, but cues go on to {last:.2f} s")
        tracks = self._parts("music", "effect")
        starts, ends = (
            np.array([(part.start - LEAD, part.end + FADE) for part in tracks]).reshape(-1, 2).T
        )
        for part, start in zip(tracks, starts, strict=True):
            if np.count_nonzero((starts <= start) & (start < ends)) > MOST_TRACKS:
                place = self._place(part.cue)
                raise OlafError(f"{place}: over {MOST_TRACKS} sounds would play at once")

    def collisions(self) -> Iterator[str]:
        """Raises one that is certain, and yields those that rest on an estimate."""
        for kind in ("clip", "look", "walk", "music", "line"):
            for first, second in pairwise(self._parts(kind)):
                if problem := self._collision(first, second):
                    problem = f"{self._place(second.cue)}: {problem}"
                    if self._is_certain(first, second):
                        raise OlafError(problem)
                    yield problem

    def idle_clips(self) -> Iterator[str]:
        """A walk takes over the torso, and a whole-body clip stops a walk."""
        walks = self._parts("walk")
        starts, ends = np.array([(walk.start, walk.end) for walk in walks]).reshape(-1, 2).T
        for part in self._parts("clip"):
            shared = np.maximum(
                np.minimum(ends, part.end) - np.maximum(starts, part.start), 0
            ).sum()
            track = self._library.track(str(self._cues[part.cue].clip))
            if loss := self._loss(track, shared, part.end - part.start):
                yield f"{self._place(part.cue)}: '{track.clip.name}' {loss}"

    def _loss(self, track: Track, walking: float, lasts: float) -> str:
        """What goes wrong with a clip if he walks for that many of the seconds that it lasts."""
        moved, torso = (
            np.count_nonzero(track.mask),
            np.count_nonzero(track.mask[self._library.channels.torso]),
        )
        if track.clip.whole_body:
            return "moves his feet, so it would stop his walk" if walking > TICK else ""
        if not torso or walking < lasts / 2:
            return ""
        if torso == moved:
            return f"moves only his torso, so it does nothing in the {walking:.1f} s that he walks"
        return f"loses its torso's motion in the {walking:.1f} s that he walks"

    def _collision(self, first: Part, second: Part) -> str:
        if first.kind == "line":
            free = round(first.start + duration(self._show.lines[first.cue]) + BREATH + 0.005, 2)
            timed = isinstance(self._timings[second.cue].start, Moment)
            if first.cut_by or (timed and second.start < free - 1e-6):
                sound = self._cues[first.cue].sound
                hint = f" (if {sound} is not his voice, name it as music or effect)" * bool(sound)
                return f"he is still speaking; the next line can start at {free:.2f} s{hint}"
        elif second.start - first.start < TICK / 2 and first.cut_by:
            things = "pieces of music" if first.kind == "music" else f"{first.kind}s"
            return f"two {things} start at {first.start:g} s"
        elif first.kind == "walk" and first.cut_by and self._cues[first.cue].route:
            return "he is not likely to have arrived by then, and would give up that mark"
        elif (
            first.kind == "walk"
            and first.cut_by
            and second.start < self._director.ends[first.cue] - TICK / 2
        ):
            return f"its walk starts before the one at {first.start:g} s has ended"
        return ""

    def _is_certain(self, first: Part, second: Part) -> bool:
        """Both are timed from the same moment, and the first does not wait for him to arrive."""
        on_a_route = first.kind == "walk" and self._cues[first.cue].route
        estimated = on_a_route and second.start - first.start >= TICK / 2
        return self._origin(first.cue) == self._origin(second.cue) and not estimated

    def _origin(self, index: int) -> int:
        while index >= 0 and isinstance(start := self._timings[index].start, Moment):
            index = start.cue
        return index

    def _parts(self, *kinds: str) -> list[Part]:
        return [part for part in self._director.parts if part.kind in kinds]

"""What each cue of a script waits for. A cue is known by its index in the file."""

from dataclasses import dataclass
from typing import NamedTuple

from olaf_core.errors import OlafError
from olaf_stage.script import GO, Beats, Script

OPENING = -1  # stands for the start of the show, where a moment names a cue


class Moment(NamedTuple):
    """`delay` s after the start of a cue."""

    cue: int
    delay: float


_BEGINNING = Moment(OPENING, 0.0)


class Following(NamedTuple):
    """`delay` s after all of `cues` have ended, and then, with `go`, at the operator's Go."""

    cues: range
    delay: float = 0.0
    go: bool = False


@dataclass(frozen=True)
class Timing:
    start: Moment | Following
    until: Moment | None


@dataclass
class _Clock:
    """What times are measured from, as one reads down the file."""

    tempo: float | None
    zero: int = OPENING  # the last cue that waited for Go
    beat_zero: Moment = _BEGINNING  # the first beat of the last music since then

    def seconds(self, time: float | Beats) -> float:
        if not isinstance(time, Beats):
            return time
        if self.tempo is None:
            raise OlafError("a time in beats needs a tempo, on the music or at the top of the show")
        return time.number * 60 / self.tempo

    def moment(self, time: float | Beats) -> Moment:
        cue, delay = self.beat_zero if isinstance(time, Beats) else (self.zero, 0.0)
        return Moment(cue, delay + self.seconds(time))


def timings(script: Script) -> list[Timing]:
    """One for each cue, with beats turned into seconds."""
    clock, found = _Clock(script.tempo), []
    group = 0  # the first of the cues that run together, joined by `during`
    for index, cue in enumerate(script.cues):
        try:
            start: Moment | Following
            if cue.after == GO:
                start = Following(range(max(clock.zero, 0), index), go=True)
                clock.zero, clock.beat_zero = index, Moment(index, 0.0)
            elif cue.at is not None:
                start = clock.moment(cue.at)
            elif cue.during is not None or index == 0:
                start = Moment(index - 1, clock.seconds(cue.during or cue.after or 0.0))
            else:
                start = Following(range(group, index), clock.seconds(cue.after or 0.0))
            if cue.during is None:
                group = index
            if "music" in cue.tracks:
                clock.tempo = cue.tempo or script.tempo
                clock.beat_zero = Moment(index, cue.first_beat)
            until = None if cue.until is None else clock.moment(cue.until)
            if cue.duration is not None:
                until = Moment(index, clock.seconds(cue.duration))
        except OlafError as error:
            raise OlafError(f"{script.place(index)}: {error}") from None
        found.append(Timing(start, until))
    return found

"""Who has the mouth, and when. Every time is a stamp of the ticks' clock, in ns."""

from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from olaf_core import TICK, Array
from olaf_voice.envelope import HOP, envelope
from olaf_voice.sound import FULL_SCALE, failure
from olaf_voice.tracks import ATTACK, Tracks

STEP = round(TICK * 1e9)
LEAD = 13 * STEP  # from announcing a sound to playing it, so that the jaw can start first
LEAST_LEAD = 3 * STEP  # for a cue that is already due, where being on time matters more
TOO_LATE = 25 * STEP  # a cue this far behind no longer belongs to its motion
MOST_CUES = 128  # more than a clip can hold


@dataclass(eq=False)
class Utterance:
    """A line that was asked for, or a clip's cue."""

    making: Future[Array]  # its sound, which is decoded or synthesised on another thread
    is_line: bool
    caption: str = ""  # its text, or the name of its sound
    spoken: bool = False  # the caption is its text
    start: int = 0  # when it is heard; final once it is announced
    openness: Array = field(default_factory=lambda: np.zeros(0))
    progress: float = 0.0
    ended: bool = False
    reason: str = ""  # why it ended early

    @property
    def end(self) -> int:
        return self.start + len(self.openness) * STEP


@dataclass(frozen=True)
class Mouth:
    start: int
    openness: Array  # one value a tick; empty is silence


class Voice:
    """One sound at a time. A line cuts off whatever came before; a cue cuts off only a cue.

    Its `tracks` play beside that sound, and are ducked under it.
    """

    def __init__(self) -> None:
        self.tracks = Tracks()
        self.now = 0  # the last tick
        self.problems: list[str] = []  # with cues, which have no caller to tell
        self.upcoming: list[Utterance] = []  # newly announced, for the owner to take
        self._line: Utterance | None = None  # not yet announced
        self._cues: list[Utterance] = []  # the same
        self._announced: list[Utterance] = []  # in the order of their starts
        self._changed = False

    def say(self, making: Future[Array], text: str = "", sound: str = "") -> Utterance:
        """The line before goes on until this one is ready, and to its end if this one fails."""
        if self._line is not None:
            self.stop(self._line, "interrupted by another line")
        self._line = Utterance(making, is_line=True, caption=text or sound, spoken=bool(text))
        return self._line

    def cue(self, making: Future[Array], start: int, sound: str = "") -> None:
        if len(self._cues) >= MOST_CUES:
            making.cancel()
            self.problems.append(f"dropped a cue, with {MOST_CUES} already waiting")
            return
        self._cues.append(Utterance(making, is_line=False, caption=sound, start=start))

    def withdraw_cues(self) -> None:
        for cue in self._cues + [each for each in self._announced if not each.is_line]:
            self.stop(cue, "withdrawn")

    def silence(self, reason: str) -> None:
        self.tracks.silence(reason)
        for each in [*self._cues, *self._announced, *([self._line] if self._line else [])]:
            self.stop(each, reason)

    def stop(self, utterance: Utterance, reason: str) -> None:
        """End it, with no reason if it has run its course."""
        utterance.making.cancel()
        utterance.ended, utterance.reason = True, reason
        if utterance is self._line:
            self._line = None
        elif utterance in self._cues:
            self._cues.remove(utterance)
        elif utterance in self._announced:
            self._announced.remove(utterance)
            self._changed |= bool(reason)

    def advance(self, now: int) -> Mouth | None:
        """Move on to this tick. Returns how the mouth moves from here, if that has changed."""
        self.now, newest = now, self.sounding(now)
        for each in [each for each in self._announced if each.start <= now]:
            each.progress = min((now - each.start) / (each.end - each.start), 1.0)
            if now >= each.end or each is not newest:
                self.stop(each, "")
        if (line := self._line) and line.making.done() and self._prepare(line):
            for each in list(self._announced):
                self.stop(each, "interrupted by another line")
            self._line = None
            self._announce(line, now + LEAD)
        for cue in [cue for cue in self._cues if cue.start <= now + LEAD]:
            self._admit(cue, now)
        self.tracks.advance(now, self.sounding(now + round(ATTACK * 1e9)) is not None)
        changed, self._changed = self._changed, False
        return self._mouth(now) if changed else None

    def sounding(self, now: int) -> Utterance | None:
        return next((each for each in reversed(self._announced) if each.start <= now), None)

    def heard(self, now: int) -> Array:
        """The 16-bit samples of the tick that `advance` has just begun, tracks and all."""
        mix = self.tracks.heard(now)
        if sounding := self.sounding(now):
            first = round((now - sounding.start) / STEP * HOP)
            samples = sounding.making.result()[first : first + HOP]
            mix[: len(samples)] += samples
        return np.clip(np.rint(mix), -FULL_SCALE, FULL_SCALE).astype(np.int16)

    def _admit(self, cue: Utterance, now: int) -> None:
        start = max(cue.start, now + LEAST_LEAD)
        if now - cue.start > TOO_LATE:
            self.problems.append(f"dropped a cue that was {(now - cue.start) / 1e9:.2f} s late")
            self.stop(cue, "late")
        elif any(each.is_line and start < each.end for each in self._announced):
            self.stop(cue, "he is speaking")
        elif cue.making.done() and self._prepare(cue):
            self._cues.remove(cue)
            self._announce(cue, start)

    def _prepare(self, utterance: Utterance) -> bool:
        if not (reason := failure(utterance.making)):
            utterance.openness = envelope(utterance.making.result())
            return True
        if not utterance.is_line:
            self.problems.append(reason)
        self.stop(utterance, reason)
        return False

    def _announce(self, utterance: Utterance, start: int) -> None:
        utterance.start = start
        self.upcoming.append(utterance)
        self._announced = sorted([*self._announced, utterance], key=lambda each: each.start)
        self._changed = True

    def _mouth(self, now: int) -> Mouth:
        """Each announcement replaces the last, so it repeats what is left of an earlier sound."""
        start = self._announced[0].start if self._announced else now
        values = np.zeros(0)
        for each in self._announced:
            at = round((each.start - start) / STEP)
            values = np.concatenate(
                [values[:at], np.zeros(max(at - len(values), 0)), each.openness]
            )
        return Mouth(start, values)

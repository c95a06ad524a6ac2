"""Music and effects, which sound beside the voice and move no jaw. Times are stamps, in ns."""

from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from olaf_core import TICK, Array
from olaf_core.errors import OlafError
from olaf_voice.envelope import HOP
from olaf_voice.sound import RATE, failure

VOLUME = 0.7  # by default, which leaves room for a voice on top
FADE = 0.5  # s in which a track that is stopped dies away
DUCKED = 0.25  # share of its level that a track keeps under the voice, or -12 dB
ATTACK, RELEASE = 0.14, 0.5  # s, to duck before he speaks and to come back after
MOST_TRACKS = 16  # at once
LONGEST_TRACK = 600.0  # s
MOST_LOADED = 1800.0  # s of sound that a robot keeps ready, and so that a show can have


@dataclass(eq=False)
class Track:
    """One playing of a piece of music or an effect."""

    making: Future[Array]  # its sound, which is decoded on another thread
    start: int | None  # None is as soon as it is decoded
    music: bool = False
    volume: float = VOLUME
    loop: bool = False
    ready: bool = False  # it is decoded, and has its start
    fades_from: int | None = None
    progress: float = 0.0
    ended: bool = False
    reason: str = ""  # why it ends early

    def position(self, now: int) -> float:
        """s since it began."""
        return (now - (self.start or 0)) / 1e9

    def level(self, now: int) -> float:
        """Its gain before any ducking."""
        fading = 0 if self.fades_from is None else (now - self.fades_from) / 1e9 / FADE
        return self.volume * min(max(1 - fading, 0.0), 1.0)


class Tracks:
    """Effects overlap. Music fades out the music before."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._now = 0
        self._ducking = self._ducked_before = 1.0

    def play(self, track: Track) -> Track:
        """One whose start has passed joins in where it would be by now, to stay on the beat."""
        if not 0 <= track.volume <= 1:
            raise OlafError(f"the volume must be from 0 to 1, found {track.volume:g}")
        if len(self._tracks) >= MOST_TRACKS:
            raise OlafError(f"{MOST_TRACKS} sounds are playing already")
        self._tracks.append(track)
        return track

    def fade_out(self, track: Track, reason: str, start: int | None = None) -> None:
        """From `start`, or from now."""
        start = self._now if start is None else start
        if track.ended or (track.fades_from is not None and track.fades_from <= start):
            return
        if not track.ready or track.position(start) <= 0:
            self._end(track, reason)
        else:
            track.fades_from, track.reason = start, reason

    def silence(self, reason: str) -> None:
        for track in list(self._tracks):
            self._end(track, reason)

    def advance(self, now: int, speaking: bool) -> None:
        """Move on to this tick. `speaking` is whether the voice sounds now, or within `ATTACK`."""
        change = (1 - DUCKED) * TICK / (-ATTACK if speaking else RELEASE)
        self._ducked_before, self._now = self._ducking, now
        self._ducking = min(max(self._ducking + change, DUCKED), 1.0)
        for track in list(self._tracks):
            if not (track.ready or track.ended) and track.making.done():
                self._admit(track)
        for track in self.sounding(now):
            played = track.position(now) * RATE / len(track.making.result())
            track.progress = 0.0 if track.loop else min(played, 1.0)
            if track.progress == 1 or (track.reason and not track.level(now)):
                self._end(track, track.reason)

    def sounding(self, now: int) -> list[Track]:
        return [track for track in self._tracks if track.ready and track.position(now) >= 0]

    def gain(self, track: Track, now: int) -> float:
        return track.level(now) * self._ducking

    def heard(self, now: int) -> Array:
        """Their sum for the tick from `now`, on the scale of 16-bit samples, and not clipped."""
        total = np.zeros(HOP)
        for track in self.sounding(now):
            sound = track.making.result()
            samples = round(track.position(now) * RATE) + np.arange(HOP)
            levels = (
                track.level(now) * self._ducked_before,
                self.gain(track, now + round(TICK * 1e9)),
            )
            gains = np.linspace(*levels, HOP, endpoint=False)  # a step would click
            total += (
                gains * sound.take(samples, mode="wrap") * (track.loop | (samples < len(sound)))
            )
        return total

    def _admit(self, track: Track) -> None:
        if reason := failure(track.making):
            self._end(track, reason)
            return
        track.start = self._now if track.start is None else track.start
        for other in list(self._tracks):
            if track.music and other.music and other.ready:
                self.fade_out(other, "replaced by other music", max(track.start, self._now))
        track.ready = True

    def _end(self, track: Track, reason: str) -> None:
        track.making.cancel()
        track.ended, track.reason = True, reason
        self._tracks.remove(track)

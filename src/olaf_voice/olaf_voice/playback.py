"""Keeps a sound, which runs on the device's clock, in step with the ticks."""

import math

import numpy as np

from olaf_core import Array
from olaf_voice.sound import RATE, duration
from olaf_voice.speaker import Channel, Speaker
from olaf_voice.tracks import Track, Tracks

# Wide enough that a late tick breaks no word. Sound that comes early is the more noticeable.
AHEAD, BEHIND = 0.09, 0.15  # s


class Playback:
    """The sound waits for a simulation that is slow, and skips to catch up with a fast one."""

    def __init__(self, channel: Channel, loop: bool = False) -> None:
        self.channel, self._loop = channel, loop
        self._sound: Array | None = None
        self._heard = 0.0  # s into the sound, on the device
        self._due = 0.0  # s into the sound, by the ticks
        self._paused = False
        self._now = 0.0

    def follow(self, sound: Array | None, due: float, now: float) -> None:
        """The ticks are `due` seconds into this sound, and the steady clock reads `now`."""
        if not self._paused:
            self._heard += now - self._now
        if sound is not self._sound:
            self._change(sound)
        self._due, self._now = due, now
        if sound is None:
            return
        if self._heard < due - BEHIND and due < self._length(sound):
            self._play(sound, due)
        elif self._paused and self._heard <= due:
            self._paused = False
            self.channel.resume()
        elif not self._paused and self._heard > due + AHEAD:
            self._paused = True
            self.channel.pause()

    def _change(self, sound: Array | None) -> None:
        if sound is not None:
            self._play(sound, 0.0)
        elif self._sound is not None and self._due < self._length(self._sound):
            self.channel.stop()
        else:  # it has run its course, and the device may still owe the last of it
            self.channel.resume()
        self._sound = sound

    def _play(self, sound: Array, start: float) -> None:
        first = int(start * RATE)
        self.channel.play(np.roll(sound, -first) if self._loop else sound[first:])
        self._heard, self._paused = start, False

    def _length(self, sound: Array) -> float:
        return math.inf if self._loop else duration(sound)


class TrackPlayback:
    """The same for music and effects, each on a channel of its own."""

    def __init__(self, speaker: Speaker) -> None:
        self._speaker = speaker
        self._playbacks: dict[Track, Playback] = {}

    def follow(self, tracks: Tracks, stamp: int, now: float) -> None:
        """The ticks are at `stamp`, in ns, and the steady clock reads `now`."""
        for track in tracks.sounding(stamp):
            if track not in self._playbacks:
                self._playbacks[track] = Playback(self._speaker.channel(track.loop), track.loop)
        for track, playback in list(self._playbacks.items()):
            if track.ended:
                del self._playbacks[track]
                (playback.channel.stop if track.reason else playback.channel.resume)()
            else:
                playback.channel.set_gain(tracks.gain(track, stamp))
                playback.follow(track.making.result(), track.position(stamp), now)

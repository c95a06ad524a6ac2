"""Keeps a sound, which runs on the device's clock, in step with the ticks."""

from olaf_core import Array
from olaf_voice.sound import RATE, duration
from olaf_voice.speaker import Speaker

# Wide enough that a late tick breaks no word. Sound that comes early is the more noticeable.
AHEAD, BEHIND = 0.09, 0.15  # s


class Playback:
    """The sound waits for a simulation that is slow, and skips to catch up with a fast one."""

    def __init__(self, speaker: Speaker) -> None:
        self._speaker = speaker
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
        if self._heard < due - BEHIND and due < duration(sound):
            self._play(sound, due)
        elif self._paused and self._heard <= due:
            self._paused = False
            self._speaker.resume()
        elif not self._paused and self._heard > due + AHEAD:
            self._paused = True
            self._speaker.pause()

    def _change(self, sound: Array | None) -> None:
        if sound is not None:
            self._play(sound, 0.0)
        elif self._sound is not None and self._due < duration(self._sound):
            self._speaker.stop()
        else:  # it has run its course, and the device may still owe the last of it
            self._speaker.resume()
        self._sound = sound

    def _play(self, sound: Array, start: float) -> None:
        self._speaker.play(sound[int(start * RATE) :])
        self._heard, self._paused = start, False

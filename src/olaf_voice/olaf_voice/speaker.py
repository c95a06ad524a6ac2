"""The default sound device, through SDL, which mixes on a thread of its own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_voice.sound import RATE
from olaf_voice.tracks import MOST_TRACKS

BUFFER = 512  # samples, or 21 ms
CHANNELS = 2 * (MOST_TRACKS + 1)  # each sound may have one before it that is fading
FADE = 30  # ms, since a sound that is cut off clicks


class Speaker:
    """Raises an `OlafError` that says why, if there is no device to open."""

    def __init__(self) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        try:
            from pygame import mixer

            with _no_standard_error():  # ALSA writes a page about each card that it lacks
                mixer.init(RATE, size=-16, channels=1, buffer=BUFFER, allowedchanges=0)
        except (ImportError, RuntimeError) as error:
            raise OlafError(f"cannot open a sound device ({error})") from None
        self._mixer = mixer
        self.audible = mixer.get_driver() != "dummy"
        mixer.set_num_channels(CHANNELS)

    def channel(self, loop: bool = False) -> "Channel":
        return Channel(self._mixer, loop)

    def close(self) -> None:
        self._mixer.quit()


class Channel:
    """One sound at a time, which SDL adds to those of the other channels."""

    def __init__(self, mixer: Any, loop: bool) -> None:
        self._mixer, self._repeats, self._gain = mixer, -1 if loop else 0, 1.0
        self._sound: Any = None
        self._channel: Any = None

    def play(self, samples: Array) -> None:
        self.stop()
        self._sound = self._mixer.Sound(buffer=samples.tobytes())
        self._sound.set_volume(self._gain)
        self._channel = self._mixer.find_channel(force=True)
        self._channel.play(self._sound, self._repeats)

    def set_gain(self, gain: float) -> None:
        self._gain = gain
        if self._playing:
            self._sound.set_volume(gain)

    def pause(self) -> None:
        if self._playing:
            self._channel.pause()

    def resume(self) -> None:
        if self._playing:
            self._channel.unpause()

    def stop(self) -> None:
        if self._playing:
            self.resume()  # a paused channel would never finish its fade
            self._sound.fadeout(FADE)
        self._sound = None

    @property
    def _playing(self) -> bool:
        """Once our sound is over, SDL may have given its channel to another."""
        return self._sound is not None and self._channel.get_sound() is self._sound


@contextmanager
def _no_standard_error() -> Iterator[None]:
    original, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
        os.close(nowhere)

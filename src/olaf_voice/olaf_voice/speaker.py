"""The default sound device, through SDL, which mixes on a thread of its own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_voice.sound import RATE

BUFFER = 512  # samples, or 21 ms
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
        self._sound: Any = None

    def play(self, samples: Array) -> None:
        self.stop()
        self._sound = self._mixer.Sound(buffer=samples.tobytes())
        self._mixer.find_channel(force=True).play(self._sound)

    def pause(self) -> None:
        self._mixer.pause()

    def resume(self) -> None:
        self._mixer.unpause()

    def stop(self) -> None:
        if self._sound is not None:
            self.resume()  # a paused channel would never finish its fade
            self._sound.fadeout(FADE)
            self._sound = None

    def close(self) -> None:
        self._mixer.quit()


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

"""Keys from a terminal, as they are pressed."""

import os
import re
import select
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_NAMES = {" ": "space", "\x7f": "backspace", "\x08": "backspace"}
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_MARK_PASTES, _LEAVE_PASTES = b"\x1b[?2004h", b"\x1b[?2004l"
# Whole escape sequences, or the letters and digits inside them would be taken for keys.
_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[@-~]|\x1b[^\x1b]?|.", re.DOTALL)
_UNFINISHED = re.compile(r"\x1b(\[[0-?]{0,16}|O)?\Z")


class KeyDecoder:
    """Names the keys in a terminal's input, however it is cut up. Pasted text is not keys."""

    def __init__(self) -> None:
        self._rest = ""
        self._pasting = False

    def decode(self, data: bytes) -> list[str]:
        text = self._rest + data.decode("latin-1")
        unfinished = _UNFINISHED.search(text)
        end = unfinished.start() if unfinished else len(text)
        self._rest = text[end:]
        keys = []
        for key in _KEY.findall(text[:end]):
            if key in (_PASTE_START, _PASTE_END):
                self._pasting = key == _PASTE_START
            elif self._pasting:
                continue
            elif len(key) == 1:
                keys.append(_NAMES.get(key, key))
            elif len(key) > 2 and key[-1] in _ARROWS:
                keys.append(_ARROWS[key[-1]])
        return keys


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._decoder = KeyDecoder()

    def read(self) -> list[str]:
        """The keys pressed since the last call. Raises `EOFError` once the terminal has closed."""
        if not select.select([self._descriptor], [], [], 0)[0]:
            return []
        with suppress(OSError):
            if data := os.read(self._descriptor, 4096):
                return self._decoder.decode(data)
        raise EOFError


@contextmanager
def key_by_key(descriptor: int) -> Iterator[Terminal]:
    """No echo and no waiting for Enter, while Ctrl-C still works. Earlier typing is dropped."""
    settings = termios.tcgetattr(descriptor)
    tty.setcbreak(descriptor, termios.TCSAFLUSH)
    try:
        with suppress(OSError):  # opened for reading only
            os.write(descriptor, _MARK_PASTES)
        yield Terminal(descriptor)
    finally:
        with suppress(termios.error, OSError):  # it may have closed
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, settings)
            os.write(descriptor, _LEAVE_PASTES)

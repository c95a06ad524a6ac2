"""The Enter key as a show's Go."""

import os
import select
import sys
import termios

_STDIN = 0


class GoKey:
    """Call it each tick with the cue that waits, if any. It returns whether Enter has come."""

    def __init__(self) -> None:
        self._prompted = False

    def __call__(self, waiting: str) -> bool:
        if not waiting:
            self._prompted = False
            return False
        terminal = os.isatty(_STDIN)
        readable = not terminal or _in_foreground()
        if not self._prompted:
            if terminal and readable:  # a key that was pressed before the prompt is no Go
                termios.tcflush(_STDIN, termios.TCIFLUSH)
            print(f"Waiting for Go (Enter, or the console): {waiting}", file=sys.stderr, flush=True)
            self._prompted = True
        if readable and select.select([_STDIN], [], [], 0)[0] and os.read(_STDIN, 1) == b"\n":
            self._prompted = False
        return not self._prompted


def _in_foreground() -> bool:
    """A job in the background would be suspended for reading its terminal."""
    try:
        return os.tcgetpgrp(_STDIN) == os.getpgrp()
    except OSError:  # the terminal is not the one that controls this process
        return True

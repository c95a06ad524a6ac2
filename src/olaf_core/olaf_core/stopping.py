"""Asking for a stop from a signal handler."""

from collections.abc import Callable
from threading import Event, Lock


def stop_handler(stop: Event) -> Callable[..., None]:
    """A handler that sets `stop`, and that a further signal may interrupt.

    `Event.set` holds a lock, for which a second call within the first would wait for ever. Signals
    do come in bursts: a killed parent sends one for each of its threads.
    """
    busy = Lock()

    def handle(*_: object) -> None:
        if busy.acquire(blocking=False):
            stop.set()
            busy.release()

    return handle

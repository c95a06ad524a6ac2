"""Waiting with no sleep, for an emulator that must be as prompt as a motor."""

import os
from collections.abc import Sequence
from fcntl import ioctl
from termios import FIONREAD
from time import monotonic_ns

_LAST_MOMENT = 15_000  # ns before a deadline, in which a system call would overshoot it
_NONE = bytes(4)  # a count of bytes, as a C int


def spin_until(until: int, readable: Sequence[int]) -> list[int]:
    """As `SteadyClock.wait`, for pseudo-terminals, at the price of a core.

    A kernel worker carries their bytes. `select` would go to sleep until that worker has finished,
    and a loop that never yields can keep it, or the host, from this core for milliseconds.
    """
    while True:
        os.sched_yield()
        if ready := [each for each in readable if ioctl(each, FIONREAD, _NONE) != _NONE]:
            return ready
        if monotonic_ns() >= until - _LAST_MOMENT:
            break
    while monotonic_ns() < until:
        pass
    return []

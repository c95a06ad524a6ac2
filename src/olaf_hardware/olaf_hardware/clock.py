"""The drivers' time. Every wait goes through a clock, so that an emulator can be its master."""

import select
import time
from collections.abc import Sequence
from typing import Protocol

from olaf_core.deadlines import SECOND as SECOND


class Clock(Protocol):
    def now(self) -> int:
        """ns; it never jumps, and all processes of one computer agree on it."""

    def wait(self, until: int, readable: Sequence[int] = ()) -> list[int]:
        """Sleep until that time, or until some of these descriptors can be read; return those."""


class SteadyClock:
    def now(self) -> int:
        return time.monotonic_ns()

    def wait(self, until: int, readable: Sequence[int] = ()) -> list[int]:
        return select.select(readable, (), (), max(until - self.now(), 0) / SECOND)[0]


def stamp_offset(clock: Clock) -> int:
    """ns to add to the clock's time for a message's stamp. Take it once, at start-up.

    Stamps are then the wall time, except that they never jump. An emulator's time is used as it is.
    """
    if not isinstance(clock, SteadyClock):
        return 0
    # Losing the processor between the two readings lowers a difference, and drivers must agree.
    return max(time.time_ns() - clock.now() for _ in range(3))

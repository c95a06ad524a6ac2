"""A clock that an emulator steps: the side of those who wait. `clock_server` is the other side."""

import mmap
import os
import select
import socket
import struct
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND, Clock, SteadyClock

TIME_SUFFIX = ".now"  # of the file beside the socket; it holds the time, `pause_end` and `ended`
SHARED_SIZE = 24  # bytes, as three int64
REQUEST = struct.Struct("Iq")  # serial number, time to wake; the descriptors travel with it
ANSWER = struct.Struct("IQ")  # serial number, one bit for each descriptor that can be read
MAX_DESCRIPTORS = 64


class _Line(threading.local):
    """One thread's connection, which closes when the thread ends."""

    connection: socket.socket | None = None
    serial = 0


class SteppedClock:
    """Any thread may read the time. One that has waited holds time still until it waits again.

    If the emulator goes away, time runs on at its real pace, so that its clients can end in order.
    """

    def __init__(self, address: str) -> None:
        self._address = address
        self._line = _Line()
        self._orphaned_at: int | None = None  # ns of steady time
        try:
            with Path(address + TIME_SUFFIX).open("rb") as file:
                shared = mmap.mmap(file.fileno(), SHARED_SIZE, access=mmap.ACCESS_READ)
        except (OSError, ValueError) as error:
            raise OlafError(f"no emulator keeps a clock at {address}: {error}") from None
        self._time = memoryview(shared).cast("q")

    @property
    def pause_end(self) -> int:
        """ns at which the last injected pause ends, or ended; zero if there has been none."""
        return self._time[1]

    @property
    def ended(self) -> bool:
        """The emulator has ended its run in order, so the loss of its ports is no fault."""
        return bool(self._time[2])

    def now(self) -> int:
        if self._orphaned_at is None:
            return self._time[0]
        return self._time[0] + time.monotonic_ns() - self._orphaned_at

    def wait(self, until: int, readable: Sequence[int] = ()) -> list[int]:
        if self._orphaned_at is None and until > self._time[0]:
            try:
                return self._ask(until, readable)
            except (ConnectionError, FileNotFoundError):
                self._orphaned_at = time.monotonic_ns()
        return select.select(readable, (), (), max(until - self.now(), 0) / SECOND)[0]

    def release(self) -> None:
        """Let time run without this thread, until it next waits."""
        if self._line.connection:
            self._line.connection.close()
            self._line.connection = None

    def _ask(self, until: int, readable: Sequence[int]) -> list[int]:
        line = self._line
        if line.connection is None:
            line.connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            line.connection.connect(self._address)
        line.serial = serial = (line.serial + 1) % 2**32
        request = REQUEST.pack(serial, min(int(until), 2**63 - 1))
        # The server watches the descriptors itself. Were we to, it could move time on between
        # another process's write and our waking.
        socket.send_fds(line.connection, [request], readable)
        while answer := os.read(line.connection.fileno(), ANSWER.size):
            answered, ready = ANSWER.unpack(answer)
            if answered == serial:  # else it is for a wait that a signal broke off
                return [each for bit, each in enumerate(readable) if ready >> bit & 1]
        raise ConnectionResetError


def emulation_ended(clock: Clock) -> bool:
    """Whether this is an emulator's clock, and that emulator has ended its run in order."""
    return isinstance(clock, SteppedClock) and clock.ended


def open_clock(address: str) -> Clock:
    """The emulator's clock at this socket path, or the steady clock if the path is empty."""
    return SteppedClock(address) if address else SteadyClock()

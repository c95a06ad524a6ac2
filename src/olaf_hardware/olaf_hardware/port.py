"""A serial port whose reads end at a deadline on the drivers' clock."""

import os
import termios
from contextlib import suppress
from pathlib import Path

import serial

from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND, Clock

_BITS_A_BYTE = 10  # 8N1
_ADAPTERS = Path("/sys/bus/usb-serial/devices")


class Port:
    """An open serial port, 8N1, locked against other programs if `exclusive`.

    pyserial opens and configures it. Bytes go through the descriptor, at a third of the cost.
    """

    def __init__(self, path: str, baud: int, clock: Clock, exclusive: bool = True) -> None:
        self.path, self.baud, self.clock = path, baud, clock
        try:
            self._serial = serial.Serial(path, baud, timeout=0, exclusive=exclusive)
        except (OSError, ValueError) as error:
            raise OlafError(f"cannot open {path}: {error}") from None
        self.descriptor = self._serial.fileno()
        # Low-latency mode forces an FTDI adapter's timer to 1 ms, even from 0, and outlasts the
        # program that set it. So it is used only where the adapter's own setting is worse.
        with suppress(OSError, ValueError):  # other adapters may not know the request
            if latency_timer(path) == 1:
                self._serial.set_low_latency_mode(False)
            if latency_timer(path) not in (0, 1):
                self._serial.set_low_latency_mode(True)

    def wire_time(self, size: int) -> int:
        """The time in ns that `size` bytes take on the wire."""
        return size * _BITS_A_BYTE * SECOND // self.baud

    def write(self, data: bytes) -> None:
        """Send without blocking, or raise `OSError` if the adapter's queue is full.

        A full queue holds only stale commands, so it is emptied to make room for the stop frames.
        """
        try:  # `suppress` would cost more, while the line is waiting
            if os.write(self.descriptor, data) == len(data):
                return
        except BlockingIOError:
            pass
        with suppress(termios.error):
            self._serial.reset_output_buffer()
        raise OSError("its adapter has stopped sending")

    def read(self, deadline: int) -> bytes:
        """The bytes that have arrived, as soon as there are any.

        Returns none at `deadline`, which is in ns on `clock`. With 0 it does not wait.
        """
        if not self.clock.wait(deadline, (self.descriptor,)):
            return b""
        data = os.read(self.descriptor, 4096)
        if not data:
            raise OSError(f"{self.path} was unplugged, or another program reads it")
        return data

    def close(self) -> None:
        self._serial.close()


def latency_timer_path(port: str) -> Path:
    """The sysfs file that holds the latency timer of the port's USB adapter."""
    return _ADAPTERS / Path(port).resolve().name / "latency_timer"


def latency_timer(port: str) -> int | None:
    """ms for which the port's USB adapter holds replies back; None if it has no such setting."""
    try:
        return int(latency_timer_path(port).read_text())
    except (OSError, ValueError):
        return None

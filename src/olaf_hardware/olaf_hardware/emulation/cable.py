"""The pseudo-terminal between a host and one emulated bus, and what can go wrong on it."""

import math
import os
import random
import tty
from contextlib import suppress

from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import EmulatedBus


class Cable:
    def __init__(self, bus: EmulatedBus, seed: str) -> None:
        self.bus = bus
        # We keep the host's end open too, or ours would read as hung up between two hosts.
        self.descriptor, self._far_end = os.openpty()
        tty.setraw(self._far_end)
        os.set_blocking(self.descriptor, False)
        self.path = os.ttyname(self._far_end)
        self.plugged = True
        self.frames = self.corrupted = 0  # both ways
        self._random = random.Random(seed)
        self._corrupt, self._delay, self._drop = 0.0, 0, 0

    def inject(self, fault: str, id: int | None, value: float) -> None:
        """Begin a fault of the cable's, or pass it on to the devices."""
        most = 1 if fault == "corrupt" else 1e6
        if fault in ("corrupt", "delay", "drop") and not 0 <= value <= most:
            raise OlafError(f"'{fault}' takes a value from 0 to {most:g}, found {value}")
        if not math.isfinite(value):
            raise OlafError(f"'{fault}' takes a finite value, found {value}")
        if fault == "corrupt":
            self._corrupt = value
        elif fault == "delay":
            self._delay = round(value * SECOND)
        elif fault == "drop":
            self._drop = round(value)
        elif fault == "unplug":
            self.close()
        else:
            if fault == "heal" and id is None:
                self._corrupt, self._delay, self._drop = 0.0, 0, 0
            self.bus.inject(fault, id, value)

    def read(self) -> bytes:
        return os.read(self.descriptor, 4096)

    def carry(self, data: bytes, now: int) -> list[tuple[int, bytes]]:
        """The replies that the host's bytes will bring it, and when."""
        return self._back(self.bus.receive(self._noisy(data), now))

    def advance(self, now: int) -> list[tuple[int, bytes]]:
        return self._back(self.bus.advance(now))

    def write(self, data: bytes) -> None:
        if self.plugged:
            with suppress(BlockingIOError):  # a host that does not read loses bytes, as on a UART
                os.write(self.descriptor, data)

    def close(self) -> None:
        if self.plugged:
            self.plugged = False
            os.close(self.descriptor)
            os.close(self._far_end)

    def _back(self, replies: list[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
        dropped = min(self._drop, len(replies))
        self._drop -= dropped
        return [(due + self._delay, self._noisy(data)) for due, data in replies[dropped:]]

    def _noisy(self, frame: bytes) -> bytes:
        self.frames += 1
        if not (self._corrupt and frame and self._random.random() < self._corrupt):
            return frame
        self.corrupted += 1
        return self.bus.damage(frame, self._random)

"""An emulated CAN bus behind an adapter with slcan firmware."""

from abc import abstractmethod
from random import Random

from olaf_hardware.can import slcan
from olaf_hardware.can.slcan import Frame
from olaf_hardware.emulation.device import EmulatedBus

_RATE_OF = {command: rate for rate, command in slcan.BIT_RATES.items()}
_USB_DELAY = 250_000  # ns, there and back


class EmulatedCanBus(EmulatedBus):
    """A subclass gives the devices. The adapter starts open at their bit rate."""

    def __init__(self, bit_rate: int) -> None:
        self._bit_rate = self._adapter_rate = bit_rate
        self._open = True
        self._unfinished = b""
        self._free_at = 0  # ns

    @abstractmethod
    def hear(self, frame: Frame, now: int) -> list[Frame]:
        """Let the devices obey one frame, and return their replies."""

    def receive(self, data: bytes, now: int) -> list[tuple[int, bytes]]:
        *lines, self._unfinished = (self._unfinished + data).split(slcan.END)
        replies = []
        for line in lines:
            if line in (slcan.OPEN, slcan.CLOSE):
                self._open = line == slcan.OPEN
            elif line.startswith(b"S") and not self._open:
                self._adapter_rate = _RATE_OF.get(line, 0)
            elif self._connected:
                for frame in slcan.decode(line + slcan.END)[0]:
                    self._hold_bus(now)
                    replies += self.hear(frame, now)
        return self.transmit(replies, now)

    def transmit(self, frames: list[Frame], now: int) -> list[tuple[int, bytes]]:
        """The devices' frames as the host gets them, each after those that are on the bus."""
        if not self._connected:
            return []
        return [(self._hold_bus(now) + _USB_DELAY, slcan.encode(frame)) for frame in frames]

    def damage(self, data: bytes, random: Random) -> bytes:
        """A CAN controller discards a frame whose CRC is wrong, so noise can only lose one."""
        if not (lines := list(slcan.LINE.finditer(data))):
            return data
        lost = random.choice(lines)
        return data[: lost.start()] + data[lost.end() :]

    @property
    def _connected(self) -> bool:
        return self._open and self._adapter_rate == self._bit_rate

    def _hold_bus(self, now: int) -> int:
        self._free_at = max(self._free_at, now) + slcan.frame_time(self._bit_rate)
        return self._free_at

"""Opening a CAN adapter as a `Port` of slcan lines, whose `baud` is the bus's bit rate.

| The port's name | The adapter |
|---|---|
| `can0`, `socketcan:can0` | Any with a kernel driver, through python-can |
| `/dev/ttyACM0` | One with slcan firmware, such as a CANable |
| `slcan:/dev/ttyACM0` | The same through python-can, which reads it a byte at a time |
| `robstride:/dev/ttyUSB0` | Robstride's USB-CAN module |
"""

import errno
import re
import socket
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.can import slcan
from olaf_hardware.can.slcan import Frame
from olaf_hardware.clock import Clock
from olaf_hardware.port import Port

# These need no thread and one descriptor, so they still work in the guardian, which is a fork.
PYTHON_CAN = ("socketcan", "slcan")
ADAPTERS = (*PYTHON_CAN, "robstride")

_SLCAN_BAUD = 1_000_000  # of the serial side, which a USB adapter ignores
_MOST_FRAMES = 256  # in one read, so that a flooded bus cannot hold the loop


def split_name(name: str) -> tuple[str, str]:
    """A port's kind of adapter, which is empty for a bare device, and its channel or device."""
    if prefixed := re.fullmatch(r"(\w+):(.+)", name):
        return prefixed[1].lower(), prefixed[2]
    return ("" if "/" in name else "socketcan"), name


def open_can_port(name: str, bit_rate: int, clock: Clock, exclusive: bool = True) -> Port:
    """Raises an `OlafError` if the adapter cannot be had."""
    adapter, channel = split_name(name)
    if bit_rate not in slcan.BIT_RATES:
        raise OlafError(f"{name}: {unknown_name('baud', bit_rate, map(str, slcan.BIT_RATES))}")
    if adapter in PYTHON_CAN:
        return PythonCanPort(name, bit_rate, clock, exclusive)
    if adapter == "robstride":
        return RobstrideModulePort(channel, bit_rate, clock, exclusive)
    if adapter:
        raise OlafError(f"{name}: {unknown_name('CAN adapter', adapter, ADAPTERS)}")
    port = Port(name, _SLCAN_BAUD, clock, exclusive)
    port.baud = bit_rate
    # Not closed at the end: that could discard stop frames that the adapter has yet to send.
    port.write(slcan.END.join((b"", slcan.CLOSE, slcan.BIT_RATES[bit_rate], slcan.OPEN, b"")))
    return port


class PythonCanPort(Port):
    """A bus of python-can. It is only ever polled, so that all waiting is on our clock."""

    def __init__(self, name: str, bit_rate: int, clock: Clock, exclusive: bool) -> None:
        # It takes 0.1 s, which a robot with no CAN bus is spared.
        import can

        self.path, self.baud, self.clock = name, bit_rate, clock
        self._message, self._error = can.Message, can.CanError
        interface, channel = split_name(name)
        options: dict[str, Any] = {"bitrate": bit_rate}  # SocketCAN's is set by `ip link`
        if interface == "slcan":
            options |= {"sleep_after_open": 0, "timeout": 0, "tty_baudrate": _SLCAN_BAUD}
        with ExitStack() as opened:
            if exclusive:
                opened.enter_context(_lock(name, channel))
            try:
                bus = can.Bus(channel, interface, ignore_config=True, **options)
                self._bus = opened.enter_context(bus)
                self._bus.recv(0)  # an interface that is down opens, and fails only here
            except (OSError, can.CanError) as error:
                raise OlafError(f"cannot open {name}: {error}") from None
            self.descriptor = self._bus.fileno()
            self._opened = opened.pop_all()

    def write(self, data: bytes) -> None:
        """Frames that the kernel has no room for are lost, as if nobody had answered them.

        Its queue fills whenever the motors have no power, since no node acknowledges a frame.
        """
        for identifier, payload in slcan.decode(data)[0]:
            try:
                self._bus.send(self._message(arbitration_id=identifier, data=payload), timeout=0)
            except self._error as error:
                # A full socket is the one error that python-can raises with no cause of its own.
                if error.__cause__ and error.error_code != errno.ENOBUFS:
                    raise OSError(str(error)) from None

    def read(self, deadline: int) -> bytes:
        while self.clock.wait(deadline, (self.descriptor,)):
            if (lines := self._waiting()) or self.clock.now() >= deadline:
                return lines
        return b""

    def close(self) -> None:
        try:
            self._opened.close()
        except self._error:  # unplugged
            return

    def _waiting(self) -> bytes:
        lines = []
        for _ in range(_MOST_FRAMES):
            try:
                message = self._bus.recv(0)
            except (self._error, ValueError) as error:
                raise OSError(str(error)) from None
            if message is None:
                break
            if message.is_extended_id and not (message.is_error_frame or message.is_remote_frame):
                lines.append(slcan.encode(Frame(message.arbitration_id, bytes(message.data))))
        return b"".join(lines)


def _lock(name: str, channel: str) -> socket.socket:
    """SocketCAN lets every program send, so a scan could switch a walking robot's motors off."""
    device = str(Path(channel).resolve()) if "/" in channel else channel
    lock = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    try:
        lock.bind(f"\0olaf-can-{zlib.crc32(device.encode())}")  # gone when its process ends
    except OSError:
        lock.close()
        raise OlafError(f"cannot open {name}: could not exclusively lock it") from None
    return lock


class RobstrideModulePort(Port):
    """The maker's USB-CAN module, a serial port of 921,600 baud on a bus of 1 Mbit/s.

    A frame is `AT`, the identifier shifted left by three with bit 2 set, the data's length, the
    data, and CR LF.
    """

    _FRAME = re.compile(rb"AT(.{4})\x08(.{8})\r\n", re.DOTALL)
    _SIZE = 17  # bytes
    _EXTENDED = 0b100

    def __init__(self, path: str, bit_rate: int, clock: Clock, exclusive: bool) -> None:
        if bit_rate != 1_000_000:
            raise OlafError(f"cannot open {path}: Robstride's module is driven at 1000000 baud")
        super().__init__(path, 921_600, clock, exclusive)
        self.baud, self._tail = bit_rate, b""

    def write(self, data: bytes) -> None:
        frames = (
            b"AT%b%c%b\r\n" % ((identifier << 3 | self._EXTENDED).to_bytes(4), len(body), body)
            for identifier, body in slcan.decode(data)[0]
        )
        super().write(b"".join(frames))

    def read(self, deadline: int) -> bytes:
        while data := super().read(deadline):
            heard = self._tail + data
            found = list(self._FRAME.finditer(heard))
            self._tail = heard[found[-1].end() if found else 0 :][1 - self._SIZE :]
            if found or self.clock.now() >= deadline:
                frames = (Frame(int.from_bytes(each[1]) >> 3, each[2]) for each in found)
                return b"".join(map(slcan.encode, frames))
        return b""

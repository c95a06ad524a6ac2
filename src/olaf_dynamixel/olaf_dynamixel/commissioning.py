"""Giving one servo its id, baud rate and return delay, with the maker's library."""

from contextlib import closing
from typing import Any

from dynamixel_sdk import COMM_SUCCESS, PacketHandler, PortHandler

from olaf_core.errors import OlafError
from olaf_dynamixel import table
from olaf_dynamixel.line import TIMEOUT
from olaf_dynamixel.models import model_name
from olaf_hardware.clock import Clock
from olaf_hardware.port import Port

MAX_RETURN_DELAY = 508  # µs

_ATTEMPTS = 3


class SdkPort(PortHandler):
    """The library's port on top of ours, which is locked, and which waits without spinning."""

    def __init__(self, port: Port) -> None:
        super().__init__(port.path)
        self.baudrate, self._port = port.baud, port
        self._received, self._deadline = b"", 0
        self.heard = False  # any byte since the last request

    def clearPort(self) -> None:
        self._port.read(0)
        self._received, self.heard = b"", False

    def writePort(self, packet: list[int]) -> int:
        self._port.write(bytes(packet))
        return len(packet)

    def readPort(self, length: int) -> bytes:
        if len(self._received) < length:
            self._received += self._port.read(self._deadline)
        data, self._received = self._received[:length], self._received[length:]
        self.heard |= bool(data)
        return data

    def setPacketTimeout(self, packet_length: int) -> None:
        wire = self._port.wire_time(2 * packet_length + 16)  # with the request
        self._deadline = self._port.clock.now() + wire + 3 * TIMEOUT

    def isPacketTimeout(self) -> bool:
        return self._port.clock.now() >= self._deadline


def commission(
    path: str, clock: Clock, id: int, baud: int, return_delay: int, from_id: int | None = None
) -> dict[str, Any]:
    """Store these in a servo as it left the factory, or in `from_id` at any baud rate."""
    _check(id, baud, return_delay, from_id)
    old_id, old_baud = _find(path, clock, from_id)
    if (old_id, old_baud) != (id, baud) and _ping(path, clock, baud, id):
        raise OlafError(f"{path}: another servo has id {id} at {baud} baud; nothing was changed")
    with closing(Port(path, old_baud, clock)) as port:
        _store(port, old_id, table.TORQUE_ENABLE, 0)
        _store(port, old_id, table.RETURN_DELAY, return_delay * 1000 // table.RETURN_DELAY_STEP)
    # Id and baud rate are neighbours, so one write cannot leave it half way. Its reply may come
    # from either id and at either rate, so only a ping can tell.
    for _ in range(_ATTEMPTS):
        with closing(Port(path, old_baud, clock)) as port:
            data = [id, table.BAUDS.index(baud)]
            PacketHandler(2.0).writeTxRx(SdkPort(port), old_id, table.ID, len(data), data)
        if number := _ping(path, clock, baud, id):
            now = {"id": id, "baud": baud, "return_delay_us": return_delay}
            return {"model": model_name(number), **now, "was": {"id": old_id, "baud": old_baud}}
    raise OlafError(f"{path}: the servo does not answer to id {id} at {baud} baud; {_hint(path)}")


def _check(id: int, baud: int, return_delay: int, from_id: int | None) -> None:
    for name, value in (("id", id), ("from-id", from_id or 0)):
        if value not in table.IDS:
            raise OlafError(f"{name} must be from 0 to {table.IDS[-1]}, found {value}")
    if baud not in table.BAUDS:
        raise OlafError(f"baud must be one of {', '.join(map(str, table.BAUDS))}, found {baud}")
    if return_delay not in range(0, MAX_RETURN_DELAY + 1, 2):
        raise OlafError(
            f"return-delay must be an even number of µs up to {MAX_RETURN_DELAY}, "
            f"found {return_delay}"
        )


def _find(path: str, clock: Clock, id: int | None) -> tuple[int, int]:
    """Unasked, no other rate is tried: the id 1 there is likely a servo that is in use."""
    if id is None:
        if _ping(path, clock, table.FACTORY_BAUD, table.FACTORY_ID):
            return table.FACTORY_ID, table.FACTORY_BAUD
        raise OlafError(
            f"{path}: no new servo answers (id {table.FACTORY_ID} at {table.FACTORY_BAUD} baud); "
            "check its power and cable, or give --from-id for one that has been set up before"
        )
    bauds = [baud for baud in table.BAUDS if _ping(path, clock, baud, id)]
    if not bauds:
        raise OlafError(f"{path}: no servo answers to id {id} at any baud rate; {_hint(path)}")
    if len(bauds) > 1:
        rates = " and ".join(map(str, bauds))
        raise OlafError(f"{path}: servos at {rates} baud have id {id}; connect only the one meant")
    return id, bauds[0]


def _hint(path: str) -> str:
    return f"look for it with: olaf scan {path} --protocol dynamixel"


def _ping(path: str, clock: Clock, baud: int, id: int) -> int:
    """Its model number, or 0."""
    try:
        port = Port(path, baud, clock)
    except OlafError:
        if baud > 1_000_000:  # beyond some adapters
            return 0
        raise
    with closing(port):
        line, garbled = SdkPort(port), 0
        for _ in range(_ATTEMPTS):
            number, result, _ = PacketHandler(2.0).ping(line, id)
            if result == COMM_SUCCESS:
                return number
            garbled += line.heard
    if garbled == _ATTEMPTS:
        raise OlafError(
            f"{path}: the answers of id {id} at {baud} baud are garbled. Several servos may have "
            "that id: connect one new servo at a time"
        )
    return 0


def _store(port: Port, id: int, address: int, value: int) -> None:
    library = PacketHandler(2.0)
    for _ in range(_ATTEMPTS):
        result, error = library.write1ByteTxRx(SdkPort(port), id, address, value)
        if result == COMM_SUCCESS and not error & 0x7F:
            return
    why = library.getRxPacketError(error & 0x7F) or library.getTxRxResult(result)
    raise OlafError(f"{port.path}: id {id} did not take a write to address {address}: {why}")

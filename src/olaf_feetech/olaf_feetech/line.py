"""Requests and their replies, on the servos' single wire."""

from collections.abc import Sequence

from olaf_feetech import packet
from olaf_feetech.packet import OVERHEAD, Packet
from olaf_hardware.port import Port

TIMEOUT = 20_000_000  # ns that a reply may be late; an adapter's latency timer may take 16 ms
TURNAROUND = 100_000  # ns allowed before each reply
ATTEMPTS = 3
# A servo that has heard half a frame takes what follows for the rest of it. Zeros use that up.
PADDING = bytes(packet.LONGEST)

_STORING = 30_000_000  # ns that a write to EEPROM is given


class Line:
    """No read asks for two bytes: an adapter's echo of that request would pass for its reply."""

    def __init__(self, port: Port) -> None:
        self.port = port
        self.delay = TIMEOUT  # ns by which the quickest reply to a `read` was late
        self.garbled = False  # bytes have come to a `read` that were no reply

    def send(self, frames: bytes) -> None:
        """Frames that get no reply. Returns when they are out."""
        self.port.write(frames)
        self.port.clock.wait(self.port.clock.now() + self.port.wire_time(len(frames)))

    def ask(self, request: bytes, size: int, ids: Sequence[int], timeout: int) -> dict[int, Packet]:
        """The replies of servos that answer in this order, each with `size` bytes."""
        port, clock = self.port, self.port.clock
        port.read(0)  # replies have no sequence number, so a late one would pass for the next
        port.write(request)
        due = clock.now() + port.wire_time(len(request) + (size + OVERHEAD) * len(ids))
        deadline = due + TURNAROUND * len(ids) + timeout
        if len(ids) > 1:  # waking for each reply would cost more than all the decoding
            clock.wait(due)
        found: dict[int, Packet] = {}
        tail = b""
        while ids[-1] not in found and (data := port.read(deadline)):
            heard, tail = packet.replies(tail + data, size)
            found |= {reply.id: reply for reply in heard if reply.id in ids}
            if clock.now() > deadline + timeout:  # endless noise must not hold the loop
                break
        self.garbled = not found and bool(tail) and not request.endswith(tail)
        return found

    def read(self, id: int, address: int, size: int, attempts: int = ATTEMPTS) -> Packet | None:
        """Read registers. Like `write`, it retries, and is too slow for the control loop."""
        port, request = self.port, packet.read(id, address, size)
        for attempt in range(attempts):
            if attempt:
                self.send(PADDING)
            due = port.clock.now() + port.wire_time(len(request) + size + OVERHEAD)
            if reply := self.ask(request, size, (id,), TIMEOUT).get(id):
                self.delay = min(self.delay, max(port.clock.now() - due, 0))
                return reply
        return None

    def write(self, id: int, address: int, data: bytes) -> bool:
        """Whether it reads back. A servo can be set to acknowledge no write, so none is asked."""
        for _ in range(ATTEMPTS):
            self.send(packet.sync_write(address, {id: data}))
            reply = self.read(id, address, max(len(data), 3))
            if reply and reply.parameters.startswith(data):
                return True
        return False

    def store(self, id: int, address: int, data: bytes) -> None:
        """A write to an unlocked servo, which cannot be read back at the same place."""
        self.send(packet.sync_write(address, {id: data}))
        self.port.clock.wait(self.port.clock.now() + _STORING)

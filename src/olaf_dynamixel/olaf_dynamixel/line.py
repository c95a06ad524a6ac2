"""Requests and their replies, on one half-duplex line."""

from collections.abc import Collection, Sequence

from olaf_dynamixel import packet
from olaf_dynamixel.packet import ALERT, STATUS, STATUS_OVERHEAD, Decoder
from olaf_hardware.port import Port

TIMEOUT = 20_000_000  # ns that a reply may be late; an adapter's latency timer may take 16 ms
_TURNAROUND = 30_000  # ns between two replies, with no return delay
_ABSENT_TIMEOUT = 2_000_000  # ns to wait on for a servo that missed its last turn
_SETUP_TIMEOUTS = (TIMEOUT, 3 * TIMEOUT, 3 * TIMEOUT)  # of each attempt; EEPROM is slow


class Line:
    def __init__(self, port: Port) -> None:
        self.port = port
        self.late: set[int] = set()  # ids whose replies came after we gave up on them
        self.return_delay = 0  # ns for which a servo may wait before each reply
        self._decoder = Decoder()

    def ask(
        self,
        request: bytes,
        size: int,
        ids: Sequence[int],
        expected: Collection[int] = (),
        timeout: int = TIMEOUT,
    ) -> dict[int, bytes]:
        """By id, the error byte and `size` bytes of data. Servos answer in the order of `ids`.

        If only some are `expected`, the others get a moment after those, and no full timeout.
        """
        port, clock = self.port, self.port.clock
        if leftovers := port.read(0):
            self.late.update(reply.id for reply in self._decoder.feed(leftovers))
        port.write(request)
        each = port.wire_time(size + STATUS_OVERHEAD) + self.return_delay
        sent = clock.now() + port.wire_time(len(request))
        deadline = sent + each * len(ids) + timeout
        if len(ids) > 1:  # waking for each reply would cost more than all the decoding
            clock.wait(sent + (each + _TURNAROUND) * len(expected))
        replies: dict[int, bytes] = {}
        # The last in line ends the wait: whoever is missing by then was garbled.
        while ids[-1] not in replies and (data := port.read(deadline)):
            for id, instruction, parameters in self._decoder.feed(data):
                good = instruction == STATUS and len(parameters) == size + 1
                if good and id in ids and not parameters[0] & ~ALERT:
                    replies[id] = parameters
                    if expected and (id not in expected or replies.keys() >= set(expected)):
                        deadline = min(deadline + each, clock.now() + each + _ABSENT_TIMEOUT)
            if clock.now() > deadline + timeout:  # endless noise must not hold the loop
                break
        return replies

    def read(self, id: int, address: int, size: int) -> bytes | None:
        """Read registers. Like `write`, it retries, and is too slow for the control loop."""
        return self.retry(id, packet.read(id, address, size), size)

    def write(self, id: int, address: int, data: bytes) -> bool:
        return self.retry(id, packet.write(id, address, data)) is not None

    def retry(self, id: int, request: bytes, size: int = 0) -> bytes | None:
        """The data of the reply to a request, which is sent up to three times."""
        for timeout in _SETUP_TIMEOUTS:
            if replies := self.ask(request, size, (id,), timeout=timeout):
                return replies[id][1:]
        return None

"""Requests and their replies on a CAN bus."""

from collections import Counter
from collections.abc import Sequence

from olaf_hardware.can import slcan
from olaf_hardware.can.slcan import Frame
from olaf_hardware.port import Port
from olaf_robstride.frames import Kind, faults_in, kind_of, sender_of

TIMEOUT = 20_000_000  # ns that a reply may be late; an adapter's latency timer may take 16 ms
BURST = 8  # frames sent at once; SocketCAN's queue holds ten unless it is told otherwise

_REPLIES = (Kind.IDENTIFY, Kind.STATE, Kind.READ)


class Line:
    def __init__(self, port: Port) -> None:
        self.port = port
        self.delay = TIMEOUT  # ns by which the quickest answer was late
        self.faults: dict[int, str] = {}  # by id, what its last fault report said
        self._round_trip = 2 * slcan.frame_time(port.baud)
        self._unfinished = b""

    def ask(self, requests: Sequence[Frame], timeout: int = TIMEOUT) -> list[Frame]:
        """Send the requests, and return the replies once there is one for each, or at the timeout.

        The timeout, in ns, counts from when the last reply could have come.
        """
        port, clock = self.port, self.port.clock
        self._hear(port.read(0))  # with no sequence numbers, a late reply would pass for the next
        due = clock.now()
        for at in range(0, len(requests), BURST):
            burst = requests[at : at + BURST]
            port.write(b"".join(map(slcan.encode, burst)))
            due = clock.now() + len(burst) * self._round_trip
            clock.wait(due)  # waking for each reply would cost more than all the decoding
        replies: list[Frame] = []
        awaited = Counter(request.identifier & 0xFF for request in requests)  # by id
        while awaited and (data := port.read(due + timeout)):
            replies += (heard := self._hear(data))
            awaited -= Counter(map(sender_of, heard))
            if clock.now() > due + 2 * timeout:  # other devices' frames must not hold the loop
                break
        if not awaited:
            self.delay = min(self.delay, clock.now() - due)
        return replies

    def _hear(self, data: bytes) -> list[Frame]:
        frames, self._unfinished = slcan.decode(self._unfinished + data)
        replies = []
        for frame in frames:
            if len(frame.data) != 8:
                continue
            if kind_of(frame) in _REPLIES:
                replies.append(frame)
            elif causes := faults_in(frame):
                self.faults[sender_of(frame)] = causes
        return replies

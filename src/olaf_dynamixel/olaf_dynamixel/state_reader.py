"""Reading every servo's state, whichever of them are missing.

In a sync read each servo waits for the reply of the one before it, so one that is missing
silences all that follow. Whoever misses its turn therefore goes to the back of the queue.
"""

from collections.abc import Iterable
from functools import lru_cache

from olaf_dynamixel.line import Line
from olaf_dynamixel.packet import sync_read
from olaf_dynamixel.table import PRESENT, STATE

_RETRY_TIMEOUT = 8_000_000  # ns; short, and given once, so that a dead bus holds nobody up


class StateReader:
    def __init__(self, line: Line, present: Iterable[int], absent: Iterable[int] = ()) -> None:
        self._line = line
        self.present, self._absent = list(present), list(absent)

    def read(self, before: bytes) -> dict[int, bytes]:
        """Send some packets that get no reply; then, by id, the error byte and the state."""
        line, queue = self._line, self.present + self._absent
        expected = [id for id in queue if id in self.present or id in line.late]
        queue = expected + [id for id in queue if id not in expected]
        line.late.clear()
        replies = line.ask(before + _request(bytes(queue)), STATE.size, queue, expected)
        if len(replies) < len(queue):
            missing = [id for id in queue if id not in replies]
            cut_off = [id for id in missing[1:] if id in expected]
            if cut_off:
                request = _request(bytes(cut_off))
                replies |= line.ask(request, STATE.size, cut_off, cut_off, _RETRY_TIMEOUT)
            blockers = missing[:1] + [id for id in cut_off[:1] if id not in replies]
            queue = [id for id in queue if id not in blockers] + blockers
        self.present = [id for id in queue if id in replies]
        self._absent = [id for id in queue if id not in replies]
        return replies


@lru_cache(maxsize=16)
def _request(ids: bytes) -> bytes:
    return sync_read(ids, PRESENT, STATE.size)

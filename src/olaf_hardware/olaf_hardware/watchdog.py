"""How long a bus follows its last targets when no new ones come."""

from olaf_core.deadlines import DAMP_WITHIN, SECOND

TIMEOUT = DAMP_WITHIN - SECOND // 100  # ns; it leaves a bus 10 ms to get damping on the wire


class Watchdog:
    """It runs in the bus's own loop, and so needs no other process. Times are ns."""

    def __init__(self) -> None:
        self._deadline = 0

    def feed(self, since: int, now: int) -> None:
        """A timestamp in the future does not extend the deadline, nor an old one shorten it."""
        self._deadline = max(self._deadline, min(since, now) + TIMEOUT)

    def expired(self, now: int) -> bool:
        return now >= self._deadline

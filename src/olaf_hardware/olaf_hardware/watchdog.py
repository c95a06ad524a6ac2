"""How long targets may be followed with no word from their sender."""

from olaf_hardware.clock import SECOND

PATIENCE = SECOND * 9 // 100  # ns; it leaves a bus 10 ms to have damping on the wire by 0.1 s


class Watchdog:
    """It runs in the bus's own loop, and so needs no other process."""

    def __init__(self) -> None:
        self._deadline = 0

    def feed(self, since: int, now: int) -> None:
        """Word from the future buys no extra time, and old word takes none away."""
        self._deadline = max(self._deadline, min(since, now) + PATIENCE)

    def expired(self, now: int) -> bool:
        return now >= self._deadline

"""When the simulator may take its next tick."""

from collections.abc import Iterable

from olaf_core import TICK

# How long a silent node is waited for, in seconds of steady time. Real time waits too, briefly,
# so that a busy computer slows the simulation and does not trip the robot.
LOCKSTEP_TIMEOUT = 10.0
REAL_TIME_TIMEOUT = 0.5

MAX_BACKLOG = 0.25  # s of lost time that is made up; more would look like a jump


class Pacer:
    """Waits for each node's answer to a tick and, in real time, for the clock as well."""

    def __init__(self, nodes: Iterable[str], lockstep: bool) -> None:
        self.lockstep = lockstep
        self.timeout = LOCKSTEP_TIMEOUT if lockstep else REAL_TIME_TIMEOUT
        self.ticks = 0
        self.late = 0  # ticks whose answers took longer than a tick
        self.elapsed = 0.0  # s of steady time spent on `ticks`
        self._nodes = frozenset(nodes)
        self.restart()

    @property
    def real_time_factor(self) -> float:
        return self.ticks * TICK / self.elapsed if self.elapsed else 0.0

    def restart(self) -> None:
        """Expect every node again."""
        self.missing = set(self._nodes)
        self._abandoned: set[str] = set()

    def start_clock(self, now: float) -> None:
        self._sent = self._answered = now
        self._due = now + TICK

    def heard(self, node: str, current: bool, now: float) -> None:
        """A node has answered this tick (`current`) or, being slow, an earlier one."""
        self._abandoned.discard(node)
        if current and node in self.missing:
            self.missing.remove(node)
            self._answered = now

    def wait(self, now: float) -> float:
        """Seconds until the next tick; zero if it is due."""
        if self.missing:
            return max(self._sent + self.timeout - now, 0.0)
        return 0.0 if self.lockstep else max(self._due - now, 0.0)

    def advance(self, now: float) -> list[str]:
        """Count a tick as sent. Returns the nodes that were given up on."""
        given_up = sorted(self.missing)
        self.ticks += 1
        self.late += bool(given_up) or self._answered - self._sent > TICK
        self.elapsed += now - self._sent
        self._abandoned |= self.missing
        self.missing = set(self._nodes - self._abandoned)
        self._sent = now
        self._due = max(self._due, now - MAX_BACKLOG) + TICK
        return given_up

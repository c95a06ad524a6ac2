"""What the page shows of `diagnostics`."""

import math
from collections.abc import Mapping, Sequence

from olaf_console.heat import STALE_AFTER, Temperatures
from olaf_thermal.health import Level

SHOWN_FOR = 8.0  # s, after a node last made a complaint
MOST_NOTICES = 5


class Reports:
    """Times are steady, in seconds."""

    def __init__(self, actuators: Sequence[str]) -> None:
        self.heat = Temperatures(actuators)
        self.objections = ""  # to arming, while he is off
        self.can_rise = False  # nothing but a fault's latch speaks against it
        self._supervised = math.inf  # when the supervisor last reported
        self._notices: dict[str, tuple[str, float]] = {}  # by subject, oldest first

    def take(
        self, name: str, level: int, message: str, values: Mapping[str, str], now: float
    ) -> None:
        """One entry of `diagnostics`."""
        node, _, part = name.partition(": ")
        worrying = level in (Level.WARN, Level.ERROR)
        if name == "supervisor: node":
            arming, self._supervised = values.get("arming", "ready"), now
            self.objections = "" if arming == "ready" else arming
            self.can_rise = values.get("rising") == "ready"
        if node == "thermal_monitor" and part != "node":
            self.heat.read(part, values, now)
        elif name == "policy: governor":
            self.heat.hear_governor(worrying, now)
        elif worrying:
            source = name.removesuffix(": node")
            # A node's entry speaks of one subject after another, each ahead of a colon.
            subject = source + (message.partition(":")[0] if part == "node" else "")
            self._notices[subject] = (f"{source}: {message}", now)
            if len(self._notices) > MOST_NOTICES:
                del self._notices[min(self._notices, key=lambda key: self._notices[key][1])]

    def supervisor_is_silent(self, now: float) -> bool:
        """A process that hangs or is killed leaves its last status behind."""
        return now - self._supervised > STALE_AFTER

    def notices(self, now: float) -> list[str]:
        """The newest subject first."""
        self._notices = {k: n for k, n in self._notices.items() if now - n[1] < SHOWN_FOR}
        return [words for words, _ in reversed(self._notices.values())]

"""From when each tick's messages were sent and came, to latencies and missed ticks."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from olaf_core import TICK

STATES, TARGETS = "body/states", "body/targets"
NEEDED = (TARGETS, "show/targets", "permit")  # by the drivers, in every tick


class Timings:
    """Times are in ns of the system's clock, and a tick is known by its stamp."""

    def __init__(self) -> None:
        self._sent: dict[int, int] = {}
        self._came: dict[str, dict[int, int]] = defaultdict(dict)

    def add(self, topic: str, stamp: int, sent: int, came: int) -> None:
        if topic == STATES:
            self._sent.setdefault(stamp, sent)
        else:
            self._came[topic].setdefault(stamp, came)

    def ticks(self, after: int, until: int) -> list[int]:
        return [stamp for stamp in self._sent if after < stamp <= until]

    def latencies(self, topic: str, ticks: Sequence[int]) -> list[float]:
        """ms from each state to its answer; infinite if none came."""
        came = self._came[topic]
        return [(came.get(stamp, np.inf) - self._sent[stamp]) / 1e6 for stamp in ticks]

    def missed(self, ticks: Sequence[int]) -> int:
        """The ticks that lacked one of `NEEDED` when the next was due."""
        slowest = np.max([self.latencies(topic, ticks) for topic in NEEDED], axis=0)
        return int((slowest > TICK * 1e3).sum())

    def percentile(self, topic: str, ticks: Sequence[int], share: float) -> float | None:
        """ms, or None if it falls on no tick that had an answer."""
        if not ticks:
            return None
        value = np.percentile(self.latencies(topic, ticks), share, method="inverted_cdf")
        return round(float(value), 3) if np.isfinite(value) else None

"""The rate that a bus really reaches."""

from olaf_core.deadlines import LATE_AFTER, SECOND
from olaf_hardware.bus_messages import BusSpec
from olaf_hardware.port import latency_timer, latency_timer_path

WINDOW = SECOND // 4  # ns
SLOW = 0.8  # of the rate that is asked for


class RateMeter:
    """Counts cycles over windows. One pause in a window is left out: it is no slow bus."""

    def __init__(self, spec: BusSpec) -> None:
        self.rate = 0.0  # Hz, over the last whole window
        self.cycles = 0
        self._spec = spec
        self._latency = latency_timer(spec.port) or 0  # ms
        self.restart(0)

    def restart(self, now: int) -> None:
        self._start, self._cycles_then = now, self.cycles
        self._last, self._longest = now, 0  # ns: the last cycle's end, and the longest cycle

    def count(self, now: int) -> None:
        self.cycles += 1
        self._last, self._longest = now, max(self._longest, now - self._last)
        cycles, span = self.cycles - self._cycles_then, now - self._start
        if self._longest > LATE_AFTER:
            cycles, span = cycles - 1, span - self._longest
        if span >= WINDOW:
            self.rate = cycles * SECOND / span
            self.restart(now)

    @property
    def unready(self) -> str:
        spec = self._spec
        if not self.rate:
            return f"the rate of {spec.port} is still being measured"
        if self.rate < spec.min_rate:
            return self._slow(f"below its min_rate of {spec.min_rate:g} Hz")
        return ""

    @property
    def warning(self) -> str:
        spec = self._spec
        if self._latency > 1:
            return (
                f"the adapter of {spec.port} holds replies back for {self._latency} ms; "
                f"write 0 to {latency_timer_path(spec.port)}"
            )
        return self._slow(f"not {spec.rate:g} Hz") if 0 < self.rate < SLOW * spec.rate else ""

    def _slow(self, measure: str) -> str:
        return (
            f"{self._spec.port} runs at {self.rate:.0f} Hz, {measure}; "
            "check that its adapter's latency_timer is 0, and the computer's load, "
            "or lower the bus's rate in the wiring file"
        )

"""The rate that a bus really reaches."""

from olaf_hardware.bus_messages import BusSpec
from olaf_hardware.clock import SECOND
from olaf_hardware.port import latency_timer, latency_timer_path

WINDOW = SECOND // 4  # ns
SLOW = 0.8  # of the rate that is asked for


class RateMeter:
    def __init__(self, spec: BusSpec) -> None:
        self.rate = 0.0  # Hz, over the last whole window
        self.cycles = 0
        self._spec = spec
        self._latency = latency_timer(spec.port) or 0  # ms
        self.restart(0)

    def restart(self, now: int) -> None:
        self._start, self._cycles_then = now, self.cycles

    def count(self, now: int) -> None:
        self.cycles += 1
        if now - self._start >= WINDOW:
            self.rate = (self.cycles - self._cycles_then) * SECOND / (now - self._start)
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
                f"write 1 to {latency_timer_path(spec.port)}"
            )
        return self._slow(f"not {spec.rate:g} Hz") if 0 < self.rate < SLOW * spec.rate else ""

    def _slow(self, measure: str) -> str:
        return (
            f"{self._spec.port} runs at {self.rate:.0f} Hz, {measure}; "
            "check that its adapter's latency_timer is 1 ms, and the computer's load, "
            "or lower the bus's rate in the wiring file"
        )

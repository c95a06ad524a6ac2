"""What the monitor says of one actuator, and the words in which it says so."""

import math
from dataclasses import dataclass
from enum import IntEnum

from olaf_core.schema import Thermal
from olaf_thermal.sensor_check import Sensor

WARNING_TIME = 30.0  # s before the limit


class Level(IntEnum):
    """The levels of `diagnostic_msgs/DiagnosticStatus`."""

    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


@dataclass(frozen=True)
class Health:
    limits: Thermal
    temperature: float  # °C, estimated
    reading: float  # °C
    time_to_limit: float  # s, to `hold_below` at the recent load; infinite if never
    sensor: Sensor

    @property
    def level(self) -> Level:
        if self._hottest >= self.limits.rest_at:
            return Level.ERROR
        worrying = self.time_to_limit < WARNING_TIME or self.sensor != Sensor.OK
        return Level.WARN if worrying else Level.OK

    @property
    def message(self) -> str:
        limits, findings = self.limits, []
        if self._hottest >= limits.rest_at:
            findings.append(f"past {limits.rest_at:g} °C: must rest")
        elif self.time_to_limit == 0:
            findings.append(f"past {limits.hold_below:g} °C")
        elif self.time_to_limit < WARNING_TIME:
            findings.append(f"{limits.hold_below:g} °C in {math.ceil(self.time_to_limit)} s")
        if self.sensor == Sensor.STUCK:
            findings.append(f"sensor stuck at {self.reading:g} °C")
        elif self.sensor != Sensor.OK:
            findings.append(f"sensor disagrees with the model: {self.sensor}, {self.reading:g} °C")
        return "; ".join(findings) or "ok"

    @property
    def values(self) -> dict[str, str]:
        return {
            "temperature": f"{self.temperature:.2f}",
            "reading": f"{self.reading:g}",
            "time_to_limit": f"{self.time_to_limit:.0f}",
            "sensor": self.sensor.value,
            "hold_below": f"{self.limits.hold_below:g}",
            "rest_at": f"{self.limits.rest_at:g}",
            "cut_off": f"{self.limits.cut_off:g}",
        }

    @property
    def _hottest(self) -> float:
        return max(self.temperature, self.reading)

"""What the dashboard knows, and how old each part of it is. Times are steady, in seconds."""

import math
from collections import deque
from dataclasses import dataclass, field
from enum import IntEnum

STALE_AFTER = 3.0  # s: three reports missed
HISTORY = 600  # s, and reports kept

_MONITOR = "thermal_monitor: "
_GOVERNOR = "policy: governor"
_SUPERVISOR = "supervisor: node"


class Level(IntEnum):
    """The levels of `diagnostic_msgs/DiagnosticStatus`."""

    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


@dataclass(frozen=True)
class DiagnosticEntry:
    """One entry of `diagnostics`."""

    time: float
    name: str
    level: Level
    message: str
    values: dict[str, str] = field(default_factory=dict)

    def level_at(self, now: float) -> Level:
        return Level.STALE if now - self.time > STALE_AFTER else self.level


@dataclass(frozen=True)
class HeatFigures:
    """An actuator's figures, in °C and s."""

    temperature: float
    hold_below: float
    rest_at: float
    cut_off: float
    time_to_limit: float


@dataclass
class ActuatorRow:
    report: DiagnosticEntry
    heat: HeatFigures | None = None  # the last that was known
    history: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=HISTORY))

    @property
    def temperature(self) -> float:
        return self.heat.temperature if self.heat else -math.inf


class Board:
    def __init__(self) -> None:
        self.actuators: dict[str, ActuatorRow] = {}
        self.governor: DiagnosticEntry | None = None
        self.easing: deque[list[float]] = deque(maxlen=HISTORY)  # starts and ends of its activity
        self.mode = self.reason = ""
        self.alarm = False  # he must rest, but cannot sit
        self._supervisor_heard = -math.inf

    def mode_is_stale(self, now: float) -> bool:
        """The status is latched, so only the supervisor's reports show that it still holds."""
        return now - self._supervisor_heard > STALE_AFTER

    def take_status(self, time: float, mode: str, reason: str, alarm: bool = False) -> None:
        self.alarm = alarm
        self.mode, self.reason, self._supervisor_heard = mode, reason, time

    def take_report(self, report: DiagnosticEntry) -> None:
        if report.name == _SUPERVISOR:
            self._supervisor_heard = report.time
        elif report.name == _GOVERNOR:
            self._take_governor(report)
        elif report.name.startswith(_MONITOR):
            self._take_actuator(report.name.removeprefix(_MONITOR), report)

    def _take_governor(self, report: DiagnosticEntry) -> None:
        if report.level == Level.WARN:
            if self.governor and self.governor.level_at(report.time) == Level.WARN:
                self.easing[-1][1] = report.time
            else:
                self.easing.append([report.time, report.time])
        self.governor = report

    def _take_actuator(self, name: str, report: DiagnosticEntry) -> None:
        heat = _heat(report.values)
        if heat is None and report.level != Level.STALE and name not in self.actuators:
            return  # the monitor's entry about itself
        actuator = self.actuators.setdefault(name, ActuatorRow(report))
        if heat is None:
            actuator.report = DiagnosticEntry(report.time, report.name, Level.STALE, report.message)
            return
        if actuator.report.level_at(report.time) == Level.STALE:
            actuator.history.append((report.time, math.nan))  # no line across the silence
        actuator.report, actuator.heat = report, heat
        actuator.history.append((report.time, heat.temperature))


def _heat(values: dict[str, str]) -> HeatFigures | None:
    try:
        degrees = [
            float(values[key]) for key in ("temperature", "hold_below", "rest_at", "cut_off")
        ]
        seconds = float(values["time_to_limit"])
    except (KeyError, ValueError):
        return None
    if not (all(map(math.isfinite, degrees)) and seconds >= 0):
        return None
    temperature, hold_below, rest_at, cut_off = degrees
    return HeatFigures(temperature, hold_below, rest_at, cut_off, seconds)

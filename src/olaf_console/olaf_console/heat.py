"""The actuators' temperatures, and what the heat costs him, in plain words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from olaf_thermal.governor import COOL
from olaf_thermal.health import WARNING_TIME
from olaf_thermal.sensor_check import Sensor

STALE_AFTER = 3.0  # s: three reports missed
ROOM = 20.0  # °C, where a bar starts
# The least margin to the limit, in °C, for each word and its colour.
BANDS = (
    (2 * COOL, "cool", "good"),
    (COOL / 2, "warm", "busy"),
    (0.0, "hot", "danger"),
    (-math.inf, "too hot", "danger"),
)
POSE_MEMORY = 1.0  # s, longer than a stride
LEAST_POSE = 0.1  # rad; the share of a smaller angle says nothing
GIVEN_UP = 0.85  # of a pose; a cool neck follows more closely than this


@dataclass(frozen=True)
class MotorHeat:
    temperature: float  # °C
    limit: float  # °C, to hold below
    time_to_limit: float  # s
    doubted: bool  # the sensor is stuck, or disagrees with the model
    time: float  # s, when it was heard

    @property
    def margin(self) -> float:
        return self.limit - self.temperature


class Temperatures:
    """Times are steady, in seconds."""

    def __init__(self, actuators: Sequence[str]) -> None:
        self._readings: dict[str, MotorHeat | None] = dict.fromkeys(actuators)
        self._poses: dict[str, tuple[float, float]] = {}  # rad, asked and held, averaged
        self._governed = -math.inf  # when the governor last said that it eases the command

    def read(self, actuator: str, values: Mapping[str, str], now: float) -> None:
        """The values of the thermal monitor's entry in `diagnostics`."""
        if actuator not in self._readings:
            return
        self._readings[actuator] = None
        try:
            temperature, limit = float(values["temperature"]), float(values["hold_below"])
            left = float(values.get("time_to_limit", "inf"))
        except (KeyError, ValueError):
            return
        if math.isfinite(temperature + limit):
            doubted = values.get("sensor", Sensor.OK.value) != Sensor.OK.value
            self._readings[actuator] = MotorHeat(temperature, limit, left, doubted, now)

    def hear_governor(self, acting: bool, now: float) -> None:
        self._governed = now if acting else -math.inf

    def compare(self, joint: str, asked: float, held: float, elapsed: float) -> None:
        """A policy gives way to heat by itself, so only the joint's angle tells what is lost."""
        share = -math.expm1(-elapsed / POSE_MEMORY)
        was_asked, was_held = self._poses.get(joint, (asked, held))
        pose = was_asked + share * (asked - was_asked), was_held + share * (held - was_held)
        if math.isfinite(sum(pose)):
            self._poses[joint] = pose

    def report(self, now: float) -> dict[str, Any]:
        """A sentence on the actuator nearest its limit, and a row for each, in that order."""
        fresh = {
            name: reading
            for name, reading in self._readings.items()
            if reading and now - reading.time < STALE_AFTER
        }
        names = sorted(fresh, key=lambda name: fresh[name].margin)
        rows = [_row(name, fresh[name]) for name in names]
        rows += [_row(name, None) for name in self._readings if name not in fresh]
        if not fresh:
            return {"summary": "No temperatures are coming.", "urgent": False, "rows": rows}
        worst, governed = fresh[names[0]], now - self._governed < STALE_AFTER
        urgent = governed or rows[0]["tone"] == "danger"
        if worst.margin > BANDS[0][0] and not urgent:
            summary = [
                "All motors are cool." if len(fresh) == len(rows) else "No motor reads warm."
            ]
        else:
            summary = [f"The {rows[0]['name']} motor is {rows[0]['word']}."]
        soonest = min(names, key=lambda name: fresh[name].time_to_limit)
        if 0 < (left := fresh[soonest].time_to_limit) < WARNING_TIME:
            whose = "it" if soonest == names[0] else f"the {_spoken(soonest)} motor"
            summary.append(f"At this load {whose} reaches its limit in {left:.0f} s.")
        losses = [self._loss(name) for name in names if fresh[name].margin < COOL]
        if loss := next(filter(None, losses), ""):
            summary.append(loss)
        elif governed:
            summary.append("He does less than you ask, to let it cool.")
        if doubted := [_spoken(name) for name in names if fresh[name].doubted]:
            summary.append(f"Check the temperature sensor of: {', '.join(doubted)}.")
        return {"summary": " ".join(summary), "urgent": urgent or len(summary) > 1, "rows": rows}

    def _loss(self, joint: str) -> str:
        asked, held = self._poses.get(joint, (0.0, 0.0))
        if abs(asked) < LEAST_POSE or held / asked > GIVEN_UP:
            return ""
        share = 5 * round(20 * max(held / asked, 0))
        return f"To spare it, he holds only {share} % of the {_spoken(joint)} that you ask."


def _spoken(joint: str) -> str:
    return joint.replace("_", " ")


def _row(joint: str, reading: MotorHeat | None) -> dict[str, Any]:
    name = _spoken(joint)
    if reading is None:
        return {"name": name, "word": "no reading", "tone": "idle", "share": 0, "figure": ""}
    word, tone = next(band[1:] for band in BANDS if reading.margin > band[0])
    share = (reading.temperature - ROOM) / max(reading.limit - ROOM, 1.0)
    figure = f"{reading.temperature:.0f} of {reading.limit:g} °C"
    share = round(min(max(share, 0.0), 1.0), 2)
    return {"name": name, "word": word, "tone": tone, "share": share, "figure": figure}

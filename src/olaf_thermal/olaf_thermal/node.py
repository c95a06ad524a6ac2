"""The thermal monitor node: `temperatures/<actuator>`, and each actuator in `diagnostics`."""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.publisher import Publisher
from sensor_msgs.msg import Temperature

from olaf_core.character import JointGroup
from olaf_msgs.msg import ActuatorStates
from olaf_ros import qos
from olaf_ros.inputs import Input
from olaf_ros.lifecycle import OlafNode
from olaf_ros.packed import pack
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, stamp_of
from olaf_thermal.health import Level
from olaf_thermal.monitor import MAX_GAP
from olaf_thermal.thermometer import Thermometer

REPORT_PERIOD = 1.0  # s of steady time, as REP 107 asks
READ_PERIOD = 0.1  # s; states are read in batches, which costs a third of waking for each
BACKLOG = 200  # states that can wait, as many do when a simulation outruns the clock


@dataclass
class WatchedDriver:
    """One driver's actuators."""

    topic: str
    joints: JointGroup
    publishers: list[Publisher]
    states: Input
    thermometer: Thermometer
    heard: float = -math.inf  # s, steady time


def temperature_topics(joints: Sequence[str]) -> dict[str, str]:
    """By joint. CAD gives names such as `Revolute 3`, which no topic may have."""
    words = {joint: joint for joint in joints if re.fullmatch(r"[A-Za-z_]\w*", joint, re.ASCII)}
    for joint in (joint for joint in joints if joint not in words):
        stem = re.sub(r"[^A-Za-z0-9]+", "_", joint).strip("_")
        word = stem = stem if stem[:1].isalpha() else f"joint_{stem}".rstrip("_")
        number = 1
        while word in words.values():
            number += 1
            word = f"{stem}_{number}"
        words[joint] = word
    return {joint: f"temperatures/{words[joint]}" for joint in joints}


class MonitorNode(OlafNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("thermal_monitor", **options)

    def configure(self) -> None:
        groups = {"body/states": self.character.body, "show/states": self.character.show}
        topics = temperature_topics(self.character.joints.names)
        self._watches = [
            WatchedDriver(
                topic,
                joints,
                [self.publisher(Temperature, topics[name]) for name in joints.names],
                self.polled(ActuatorStates, topic, BACKLOG, qos.SENSOR),
                Thermometer(joints),
            )
            for topic, joints in groups.items()
            if len(joints)
        ]
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        timer = self.create_timer(READ_PERIOD, self._read, clock=steady)
        self._configured.callback(self.destroy_timer, timer)
        self._reports = self.publisher(DiagnosticArray, "diagnostics")

    def activate(self) -> None:
        self._due = time.monotonic() + REPORT_PERIOD

    def poll(self, now: float) -> float:
        if now >= self._due:
            self._due = now + REPORT_PERIOD
            statuses = [status for watch in self._watches for status in self._statuses(watch, now)]
            report = DiagnosticArray(status=statuses)
            report.header.stamp = self.get_clock().now().to_msg()
            self._reports.publish(report)
        return self._due - now

    def _read(self) -> None:
        for watch in self._watches:
            for data, _ in watch.states.take():
                if self.active:
                    self._on_states(watch, watch.states.read(data))

    def _on_states(self, watch: WatchedDriver, states: ActuatorStates) -> None:
        stamp, thermometer = stamp_of(states.header), watch.thermometer
        fresh = thermometer.read(states, stamp / SECOND)
        if thermometer.unusable:
            self.complain(
                watch.topic, f"dropped a wrong value of {', '.join(thermometer.unusable)}"
            )
        watch.heard = time.monotonic()
        if fresh and (monitor := thermometer.monitor):
            estimates = (monitor.temperature.tolist(), monitor.variance.tolist())
            rows = zip(watch.publishers, *estimates, strict=True)
            for publisher, value, variance in compress(rows, monitor.known):
                publisher.publish(pack(Temperature, stamp, temperature=value, variance=variance))

    def _statuses(self, watch: WatchedDriver, now: float) -> list[DiagnosticStatus]:
        if (monitor := watch.thermometer.monitor) is None or now - watch.heard > MAX_GAP:
            silence = f"no usable state on {watch.topic}"
            return [self._status(name, Level.STALE, silence, {}) for name in watch.joints.names]
        rows = zip(watch.joints.names, monitor.health(), monitor.known, strict=True)
        return [
            self._status(name, health.level, health.message, health.values)
            if known
            else self._status(name, Level.STALE, f"missing from {watch.topic}", {})
            for name, health, known in rows
        ]

    def _status(
        self, joint: str, level: Level, message: str, values: dict[str, str]
    ) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=bytes([level]),
            name=f"{self.get_name()}: {joint}",
            message=message,
            hardware_id=f"{self.character.name}/{joint}",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )


def main() -> None:
    run(MonitorNode)

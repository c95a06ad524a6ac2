import math
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.validate_full_topic_name import validate_full_topic_name
from sensor_msgs.msg import Temperature

from olaf_msgs.msg import ActuatorStates
from olaf_ros.stamps import SECOND, header_at
from olaf_thermal.node import MonitorNode, temperature_topics


class Driver:
    """Plays the body's driver to a monitor in this process."""

    def __init__(self, probe):
        self.probe, self.node = probe, probe.host(MonitorNode)
        self.node.trigger_configure()
        self.node.trigger_activate()
        self.names = self.node.character.body.names
        self.reports = probe.listen(DiagnosticArray, "diagnostics")
        self.last = probe.listen(Temperature, f"temperatures/{self.names[-1]}")
        self.states = probe.publisher(ActuatorStates, "body/states")
        self.stamp = self.missing = 0

    def send(self, last, epoch=0):
        """Repeat a state, with its joints backwards, until it is answered."""
        self.last.clear()
        self.probe.until(lambda: self.publish(last, epoch) or self.last)
        return self.last[-1]

    def publish(self, last, epoch=0):
        self.stamp += SECOND // 50
        names = self.names[self.missing :]
        zeros = [0.0] * len(names)
        message = ActuatorStates(header=header_at(self.stamp), epoch=epoch, name=names[::-1])
        message.velocity, message.effort = zeros, zeros
        message.temperature = [last] + [40.0] * (len(names) - 1)
        self.states.publish(message)

    def report(self, now):
        self.node._due = now
        self.reports.clear()
        self.node.poll(now)
        full = self.probe.until(lambda: [r for r in self.reports if len(r.status) > 1])
        return {status.name: status for status in full[-1].status}


@pytest.fixture
def driver(probe):
    return Driver(probe)


def test_every_actuator_has_a_topic_and_an_entry(driver):
    assert driver.send(86.0).temperature == 86
    character = driver.node.character
    topics = dict(driver.node.get_publisher_names_and_types_by_node("thermal_monitor", "/"))
    assert {f"/temperatures/{name}" for name in character.joints.names} <= set(topics)
    report = driver.report(time.monotonic())
    assert list(report) == [f"thermal_monitor: {name}" for name in character.joints.names]
    levels = [status.level for status in report.values()]
    body = [DiagnosticStatus.OK] * (len(character.body) - 1) + [DiagnosticStatus.ERROR]
    assert levels == body + [DiagnosticStatus.STALE] * len(character.show)


def test_silence_makes_every_entry_stale(driver):
    driver.send(50.0)
    report = driver.report(time.monotonic() + 10)
    assert {status.level for status in report.values()} == {DiagnosticStatus.STALE}


def test_an_actuator_that_does_not_answer_is_stale_alone(driver):
    driver.missing = 1
    assert driver.send(50.0).temperature == 50
    first, second, *_ = driver.report(time.monotonic()).values()
    assert (first.level, first.message) == (DiagnosticStatus.STALE, "missing from body/states")
    assert second.level == DiagnosticStatus.OK


def test_a_restarted_driver_is_believed_at_once(driver):
    driver.send(75.0)
    driver.probe.until(lambda: driver.send(44.0, epoch=1).temperature < 45)
    report = driver.report(time.monotonic())
    assert report[f"thermal_monitor: {driver.names[-1]}"].message == "ok"


@pytest.mark.parametrize("value", [math.nan, 1e300])
def test_a_broken_state_is_dropped_and_named(driver, value):
    def named():
        driver.publish(value)
        return any("dropped" in report.status[0].message for report in driver.reports)

    driver.probe.until(named)
    assert driver.last == []
    assert driver.send(50.0).temperature == pytest.approx(50, abs=0.5)


def test_joints_named_in_cad_get_valid_topics_of_their_own():
    expected = {
        "Revolute 3": "Revolute_3_2",
        "Revolute_3": "Revolute_3",
        "L-hip.z": "L_hip_z",
        "07": "joint_07",
        "膝": "joint",
        "肘": "joint_2",
    }
    topics = temperature_topics(list(expected))
    assert topics == {joint: f"temperatures/{word}" for joint, word in expected.items()}
    assert all(validate_full_topic_name(f"/{topic}") for topic in topics.values())

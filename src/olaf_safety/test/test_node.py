import time

import numpy as np
import pytest
from geometry_msgs.msg import Quaternion
from sensor_msgs.msg import BatteryState, Imu
from std_msgs.msg import String
from std_srvs.srv import Trigger

from olaf_core.rotations import from_euler, to_quaternion
from olaf_description import OLAF
from olaf_msgs.msg import (
    ActuatorStates,
    DriverStatus,
    JointTargets,
    Permit,
    PolicyCommand,
    PolicyState,
    PuppetInput,
    RobotStatus,
)
from olaf_ros import qos
from olaf_ros.stamps import header_at, stamp_of
from olaf_safety.node import SupervisorNode

STEP = 20_000_000
INPUTS = {
    "imu/data": Imu,
    "policy_state": PolicyState,
    "policy_command": PolicyCommand,
    "show/targets": JointTargets,
    "puppet": PuppetInput,
    "body/states": ActuatorStates,
}


class Surroundings:
    """Plays every node but the supervisor."""

    def __init__(self, probe, **parameters):
        self.probe, self.stamp = probe, 0
        self.said = {}  # by topic, fields that differ from the message's defaults
        self.node = probe.host(SupervisorNode, state_timeout=1000.0, **parameters)
        self.node.trigger_configure()
        self.node.trigger_activate()
        self.statuses = probe.listen(RobotStatus, "status", qos.LATCHED)
        self.permits = probe.listen(Permit, "permit")
        self.publishers = {topic: probe.publisher(kind, topic) for topic, kind in INPUTS.items()}
        probe.until(lambda: self.statuses)

    def tick(self, imu_w=1.0, without=()):
        self.stamp += STEP
        for topic, kind in INPUTS.items():
            message = kind(header=header_at(self.stamp), **self.said.get(topic, {}))
            if kind is Imu and topic not in self.said:
                message.orientation.w = imu_w
            if topic not in without:
                self.publishers[topic].publish(message)
        self.probe.until(lambda: self.permits and stamp_of(self.permits[-1].header) == self.stamp)
        return self.permits[-1]

    def fault(self):
        self.probe.until(lambda: self.statuses[-1].mode == "fault")
        return self.statuses[-1].reason


@pytest.fixture
def surroundings(probe):
    surroundings = Surroundings(probe, starts_standing=True)
    probe.until(lambda: surroundings.tick().drive)
    return surroundings


def test_an_imu_that_sends_zero_quaternions_counts_as_silent(surroundings):
    assert [surroundings.tick(imu_w=0.0).drive for _ in range(15)] == [True] * 14 + [False]
    assert surroundings.fault() == "lost control: nothing from the IMU"


@pytest.mark.parametrize(
    ("topics", "node"),
    [(["show/targets"], "show"), (["show/targets", "policy_command"], "animation")],
)
def test_missing_show_targets_are_blamed_on_the_node_that_stopped(surroundings, topics, node):
    permit = [surroundings.tick(without=topics) for _ in range(16)][-1]
    assert (permit.drive, permit.walk) == (True, False)
    surroundings.probe.until(lambda: "may not walk" in surroundings.statuses[-1].reason)
    assert surroundings.statuses[-1].reason == f"may not walk: nothing from the {node} node"


def test_a_silent_driver_is_a_fault(surroundings):
    surroundings.node.poll(time.monotonic() + 1001)
    assert surroundings.fault() == "no body state for 1000 s"


def test_deactivation_withdraws_the_permit(surroundings, probe):
    surroundings.node.trigger_deactivate()
    probe.until(lambda: not surroundings.permits[-1].drive)
    probe.until(lambda: surroundings.statuses[-1].mode == "off")
    assert surroundings.statuses[-1].reason == "the supervisor is not active"


def test_the_tilt_is_read_from_a_quaternion_of_any_heading_and_length(surroundings):
    w, x, y, z = 1.3 * to_quaternion(from_euler(np.array([0.7, -0.8, 2.0])))
    surroundings.said["imu/data"] = {"orientation": Quaternion(w=w, x=x, y=y, z=z)}
    surroundings.probe.until(lambda: not surroundings.tick().drive)
    tilt = np.degrees(np.arccos(np.cos(0.7) * np.cos(0.8)))
    assert surroundings.fault() == f"fell: the torso tilted {tilt:.0f}°"


def test_a_simulated_robot_ignores_an_imu_driver_s_trouble(surroundings, probe):
    ignored = []
    surroundings.node.ignore = lambda *words: ignored.append(words)
    probe.node.create_publisher(String, "imu/trouble", qos.LATCHED).publish(String(data="frozen"))
    probe.until(lambda: ignored)
    assert all(surroundings.tick().walk for _ in range(30)) and ignored[0][0] == "imu/trouble"


class RealRobot(Surroundings):
    """With two drivers, which report before each tick."""

    def __init__(self, probe, **parameters):
        super().__init__(probe, drivers="body, show", **parameters)
        self.drivers = probe.publisher(DriverStatus, "drivers")
        self.reports = [
            DriverStatus(name="body", carries_body=True, voltage=float("nan")),
            DriverStatus(name="show", voltage=24.0),
        ]

    def tick(self, **options):
        for report in self.reports:
            self.drivers.publish(report)
        return super().tick(**options)

    def call(self, service):
        return self.probe.call(Trigger, service)

    def objects(self, words):
        self.probe.until(lambda: self.tick() and self.node.figures()["arming"] == words)

    def stand_up(self):
        self.objects("ready")
        assert self.call("arm").success
        assert self.tick().arm
        self.said["policy_state"] = {"armed": True}
        self.probe.until(lambda: self.tick().walk)


def test_from_power_up_to_a_driver_s_fault_and_back(probe):
    robot = RealRobot(probe)
    assert robot.call("arm").message.startswith(
        "cannot arm: nothing from body; nothing from show; no body state is coming; the pose is not"
    )
    probe.until(lambda: robot.tick() and robot.call("confirm_pose").success)
    robot.stand_up()
    robot.drivers.publish(DriverStatus(name="body", carries_body=True, fault="knee: encoder"))
    assert robot.fault() == "body: knee: encoder"  # with no tick
    probe.until(lambda: not robot.permits[-1].drive)
    assert robot.call("reset").success
    assert robot.tick().resets == 1
    assert "the pose is not confirmed" in robot.call("arm").message


def test_the_servos_voltage_rests_him(probe):
    robot = RealRobot(probe, pose_confirmed=True)
    robot.stand_up()
    robot.reports[1].voltage = 19.0
    probe.until(lambda: robot.tick().rest and robot.statuses[-1].mode == "resting")
    assert robot.statuses[-1].reason == "the battery is critical: 19.0 V, below 19.8 V"


def test_a_battery_topic_and_the_imu_s_own_words_are_heard(probe, tmp_path):
    wiring = (OLAF / "wiring.yaml").read_text(encoding="utf-8")
    (tmp_path / "w.yaml").write_text(wiring.replace("source: servos", "source: topic"), "utf-8")
    robot = RealRobot(probe, pose_confirmed=True, wiring=str(tmp_path / "w.yaml"))
    robot.objects("the battery's voltage is not being reported")
    battery = probe.publisher(BatteryState, "battery_state")
    battery.publish(BatteryState(voltage=20.5))
    robot.objects("the battery reads 20.5 V, below 21 V")
    battery.publish(BatteryState(voltage=24.0))
    robot.stand_up()
    probe.node.create_publisher(String, "imu/trouble", qos.LATCHED).publish(String(data="frozen"))
    probe.until(lambda: robot.node._imu_trouble)
    probe.until(lambda: not robot.tick(without=["imu/data"]).drive)
    assert robot.fault() == "lost control: nothing from the IMU (frozen)"

import time

import pytest
from sensor_msgs.msg import Imu

from olaf_msgs.msg import (
    ActuatorStates,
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

    def __init__(self, probe):
        self.probe, self.stamp = probe, 0
        self.node = probe.host(SupervisorNode, starts_standing=True, state_timeout=1000.0)
        self.node.trigger_configure()
        self.node.trigger_activate()
        self.statuses = probe.listen(RobotStatus, "status", qos.LATCHED)
        self.permits = probe.listen(Permit, "permit")
        self.publishers = {topic: probe.publisher(kind, topic) for topic, kind in INPUTS.items()}
        probe.until(lambda: self.statuses)

    def tick(self, imu_w=1.0, without=()):
        self.stamp += STEP
        for topic, kind in INPUTS.items():
            message = kind(header=header_at(self.stamp))
            if kind is Imu:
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
    surroundings = Surroundings(probe)
    probe.until(lambda: surroundings.tick().drive)
    return surroundings


def test_an_imu_that_sends_zero_quaternions_counts_as_silent(surroundings):
    assert [surroundings.tick(imu_w=0.0).drive for _ in range(6)] == [True] * 5 + [False]
    assert surroundings.fault() == "lost control: nothing from the IMU"


@pytest.mark.parametrize(
    ("topics", "node"),
    [(["show/targets"], "show"), (["show/targets", "policy_command"], "animation")],
)
def test_missing_show_targets_are_blamed_on_the_node_that_stopped(surroundings, topics, node):
    permit = [surroundings.tick(without=topics) for _ in range(7)][-1]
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

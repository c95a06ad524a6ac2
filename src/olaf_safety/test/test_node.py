import time

import pytest
from sensor_msgs.msg import Imu

from olaf_msgs.msg import (
    ActuatorStates,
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

    def tick(self, imu_w=1.0):
        self.stamp += STEP
        for topic, kind in INPUTS.items():
            message = kind(header=header_at(self.stamp))
            if kind is Imu:
                message.orientation.w = imu_w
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


def test_a_silent_driver_is_a_fault(surroundings):
    surroundings.node.poll(time.monotonic() + 1001)
    assert surroundings.fault() == "no body state for 1000 s"


def test_deactivation_withdraws_the_permit(surroundings, probe):
    surroundings.node.trigger_deactivate()
    probe.until(lambda: not surroundings.permits[-1].drive)
    probe.until(lambda: surroundings.statuses[-1].mode == "off")
    assert surroundings.statuses[-1].reason == "the supervisor is not active"

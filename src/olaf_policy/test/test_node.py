import numpy as np
import pytest
from sensor_msgs.msg import Imu

from olaf_core.character import load_character
from olaf_core.signals import Measurement
from olaf_description import OLAF
from olaf_msgs.msg import ActuatorStates, JointTargets, Permit, PolicyState
from olaf_policy.node import PolicyNode
from olaf_ros.packed import pack_imu, pack_states
from olaf_ros.stamps import header_at, stamp_of

STEP = 20_000_000
BODY = load_character(OLAF).body


class Driver:
    """Feeds the node made-up measurements, the same ones in every epoch."""

    def __init__(self, probe):
        self.probe, self.stamp, self.epoch = probe, 0, 0
        node = probe.host(PolicyNode)
        node.trigger_configure()
        node.trigger_activate()
        self.answers = probe.listen(JointTargets, "body/targets")
        self.imu = probe.publisher(Imu, "imu/data")
        self.states = probe.publisher(ActuatorStates, "body/states")

    def send(self, number, order, spoil=0.0):
        noise = np.random.default_rng(number).normal(0, 0.02, (4, 1, len(BODY)))
        joints = (
            noise
            + np.array([BODY.home + spoil, 0 * BODY.home, 0 * BODY.home, BODY.home + 40])[:, None]
        )
        level = (np.eye(3)[None], np.zeros((1, 3)), np.array([[0, 0, 9.81]]))
        measurement = Measurement(*joints[..., order], *level)
        names = tuple(BODY.names[i] for i in order)
        self.imu.publish(pack_imu(self.stamp, measurement))
        self.states.publish(pack_states(self.stamp, self.epoch, measurement, names))

    def run(self, order, ticks=5):
        self.epoch += 1
        return [self.tick(number, order) for number in range(ticks)]

    def tick(self, number, order):
        self.stamp += STEP

        def answered():
            if self.answers and stamp_of(self.answers[-1].header) == self.stamp:
                return True
            self.send(number, order)  # again and again, which must not step the policy again
            return False

        self.probe.until(answered)
        return dict(zip(self.answers[-1].name, self.answers[-1].position, strict=True))


@pytest.fixture
def driver(probe):
    return Driver(probe)


def test_joints_in_any_order_give_the_same_targets(driver):
    in_order = driver.run(np.arange(len(BODY)))
    assert in_order[0] != in_order[-1]
    assert driver.run(np.random.default_rng(1).permutation(len(BODY))) == in_order


def test_a_state_with_nan_is_skipped_and_leaves_no_trace(driver):
    order = np.arange(len(BODY))
    clean = driver.run(order, ticks=3)
    driver.run(order, ticks=2)
    driver.stamp += STEP
    driver.send(9, order, spoil=np.nan)
    assert driver.tick(2, order) == clean[2]


def test_with_no_permit_to_drive_it_asks_no_torque_and_names_a_missing_joint(driver, probe):
    order, states = np.arange(len(BODY)), probe.listen(PolicyState, "policy_state")
    permits = probe.publisher(Permit, "permit")

    def limp():
        permits.publish(Permit(header=header_at(driver.stamp)))
        driver.tick(0, order)
        return not any(driver.answers[-1].kp)

    probe.until(limp)
    driver.stamp += STEP
    probe.until(lambda: driver.send(0, order[1:]) or (states and "unknown" in states[-1].unready))
    assert states[-1].unready == f"the pose is unknown: joint '{BODY.names[0]}' is missing"

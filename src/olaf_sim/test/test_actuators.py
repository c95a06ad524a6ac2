import numpy as np
import pytest

from olaf_core.character import JointGroup, load_character
from olaf_description import OLAF
from olaf_sim.actuators.geared import Geared
from olaf_sim.delay import DelayLine, DriveDelay
from olaf_sim.variation import Variation


@pytest.fixture
def motors():
    exact = Variation(gain=0, joint_friction=0)
    motors = Geared(load_character(OLAF).legs.actuators, 1, 0.002, exact, np.random.default_rng(0))
    motors.reset(np.arange(1))
    return motors


@pytest.mark.parametrize(
    ("speed", "torque"), [(0, 23.7), (10.6, 23.7), (19.7, 11.85), (28.8, 0), (40, 0), (-25, 23.7)]
)
def test_torque_falls_with_speed_but_braking_keeps_the_peak(motors, speed, torque):
    for sign in (1, -1):
        motors.drive(np.full((1, 12), sign * 9.0), np.full((1, 12), sign * speed), 50, 0)
        assert motors.torque[0, 0] == pytest.approx(sign * torque)


def test_friction_opposes_motion(motors):
    assert motors.drive(np.zeros((1, 12)), np.full((1, 12), 2.0), 0, 0) == pytest.approx(-0.182)


def test_reversing_the_load_crosses_the_backlash(motors):
    readings = []
    for error in (1.0, -1.0):
        motors.drive(np.full((1, 12), error), np.zeros((1, 12)), 10, 0)
        readings.append(motors.encoder(np.zeros((1, 12))))
    play = readings[0] - readings[1]
    assert ((play >= 0.002) & (play <= 0.005)).all()
    assert 0.005 < np.abs(np.mean(readings, axis=0)).max() <= 0.02


def test_each_robot_has_its_own_fractional_delay():
    delays = np.array([0, 0.003, 0.01])
    line = DelayLine(3, 1, 0.01, 0.002)
    line.reset(np.arange(3), np.zeros((3, 1)), delays)
    for time in np.arange(1, 30) * 0.002:
        line.write(np.full((3, 1), time))
        np.testing.assert_allclose(line.read()[:, 0], np.maximum(time - delays, 0), atol=1e-12)


def measured(**values):
    """Both knees, the left one with an actuator of its own."""
    olaf = load_character(OLAF)
    knees = JointGroup(["left_knee", "right_knee"], olaf.file, olaf.model)
    knees.actuators = (knees.actuators[0].model_copy(update=values), knees.actuators[1])
    return knees


def test_a_measured_actuator_delivers_its_shares_of_stiffness_and_damping():
    knees = measured(gain=0.5, damping_gain=2.0)
    motors = Geared(knees.actuators, 1, 0.002, Variation(gain=0), np.random.default_rng(0))
    motors.reset(np.arange(1))
    motors.drive(np.full((1, 2), 0.1), np.ones((1, 2)), 40, 1)
    assert motors.torque[0] == pytest.approx([0.5 * 4 - 2 * 1, 4 - 1])


def test_each_joint_has_its_own_delay_and_a_robot_that_is_reset_forgets_its_past():
    delay = DriveDelay(measured(delay=0.013), 2, 0.002)
    for time in 1 + np.arange(30) * 0.002:
        acting = delay(np.full((2, 2), time))
        np.testing.assert_allclose(acting, [[max(time - 0.013, 1), time]] * 2)
    delay.forget(np.array([1]))
    np.testing.assert_allclose(delay(np.zeros((2, 2))), [[time - 0.011, 0], [0, 0]])

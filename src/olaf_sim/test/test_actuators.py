import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_sim.actuators import Actuators
from olaf_sim.delay import DelayLine
from olaf_sim.variation import Variation


@pytest.fixture
def motors():
    exact = Variation(gain=0, joint_friction=0)
    motors = Actuators(load_character(OLAF).legs, 1, exact, np.random.default_rng(0))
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

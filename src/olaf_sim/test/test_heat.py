from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm

from olaf_core.character import Character, load_character
from olaf_core.schema import Thermal
from olaf_core.signals import Command, Targets
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_policy.controller import Controller
from olaf_sim.robot import SimulatedRobot
from olaf_thermal.monitor import Monitor
from olaf_thermal.sensor_check import Sensor

LIMITS = {"hold_below": 80, "rest_at": 85, "cut_off": 90}
PLAIN = {"cooling": 0.3, "heating": 0.4, "ambient": 30, **LIMITS}
HOUSED = Thermal(**PLAIN, friction=2.0, housing_share=0.5, housing_time=2.0)
SYSTEM = np.array([[-0.3, 0.3], [0.5 / 2.0, -1 / 2.0]])


def test_the_simulator_follows_the_two_mass_equations():
    olaf = load_character(OLAF)
    file = olaf.file.model_copy(update={"thermal": dict.fromkeys(olaf.file.thermal, HOUSED)})
    character = Character(olaf.folder, file, olaf.spec())
    robot, joints = SimulatedRobot(character), character.joints
    robot.reset(neutral_pose(character))
    rise, transition = np.zeros((2, len(joints))), expm(SYSTEM * 0.02)
    for _ in range(100):
        robot.step(Targets(joints.home[None], joints.kp[None], joints.kd[None]))
        heat = 0.4 * robot.rms_torque[0] ** 2 + 2.0 * abs(robot.physics.velocity[0])
        gain = np.linalg.solve(SYSTEM, transition - np.eye(2))[:, :1]
        rise = transition @ rise + gain * heat
    assert rise[1].max() > 1
    assert robot.temperature[0] - 30 == pytest.approx(rise[0], rel=0.01, abs=0.01)
    assert robot.housing_temperature[0] - 30 == pytest.approx(rise[1], rel=0.03, abs=0.03)
    robot.reset(neutral_pose(character))
    assert (robot.housing_temperature == 30).all()


def test_the_monitor_follows_a_walking_robot_that_heats_unlike_its_model():
    character, factors = load_character(OLAF), np.array([[0.7], [1.0], [1.3]])
    robot = SimulatedRobot(character, count=3, timestep=0.004, body_only=True)
    controller = Controller(character, count=3)
    robot.reset(neutral_pose(character))
    robot.thermal = replace(robot.thermal, heating=robot.thermal.heating * factors)
    command = Command.still(character, 3)
    command.walk[:], command.velocity[:, 0] = True, 0.3
    command.neck[:] = 0.6 * character.commands.neck[:, 1]
    monitor = Monitor(character.body.thermal * 3, 0.0, robot.measure().temperature.ravel())
    misses = []
    for tick in range(1000):
        measured = robot.measure()
        sensed = (measured.torque, measured.velocity, measured.temperature)
        if monitor.observe(tick * 0.02, *map(np.ravel, sensed)):
            misses.append(monitor.temperature - robot.temperature.ravel())
            assert {health.sensor for health in monitor.health()} == {Sensor.OK}
        robot.step(controller.step(measured, command))
    assert (robot.temperature - robot.thermal.ambient).max() > 5
    assert np.sqrt(np.mean(np.square(misses))) < np.sqrt(1 / 12)

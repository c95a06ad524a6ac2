import shutil

import numpy as np
import pytest

from olaf_core import TICK
from olaf_core.character import Character, load_character
from olaf_core.signals import Targets
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_show.controller import ShowController
from olaf_show.jaw import fit_feedforward
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission
from olaf_sim.fabric import FabricSpring
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import Variation

CHARACTER = load_character(OLAF)
BODY, SHOW, MECHANISMS = CHARACTER.body, CHARACTER.show, load_mechanisms(CHARACTER)
PART, JAW = slice(len(BODY), None), SHOW.names.index("jaw")
EXACT = Variation(encoder_offset=0, position_noise=0, velocity_noise=0, torque_noise=0)


def perform(poses, controller=None):
    """The robot after each of the poses, which last a tick."""
    controller = controller or ShowController(CHARACTER)
    robot, stance = SimulatedRobot(CHARACTER, variation=EXACT), neutral_pose(CHARACTER)
    robot.reset(stance)
    stand = Targets(stance.joints, 2 * BODY.kp[None], BODY.kd[None])
    for pose in poses:
        robot.step(stand.joined(controller.targets(pose[None])))
        yield robot


@pytest.mark.parametrize("end", [SHOW.lower, SHOW.upper])
def test_joints_reach_their_ends_while_encoders_read_the_motors(end):
    exact = Transmission(MECHANISMS)
    for robot in perform([end] * 40):
        motors, speeds = (values[:, PART] for values in robot.drivetrain.read())
        np.testing.assert_allclose(exact.to_joints(motors), robot.position[:, PART], atol=5e-4)
        assert np.abs(speeds).max() < 8
    np.testing.assert_allclose(robot.position[0, PART], end, atol=0.05)
    measured = robot.measure()
    assert np.abs(measured.position - robot.position)[0, PART].max() > 0.1
    joints = robot.drivetrain.at_joints(measured)
    np.testing.assert_allclose(joints.position, robot.position, atol=0.005)


def test_a_joint_behind_a_measured_table_arrives_while_its_motor_turns_the_other_way(tmp_path):
    (tmp_path / "show.yaml").write_text(
        "format: 1\ntables: {eyelid: {points: [[-0.3, 0.6], [0, 0], [0.5, -0.4], [1.4, -1.6]]}}"
    )
    character = Character(tmp_path, CHARACTER.file, CHARACTER.spec())
    robot, stance = SimulatedRobot(character, variation=EXACT), neutral_pose(CHARACTER)
    robot.reset(stance)
    stand = Targets(stance.joints, 2 * BODY.kp[None], BODY.kd[None])
    show = ShowController(character).targets(np.where(np.array([SHOW.names]) == "eyelid", 1.0, 0))
    for _ in range(40):
        robot.step(stand.joined(show))
    lid = character.joints.names.index("eyelid")
    assert robot.position[0, lid] == pytest.approx(1, abs=0.02)
    assert robot.measure().position[0, lid] == pytest.approx(-0.4 - 0.5 * 1.2 / 0.9, abs=0.03)


def test_the_linkages_pass_on_speed_and_power():
    *_, robot = perform([SHOW.upper] * 8)
    motors = robot.measure()
    joints = robot.drivetrain.at_joints(motors)
    np.testing.assert_allclose(joints.velocity, robot.physics.velocity, atol=1e-9)
    assert np.abs(joints.velocity - motors.velocity).max() > 0.3
    assert joints.torque[0] @ joints.velocity[0] == pytest.approx(
        motors.torque[0] @ motors.velocity[0]
    )


def test_the_fabric_holds_back_a_jaw_without_feedforward_and_warms_its_motor():
    controller, pose = ShowController(CHARACTER), SHOW.home.copy()
    controller.feedforward, pose[JAW] = None, 0.55
    *_, robot = perform([pose] * 25, controller)
    assert robot.position[0, PART][JAW] < 0.46
    assert robot.temperature[0, PART].argmax() == JAW


@pytest.mark.parametrize("face", ["", "jaw: {joint: jaw, fabric: [[0, 0.5]]}"])
def test_a_character_needs_no_linkages(tmp_path, face):
    for name in ("character.yaml", "model.xml"):
        shutil.copy(OLAF / name, tmp_path)
    (tmp_path / "show.yaml").write_text(f"format: 1\n{face}")
    robot = SimulatedRobot(load_character(tmp_path), variation=EXACT)
    robot.reset(neutral_pose(CHARACTER))
    robot.step(Targets(robot.position + 0.1, robot.joints.kp[None], robot.joints.kd[None]))
    joints = robot.drivetrain.at_joints(robot.measure())
    np.testing.assert_array_equal(joints.position, robot.measure().position)
    assert (robot.position[0, PART][JAW] < 0) == bool(face)


def test_the_fabric_is_not_of_the_feedforward_s_form():
    angles = np.linspace(SHOW.lower[JAW], SHOW.upper[JAW], 100)
    holding = -FabricSpring(MECHANISMS.file.jaw, CHARACTER.joints).torque(angles)
    assert fit_feedforward("jaw", angles, holding, 0 * angles)[2] > 0.05 * holding.mean()


@pytest.mark.parametrize("hertz", [1.5, 4.0])
def test_the_jaw_follows_by_its_stated_delay_at_any_pace_of_speech(hertz):
    time = np.arange(75) * TICK
    poses = np.tile(SHOW.home, (len(time), 1))
    poses[:, JAW] = 0.15 - 0.15 * np.cos(2 * np.pi * hertz * time)
    angles = np.array([robot.position[0, PART][JAW] for robot in perform(poses)])
    phase = 2 * np.pi * hertz * (time + TICK)  # a step ends a tick after its pose
    waves = np.column_stack([-np.cos(phase), -np.sin(phase), np.ones_like(phase)])
    in_step, behind, _ = np.linalg.lstsq(waves[15:], angles[15:])[0]
    delay = np.arctan2(behind, in_step) / (2 * np.pi * hertz)
    assert delay == pytest.approx(SHOW.delay[JAW], abs=0.01)

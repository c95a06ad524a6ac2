"""The reflex against the full step, which is the code that trains."""

import shutil

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.rotations import from_euler, to_quaternion, unrotate
from olaf_core.signals import Command, Measurement
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_policy.controller import Controller
from olaf_policy.estimator import Estimator
from olaf_policy.reference import Motions
from olaf_policy.reflex import Reflex
from olaf_policy.scalar_estimator import ScalarEstimator, Sensed
from olaf_show.controller import ShowController
from olaf_sim.robot import SimulatedRobot

CHARACTER = load_character(OLAF)


def sensed(measured):
    w, x, y, z = (1.01 * to_quaternion(measured.orientation)[0]).tolist()
    rows = [field[0].tolist() for field in vars(measured).values()]
    return Sensed(*rows[:4], (x, y, z, w), *rows[5:])


def test_it_gives_the_step_s_targets_or_none_and_leaves_no_trace():
    motions, robot = Motions(CHARACTER), SimulatedRobot(CHARACTER, timestep=0.004)
    controller, plain = (Controller(CHARACTER, motions=motions) for _ in range(2))
    reflex, show = Reflex(CHARACTER, controller), ShowController(CHARACTER)
    robot.reset(neutral_pose(CHARACTER))
    command, answered = Command.still(CHARACTER), []
    command.velocity[:], command.neck[:], command.torso[:, 1] = (0.3, 0, 0.6), 0.2, 0.05
    for tick in range(380):
        command.walk[:] = 20 <= tick < 150
        measured = robot.measure().of(slice(len(CHARACTER.body)))
        if 100 <= tick < 110:  # a jump of the heading takes the path frame to its limits
            measured.orientation = from_euler(np.array([0, 0, 2.5])) @ measured.orientation
        if tick >= 280:
            measured.temperature = measured.temperature * 0 + 84
        if tick >= 330:  # as if he were picked up
            measured.torque = measured.torque * 0
        if tick % 7 == 0:  # a plan for a command that then does not come
            reflex.plan(Command.still(CHARACTER))
        plan = reflex.plan(command) if tick % 14 else None
        early = plan and plan(sensed(measured))
        targets, expected = controller.step(measured, command), plain.step(measured, command)
        assert np.array_equal(targets.position, expected.position)
        if early:
            np.testing.assert_allclose([early], targets.position, rtol=0, atol=1e-6)
            assert np.array_equal(targets.kp[0], CHARACTER.body.kp)
            answered.append(bool(controller.walking[0]))
        robot.step(targets.joined(show.targets(CHARACTER.show.home[None])))
    assert controller.governor.action() and controller.lifted[0]
    assert answered.count(True) > 100 and answered.count(False) > 100


def test_the_estimate_is_the_same_with_five_joints_a_leg_and_a_skewed_imu(tmp_path):
    folder = shutil.copytree(OLAF, tmp_path / "other", ignore=shutil.ignore_patterns("*.onnx"))
    edits = [('"imu_link" pos="0 0 0.05"', '"imu_link" pos="0.03 -0.02 0.05" quat="1 2 3 4"')]
    for side in ("left", "right"):
        edits += [(f'<joint name="{side}_ankle_roll" axis="1 0 0" range="-0.6 0.6"/>', "")]
        edits += [(f", {side}_ankle_roll]", "]"), (f"  {side}_ankle_roll:", "  #")]
    for path in (folder / "model.xml", folder / "character.yaml"):
        for old, new in edits:
            path.write_text(path.read_text().replace(old, new))
    character, random = load_character(folder), np.random.default_rng(0)
    assert len(character.legs) == 10 and character.model.site("imu_link").quat[0] < 0.5
    batched, scalar = Estimator(character), ScalarEstimator(character)
    for tick in range(50):
        joints = random.normal(size=(4, 1, 13)) * np.reshape([0.03, 1, 3, 1], (4, 1, 1))
        angles, gyro, acceleration = random.normal(size=(3, 1, 3))
        joints[0] += character.body.home
        measured = Measurement(*joints, from_euler(angles), gyro, acceleration)
        found = tick and scalar.estimate(batched.memory(0), sensed(measured))
        torso = batched.update(measured)
        velocity, edges = unrotate(torso.rotation, torso.velocity), batched.edge_heights[:, 0]
        expected = (torso.position, torso.rotation, velocity, torso.angular_velocity, batched.feet)
        for ours, theirs in zip(found, (*expected, edges), strict=True) if tick else ():
            assert list(ours) == pytest.approx(theirs.ravel().tolist(), abs=1e-10)

import mujoco
import numpy as np
import pytest

from olaf_core import GRAVITY, TICK
from olaf_core.character import Character, load_character
from olaf_core.rotations import rotate
from olaf_core.schema import Measured
from olaf_core.signals import Targets
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import Variation
from olaf_sim.world import build_world

CHARACTER = load_character(OLAF)


def standing(ticks, stiffness=2.0, **options):
    robot = SimulatedRobot(CHARACTER, **options)
    robot.reset(neutral_pose(CHARACTER))
    hold = Targets(robot.position, stiffness * robot.joints.kp[None], robot.joints.kd[None])
    for _ in range(ticks):
        robot.step(hold)
    return robot, hold


def test_welding_the_show_functions_keeps_the_dynamics():
    def mass_matrix(reduced):
        model = build_world(CHARACTER, 0.005, reduced)
        data, dense = mujoco.MjData(model), np.zeros((model.nv, model.nv))
        data.joint("neck_pitch").qpos = 0.5
        mujoco.mj_forward(model, data)
        for column, unit in zip(dense, np.eye(model.nv), strict=True):
            mujoco.mj_mulM(model, data, column, unit)
        dofs = [*range(6), *(model.joint(name).dofadr[0] for name in CHARACTER.body.names)]
        return model.nv, dense[np.ix_(dofs, dofs)]

    (few, welded), (many, full) = mass_matrix(True), mass_matrix(False)
    assert (few, many) == (21, 31)
    np.testing.assert_allclose(welded, full, atol=1e-7)


@pytest.mark.parametrize("body_only", [False, True])
def test_stiff_joints_stand_on_the_floor(body_only):
    robot, _ = standing(50, body_only=body_only)
    assert robot.physics.feet_down.all()
    assert not robot.physics.legs_touch.any()
    assert np.abs(robot.physics.corner_heights).max() < 0.002
    assert robot.torso().position[0, 2] == pytest.approx(0.295, abs=0.01)


def test_in_damping_he_collapses_onto_the_floor_and_not_through_it():
    robot, _ = standing(150, stiffness=0.0)
    assert 0.1 < robot.torso().position[0, 2] < 0.22


def test_crossed_legs_are_noticed():
    robot, hold = standing(0)
    hold.position[0, (1, 7)] = -0.4, 0.4
    robot.physics.qpos[:, 2] = 5
    for _ in range(15):
        robot.step(hold)
    assert robot.physics.legs_touch.all()


def test_the_imu_reads_gravity_upwards_even_on_a_slope():
    level = Variation(floor_slope=0.04, tilt_bias=0, accelerometer_bias=0, accelerometer_noise=0)
    measured = standing(0, count=20, variation=level)[0].measure()
    in_world = rotate(measured.orientation, measured.acceleration)
    np.testing.assert_allclose(in_world, np.tile([0, 0, GRAVITY], (20, 1)), atol=0.03)


def test_the_accelerometer_feels_a_push():
    robot, hold = standing(0, variation=Variation(imu_delay=(0, 0)))
    robot.physics.qpos[:, 2] = 5
    robot.push(np.array([[0.5, 0, 0]]))
    robot.step(hold)
    assert robot.measure().acceleration[0] * TICK == pytest.approx([0.5, 0, 0], abs=0.03)


def test_a_lowered_head_heats_the_neck_and_reads_in_whole_degrees():
    robot, hold = standing(0)
    pitch = robot.joints.names.index("neck_pitch")
    hold.position[0, pitch] = 0.5
    for _ in range(50):
        robot.step(hold)
    assert robot.temperature[0, pitch] > 45
    assert robot.measure().temperature[0, pitch] == round(robot.temperature[0, pitch])


def test_a_seed_decides_the_whole_run():
    first, again, other = (standing(10, seed=seed)[0].measure().position for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert np.abs(first - other).max() > 1e-3


def test_a_delay_measured_at_one_joint_holds_back_that_joint_in_training_s_robot():
    def turning(**values):
        file = CHARACTER.file.model_copy(update={"measured": {"neck_yaw": Measured(**values)}})
        character = Character(OLAF, file, CHARACTER.spec())
        robot = SimulatedRobot(character, timestep=0.005, body_only=True)
        robot.reset(neutral_pose(character))
        at, joints = robot.joints.names.index("neck_yaw"), robot.joints
        targets, angles = Targets(robot.position, 2 * joints.kp[None], joints.kd[None]), []
        for tick in range(30):
            targets.position[0, at] = 0.02 * max(tick - 10, 0)
            robot.step(targets)
            angles.append(robot.position[0, at])
        return np.array(angles)

    prompt, late = turning(), turning(delay=2 * TICK)
    assert prompt[-1] > 0.25
    np.testing.assert_allclose(late[12:], prompt[10:-2], atol=0.005)

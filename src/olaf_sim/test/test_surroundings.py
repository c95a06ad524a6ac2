"""Slopes, rugs, loads and boxes, and the costume, checked against statics worked by hand."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.rotations import rotate
from olaf_core.shapes import is_visible
from olaf_core.signals import Targets
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_sim.hazards import Hazards
from olaf_sim.robot import SimulatedRobot
from olaf_sim.surroundings import box_at, gravity_on
from olaf_sim.variation import Variation, training_variation

CHARACTER = load_character(OLAF)
POSE = neutral_pose(CHARACTER)
UP = np.array([0, 0, 1])


def robots(count, body_only=True, **variation):
    varied = Variation(encoder_offset=0, **variation)
    return SimulatedRobot(
        CHARACTER, count=count, timestep=0.005, body_only=body_only, variation=varied
    )


def hold(robot, ticks):
    ones = np.ones((robot.count, 1))
    targets = Targets(robot.position, 2 * robot.joints.kp * ones, robot.joints.kd * ones)
    for _ in range(ticks):
        robot.step(targets)


def test_the_imu_knows_up_on_a_steep_slope_in_any_direction():
    robot = robots(8, tilt_bias=0, accelerometer_bias=0, accelerometer_noise=0, orientation_noise=0)
    robot.surround(gravity=gravity_on(0.3, np.arange(8) * np.pi / 4))
    robot.reset(POSE)
    measured = robot.measure()
    in_world = rotate(measured.orientation, measured.acceleration)
    np.testing.assert_allclose(in_world, np.tile([0, 0, GRAVITY], (8, 1)), atol=1e-6)


def test_he_slides_downhill_only_where_friction_is_below_the_slope():
    robot = robots(2)
    robot.surround(gravity=gravity_on(0.1, np.pi / 2), friction=[0.05, 0.3])
    robot.reset(POSE)
    hold(robot, 25)
    sliding = GRAVITY * (np.sin(0.1) - 0.05 * np.cos(0.1)) * 0.5
    assert robot.torso().velocity[:, 1] == pytest.approx([-sliding, 0], abs=0.05)


def test_feet_sink_further_into_a_rug():
    robot = robots(2)
    robot.surround(softness=[0.01, 0.04])
    robot.reset(POSE)
    hold(robot, 25)
    hard, soft = -robot.engine.corner_heights.mean((1, 2))
    assert 0 < 4 * hard < soft < 0.004


def test_a_load_adds_its_weight_and_its_moment_and_can_be_taken_off():
    robot = robots(2)
    weight = robot.physics.batch.bind("qfrc_bias")
    robot.surround(np.array([1]), load=2, load_offset=[0.15, -0.05, 0.1])
    robot.reset(POSE)
    expected = 2 * GRAVITY * np.array([0, 0, 1, -0.05, -0.15, 0])
    np.testing.assert_allclose(weight[1, :6] - weight[0, :6], expected, atol=1e-9)
    robot.surround(load=0)
    robot.reset(POSE)
    np.testing.assert_allclose(weight[1], weight[0], atol=1e-9)


@pytest.mark.parametrize("body_only", [True, False])
def test_soles_are_down_and_at_no_height_on_a_sill_even_a_narrow_one(body_only):
    robot = robots(3, body_only)
    robot.surround(box=box_at([-0.2, -0.05, 0.2], 0.02, [0.4, 0.1, 0.1], [0.5, 0, 0]))
    robot.reset(replace(POSE, position=POSE.position + 0.02 * UP))
    hold(robot, 12)
    engine = robot.engine
    assert engine.feet_down.all() and np.abs(engine.corner_heights).max() < 0.002
    assert engine.corners[..., 2].mean((1, 2)) == pytest.approx([0.02, 0.02, 0], abs=0.002)
    assert engine.ground_height == pytest.approx([0.02, 0.02, 0])


def test_a_wall_stops_the_torso_and_is_no_floor_for_a_toe():
    robot = robots(3)
    robot.surround(box=box_at([0.2, 0.2, 0.08], [1.2, 0, 0.45], 0.3))
    robot.reset(replace(POSE, position=POSE.position + 0.35 * UP))
    robot.push(np.array([0.8, 0, 0]))
    for _ in range(8):
        hold(robot, 1)
        assert not robot.engine.feet_down.any() and robot.engine.corner_heights.min() > 0.1
    _, free, tripped = robot.engine.corners[..., 0].max((1, 2))
    assert robot.torso().position[:2, 0] == pytest.approx([0.04, 0.128], abs=0.012)
    assert tripped < 0.085 < free


def test_hazards_are_drawn_in_their_shares_at_each_reset_and_leave_other_robots_alone():
    floors = {"slope_share": 0.15, "slippery_share": 0.05, "rug_share": 0.05}
    hazards = Hazards(**floors, load_share=0.1, sill_share=0.2, wall_share=0.05)
    variation = training_variation(CHARACTER)
    robot = SimulatedRobot(CHARACTER, count=600, body_only=True, variation=variation)
    robot.hazards = hazards
    for _ in range(2):
        robot.reset(POSE)
    around = robot.surroundings[:]
    steep = np.hypot(*around.gravity[:, :2].T) > 0.025 * GRAVITY
    height = around.box[:, 5]
    found = steep, around.friction < 0.5, around.softness > 0.019, around.load > 0
    found += (height > 0) & (height < 0.026), height > 1
    assert np.mean(found, axis=1) == pytest.approx(hazards.shares, abs=0.035)
    assert np.sum(found, axis=0).max() == 1
    robot.reset(POSE, np.arange(300))
    assert (robot.surroundings.box[300:] == around.box[300:]).all()
    assert (robot.surroundings.box[:300] != around.box[:300]).any()


@pytest.mark.parametrize("body_only", [True, False])
def test_the_costume_resists_beyond_its_slack_and_differs_between_robots(body_only):
    def pull(robot, **angles):
        robot.reset(POSE)
        forces = robot.physics.batch.bind("qfrc_passive")
        dofs = [robot.physics.model.joint(name).dofadr[0] for name in angles]
        robot.physics.qpos[:, np.add(dofs, 1)] = list(angles.values())
        robot.physics.batch.forward()
        return forces[:, dofs[0]]

    robot = robots(1, body_only)
    assert pull(robot, neck_yaw=0.19) == 0 == pull(robot, left_hip_pitch=-0.55)
    assert pull(robot, neck_yaw=-0.7) == pytest.approx(0.4 * 0.5)
    # A straight leg, swung forward. The shin is 0.2025 m from the hip, the hollow 0.12 below it.
    gap = np.sqrt(0.085**2 + 0.2025**2 + 0.12**2 - 2 * 0.2025 * 0.12 * np.cos(0.8))
    torque = 150 * (gap - 0.12) * 0.2025 * 0.12 * np.sin(0.8) / gap
    assert pull(robot, left_hip_pitch=-0.8, left_knee=0) == pytest.approx(torque)
    varied = pull(robots(50, body_only, costume=0.5), neck_yaw=-0.7) / 0.2
    assert 0.5 <= varied.min() < 0.6 and 1.4 < varied.max() <= 1.5


def test_nothing_that_is_seen_of_the_torso_hangs_below_the_seat():
    model = CHARACTER.model
    seen = [g for g in np.flatnonzero(model.geom_bodyid == 1) if is_visible(model, g)]
    assert (model.geom_type[seen] == mujoco.mjtGeom.mjGEOM_SPHERE).all()
    seat = model.geom("skirt").pos[2] - model.geom("skirt").size[1]
    assert seat <= (model.geom_pos[seen, 2] - model.geom_size[seen, 0]).min() < seat + 0.005

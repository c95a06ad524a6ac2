"""References are checked through MuJoCo's own kinematics, not ours."""

from itertools import product

import mujoco
import numpy as np
import pytest

from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.rotations import from_euler, to_quaternion, turn
from olaf_description import OLAF
from olaf_motion import phase as phases
from olaf_motion.gait import Gait
from olaf_motion.path_frame import arc
from olaf_motion.standing import StandingPoses
from olaf_motion.style import load_style

BOTTOM = np.array([[1, 1, -1], [1, -1, -1], [-1, 1, -1], [-1, -1, -1]])


@pytest.fixture(scope="module")
def olaf():
    return load_character(OLAF)


@pytest.fixture(scope="module")
def gait(olaf):
    return Gait(olaf, load_style(olaf))


def commands(ranges, count):
    inside = np.random.default_rng(1).uniform(*ranges.T, (count, len(ranges)))
    return np.vstack([list(product(*ranges)), inside])


def place(character, pose):
    """Sole corners [n, 2, 4, 3] and the centre of mass [n, 3]."""
    model, data = character.model, mujoco.MjData(character.model)
    addresses = [model.joint(name).qposadr[0] for name in character.body.names]
    corners, centres = [], []
    roots = np.hstack([pose.position, to_quaternion(from_euler(pose.attitude))])
    for root, joints in zip(roots, pose.joints, strict=True):
        data.qpos[:7], data.qpos[addresses] = root, joints
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        soles = [(data.geom(leg.sole), model.geom(leg.sole).size) for leg in character.sides]
        corners.append([g.xpos + (BOTTOM * size) @ g.xmat.reshape(3, 3).T for g, size in soles])
        centres.append(data.subtree_com[1].copy())
    return np.array(corners), np.array(centres)


def walk(character, gait, velocity, step=0.004):
    """Two cycles at a constant velocity, in the world."""
    durations = gait.at(velocity[None]).durations
    time = np.arange(0, 2 * durations.sum(), step)
    phase = np.array([phases.advance(np.zeros(1), durations, t)[0] for t in time])
    pose = gait.at(np.tile(velocity, (len(time), 1))).pose(phase, np.zeros(3))
    local, centre = place(character, pose)
    path = arc(velocity, time)
    shift = path * [1, 1, 0]
    world = turn(local, path[:, 2, None, None]) + shift[:, None, None]
    return phase, pose, local, world, turn(centre, path[:, 2]) + shift


def test_walking_references_are_sound_at_any_command(olaf, gait):
    for velocity in commands(olaf.commands.velocity, 40):
        phase, pose, local, world, _ = walk(olaf, gait, velocity)
        assert (pose.joints > olaf.body.lower + 0.02).all(), velocity
        assert (pose.joints < olaf.body.upper - 0.02).all(), velocity
        assert world[..., 2].min() > -5e-4, velocity
        assert (local[:, 0, :, 1].min(1) - local[:, 1, :, 1].max(1)).min() > 0.01, velocity
        for foot, down in enumerate(phases.in_contact(phase).T):
            for run in np.split(np.arange(len(down)), np.flatnonzero(np.diff(down)) + 1):
                if not down[run[0]]:
                    continue
                corners = world[run, foot]
                assert corners[..., 2].min(1).max() < 1e-3, velocity
                for track in corners.swapaxes(0, 1):
                    planted = track[track[:, 2] < 1e-3, :2]
                    if len(planted):
                        assert np.linalg.norm(np.ptp(planted, axis=0)) < 1e-3, velocity


def test_walking_forward_lands_on_the_heel_and_leaves_from_the_toe(olaf, gait):
    phase, _, _, world, _ = walk(olaf, gait, np.array([0.3, 0, 0]))
    own = phases.foot_phase(phase)
    toe_above_heel = world[..., 0, 2] - world[..., 2, 2]
    assert toe_above_heel[own < 0.02].min() > 0.02
    assert toe_above_heel[(own > 0.58) & (own < 0.6)].max() < -0.02
    assert world[..., 2].min(-1).max() > 0.025


@pytest.mark.parametrize("velocity", [(0, 0, 0), (0.3, 0, 0), (0.4, 0.15, 0.8), (-0.2, 0, -0.8)])
def test_the_centre_of_pressure_is_under_the_one_foot_on_the_floor(olaf, gait, velocity):
    step = 0.02
    phase, _, _, world, centre = walk(olaf, gait, np.array(velocity, dtype=float), step)
    acceleration = np.diff(centre[:, :2], 2, axis=0) / step**2
    pressure = centre[1:-1, :2] - centre[1:-1, 2:] / GRAVITY * acceleration
    own = phases.foot_phase(phase[1:-1])
    ticks, feet = np.nonzero((own > 0.15) & (own < 0.45))
    corners = world[1:-1][ticks, feet, :, :2]
    offset = pressure[ticks] - corners.mean(1)
    for edge in (corners[:, 0] - corners[:, 2], corners[:, 0] - corners[:, 1]):
        assert (np.abs((offset * edge).sum(1)) / np.square(edge).sum(1)).max() < 0.5


def test_commands_beyond_the_ranges_walk_like_the_nearest_edge(gait):
    phase, neck = np.array([0.3, 0.3]), np.zeros(3)
    pose = gait.at(np.array([[9.0, -9.0, 9.0], [0.4, -0.15, 0.8]])).pose(phase, neck)
    np.testing.assert_allclose(pose.joints[0], pose.joints[1], atol=1e-6)


def test_standing_keeps_the_feet_planted_and_the_weight_between_them(olaf):
    asked = commands(np.vstack([olaf.commands.torso, olaf.commands.neck]), 200)
    pose = StandingPoses(olaf).pose(asked[:, :4], asked[:, 4:])
    corners, centre = place(olaf, pose)
    assert np.linalg.norm(np.ptp(corners, axis=0), axis=-1).max() < 1e-3
    assert np.abs(corners[..., 2]).max() < 5e-4
    assert np.abs(centre[:, :2]).max() < 2e-3
    assert ((pose.joints > olaf.body.lower) & (pose.joints < olaf.body.upper)).all()


def test_set_points_push_the_stance_leg_against_the_weight(olaf, gait):
    cycles, mid_stance, neck = gait.at(np.zeros((1, 3))), np.array([0.8]), np.zeros(3)
    pose = cycles.pose(mid_stance, neck)
    torque = olaf.body.kp * (cycles.set_points(mid_stance, neck) - pose.joints)[0]
    knee_ahead_of_ankle = 0.135 * np.sin(pose.joints[0, 3] / 2)
    assert torque[3] == pytest.approx(-olaf.mass * GRAVITY * knee_ahead_of_ankle, rel=0.15)
    assert np.abs(torque[6:12]).max() < 2

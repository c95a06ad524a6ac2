"""Wheels against the textbook. The skater's joints are made rigid, so that he needs no policy."""

import mujoco
import numpy as np
import pytest

from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_motion.standing import neutral_pose
from olaf_sim.robot import SimulatedRobot
from olaf_sim.world import build_world

STEPS = pytest.mark.parametrize(("timestep", "reduced"), [(0.005, True), (0.002, False)])


@pytest.fixture(scope="module")
def skater():
    return load_character("skater")


def glide(skater, timestep, reduced, speed=0.0, force=(0, 0), splayed=False):
    """His velocity and a wheel's spin, after 0.5 and 1.5 s under a level force in N."""
    model = build_world(skater, timestep, reduced)
    data, pose = mujoco.MjData(model), neutral_pose(skater)
    data.qpos[:3] = pose.position[0]
    level = dict(zip(skater.legs.names, skater.legs.home, strict=True))
    for name, angle in zip(skater.body.names, pose.joints[0], strict=True):
        data.joint(name).qpos = angle if splayed else level.get(name, 0)
    for joint in map(model.joint, range(1, model.njnt)):
        if joint.name in skater.passive:
            data.joint(joint.name).qvel = speed / skater.file.skates.radius
        else:
            joint.armature = 1e4
    mujoco.mj_forward(model, data)
    data.qpos[2] -= data.geom(skater.wheels[0][0]).xpos[2] - skater.file.skates.radius
    data.qvel[0], model.opt.gravity[:2] = speed, np.array(force) / skater.mass
    seen = []
    for seconds in (0.5, 1.0):
        mujoco.mj_step(model, data, round(seconds / timestep))
        seen.append([*data.qvel[:2], data.joint(skater.passive[0]).qvel[0]])
    return seen


@STEPS
def test_he_coasts_as_the_bearings_drag_predicts(skater, timestep, reduced):
    skates, hinge = skater.file.skates, skater.model.joint(skater.passive[0])
    spinning = skater.model.body(hinge.name).inertia[1] + hinge.armature[0]
    before, after = glide(skater, timestep, reduced, speed=0.8)
    radius = after[0] / after[2]  # a little less than the wheel's, since the floor gives
    assert radius == pytest.approx(skates.radius, rel=0.1)
    slowing = 4 * skates.bearing_drag / radius / (skater.mass + 4 * spinning / radius**2)
    assert before[0] - after[0] == pytest.approx(slowing, rel=0.02)


@STEPS
def test_rolling_wheels_hold_a_side_load(skater, timestep, reduced):
    side = 0.1 * skater.mass * GRAVITY
    _, (ahead, sideways, _) = glide(skater, timestep, reduced, speed=0.8, force=(0, side))
    assert ahead > 0.5
    assert abs(sideways) < 0.005


def test_parallel_skates_roll_down_a_slope_on_which_splayed_ones_hold(skater):
    downhill = (0.04 * skater.mass * GRAVITY, 0)
    assert glide(skater, 0.002, False, force=downhill)[1][0] > 0.3
    assert abs(glide(skater, 0.002, False, force=downhill, splayed=True)[1][0]) < 0.01


def test_gazebo_refuses_passive_joints(skater):
    with pytest.raises(OlafError, match="only MuJoCo simulates"):
        SimulatedRobot(skater, sim="gazebo")

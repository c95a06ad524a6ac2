"""The floor's force against MuJoCo's inverse dynamics, and the shipped styles against both."""

import mujoco
import numpy as np
import pytest

from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.rotations import from_euler, to_quaternion
from olaf_core.signals import Pose
from olaf_description import OLAF
from olaf_motion.feasibility import check
from olaf_motion.generator import generate_cycles
from olaf_motion.ground_reaction import ground_reaction
from olaf_motion.path_frame import arc
from olaf_motion.phase import in_contact
from olaf_motion.standing import neutral_pose
from olaf_motion.style import load_style

PHASE = np.arange(60) / 60
EVEN = np.array([0.1, 0.4, 0.1, 0.4])  # s, so that the phase is the time


@pytest.fixture(scope="module")
def olaf():
    return load_character(OLAF)


def test_it_matches_inverse_dynamics_on_a_turning_bouncing_nodding_robot(olaf):
    model, data, velocity = olaf.model, olaf.zero_pose(), np.array([0.3, 0.1, 0.8])
    still, places = neutral_pose(olaf), [model.joint(n).qposadr[0] for n in olaf.body.names]

    def pose(time):
        wave = np.sin(2 * np.pi * time[:, None] + np.arange(21))
        shift = wave * np.repeat([0.02, 0.1, 0.3], [3, 3, 15])
        return Pose(still.position + shift[:, :3], shift[:, 3:6], still.joints + shift[:, 6:])

    def coordinates(time, later):
        at, path, qpos = pose(np.array([time + later])), arc(velocity, later), data.qpos.copy()
        turned = from_euler(path * [0, 0, 1])
        qpos[:3] = turned @ at.position[0] + path * [1, 1, 0]
        qpos[3:7], qpos[places] = to_quaternion(turned @ from_euler(at.attitude[0])), at.joints[0]
        return qpos

    reaction, step = ground_reaction(olaf, pose(PHASE), EVEN, velocity, PHASE), 1e-4
    for row in range(0, 60, 7):
        before, now, after = (coordinates(PHASE[row], later) for later in (-step, 0, step))
        first, second, needed = np.zeros((3, model.nv))
        mujoco.mj_differentiatePos(model, first, step, before, now)
        mujoco.mj_differentiatePos(model, second, step, now, after)
        data.qpos, data.qvel = now, (first + second) / 2
        mujoco.mj_forward(model, data)
        data.qacc = (second - first) / step
        mujoco.mj_rne(model, data, 1, needed)
        force = needed[:3]
        moment = data.xmat[1].reshape(3, 3) @ needed[3:6] + np.cross(now[:3], force)
        assert reaction.force[row] == pytest.approx(force / olaf.mass / GRAVITY, abs=3e-3)
        assert reaction.pressure[row] == pytest.approx(
            moment[[1, 0]] * [-1, 1] / force[2], abs=2e-3
        )


def test_standing_still_is_supported_by_two_feet_and_not_by_one(olaf):
    pose = Pose(*(np.repeat(part, 60, 0) for part in vars(neutral_pose(olaf)).values()))
    margin = ground_reaction(olaf, pose, EVEN, np.zeros(3), PHASE).margin
    length, width, _ = olaf.model.geom("l_sole").size
    expected = np.where(in_contact(PHASE).all(1), length, width - 0.17 / 2)
    assert margin == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["sneaky", "bouncy"])
def test_a_shipped_style_is_within_his_limits_and_balanced_at_its_samples(olaf, name):
    style = load_style(olaf.with_gait(name))
    assert check(olaf, style).problems == []
    velocity = np.array([sample.velocity for sample in style.samples.values()])
    cycles = generate_cycles(olaf, style, velocity, PHASE)
    for row, command in enumerate(velocity):
        pose = Pose(*(part[row] for part in vars(cycles.pose).values()))
        reaction = ground_reaction(olaf, pose, cycles.durations[row], command, PHASE)
        assert reaction.margin.min() > 0 and reaction.force[:, 2].min() > 0.5, command

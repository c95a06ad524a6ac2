"""Footwork becomes poses that keep planted feet still and the weight over them."""

import mujoco
import numpy as np
import pytest

from olaf_core import GRAVITY, TICK, rotations
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.footwork import LEG_CHANNELS, Footwork, Step
from olaf_motion.footwork.check import Plan
from olaf_motion.footwork.planner import LEAD_IN, pendulum_path
from olaf_motion.footwork.routine import Routine
from olaf_motion.phase import smoothstep
from olaf_motion.standing import neutral_pose

STEPS = (
    Step("left", 0.2, 0.5, (0.1, 0.03), 0.3),
    Step("right", 0.6, 0.9, (0.18, 0.04), 0.3),
    Step("left", 1.3, 2.6),
    Step("right", 2.8, 3.1, (0.21, 0.04)),
)


@pytest.fixture(scope="module")
def olaf():
    return load_character(OLAF)


def footwork(steps=(), seconds=3.2, **held):
    """Each channel rises to its value, and stays there to the end."""
    times = np.arange(round(seconds / TICK) + 1) * TICK
    curves = np.zeros((len(times), len(LEG_CHANNELS)))
    for name, value in held.items():
        curves[:, LEG_CHANNELS.index(name)] = value * smoothstep(times, 1.0, 1.8)
    return Footwork(steps, curves)


@pytest.fixture(scope="module")
def plan(olaf):
    return Plan(olaf, footwork(STEPS, pelvis_pitch=0.25, left_foot_forward=0.08))


def by_mujoco(olaf, pose):
    """The soles' centres, centre of mass and angular momentum, with none of our kinematics."""
    model, data = olaf.model, olaf.zero_pose()
    joints = [model.joint(name).qposadr[0] for name in olaf.body.names]
    rows = []
    for position, attitude, angles in zip(*vars(pose).values(), strict=True):
        data.qpos[:3], data.qpos[joints] = position, angles
        data.qpos[3:7] = rotations.to_quaternion(rotations.from_euler(attitude))
        rows.append(data.qpos.copy())
    soles, centres, spins = [], [], []
    for before, now, after in zip(rows, rows[1:], rows[2:], strict=False):
        data.qpos = now
        mujoco.mj_differentiatePos(model, data.qvel, 2 * TICK, before, after)
        mujoco.mj_forward(model, data)
        mujoco.mj_subtreeVel(model, data)
        soles.append([data.geom(side.sole).xpos.copy() for side in olaf.sides])
        centres.append(data.subtree_com[1].copy())
        spins.append(data.subtree_angmom[1].copy())
    return np.array(soles), np.array(centres), np.array(spins)


def test_the_pendulum_path_solves_its_equation():
    pressure = np.random.default_rng(0).normal(size=(80, 2)).repeat(4, 0)
    path = pendulum_path(pressure, 0.4)
    found = path[1:-1] - 0.4 / GRAVITY * np.diff(path, 2, axis=0) / TICK**2
    assert np.abs(found - pressure[1:-1]).max() < 0.1 * pressure.std()


def test_planted_feet_stay_still_and_land_where_they_are_sent(olaf, plan):
    soles, down = by_mujoco(olaf, plan.pose)[0], plan.contact[1:-1]
    assert plan.problems == [] and plan.slow_by() == 1
    assert np.abs(np.diff(soles, axis=0))[down[1:] & down[:-1]].max() < 2e-4
    assert soles[-1, :, :2].mean(0) == pytest.approx([0.21, 0.04], abs=1e-3)
    assert np.linalg.norm(soles[-1, 0] - soles[-1, 1]) == pytest.approx(0.17, abs=1e-3)
    assert soles[round(2.0 / TICK), 0, 2] - soles[0, 0, 2] > 0.03


def test_the_true_centre_of_pressure_stays_near_the_middle_of_the_standing_foot(olaf, plan):
    soles, centre, spin = by_mujoco(olaf, plan.pose)
    force = np.diff(centre, 2, axis=0) / TICK**2 + [0, 0, GRAVITY]
    torque = (spin[2:] - spin[:-2]) / (2 * TICK) / olaf.mass
    lever = centre[1:-1, 2:] * force[:, :2] + torque[:, [1, 0]] * [1, -1]
    pressure = centre[1:-1, :2] - lever / force[:, 2:]
    on_right = ~plan.contact[2:-2, 0]
    assert on_right.sum() > 60
    assert np.abs(pressure - soles[1:-1, 1, :2])[on_right].mean() < 0.004


def test_it_begins_and_ends_standing_though_the_keys_do_not(olaf, plan):
    frames = Routine.of(plan, 0.03).frames
    standing = neutral_pose(olaf).joints[0, :12]
    assert np.abs(frames["legs"][[0, -1]] - standing).max() < 0.03
    assert frames["standing"][[0, LEAD_IN, -1]].tolist() == [1, 0, 1]


@pytest.mark.parametrize("seconds", [0.1, 0.7, 1.05, 2.2, 3.3, 4.6])
def test_an_early_ending_joins_on_smoothly_and_ends_standing(olaf, plan, seconds):
    routine, tick = Routine.of(plan, 0.03), round(seconds / TICK)
    ending = routine.ending(tick)
    whole = np.concatenate([routine.frames[:tick], ending])
    fastest = np.abs(np.diff(routine.frames["legs"], axis=0)).max()
    assert np.abs(np.diff(whole["legs"], axis=0)).max() < 1.5 * fastest
    assert whole["contact"].any(1).all() and len(ending) * TICK < 2.6
    assert np.abs(ending["legs"][-1] - routine.frames["legs"][-1]).max() < 0.02


def test_in_a_hop_the_floor_carries_nothing(olaf):
    hop = Plan(olaf, footwork([Step(foot, 0.7, 0.86) for foot in ("left", "right")], 1.0))
    flying = np.flatnonzero(~hop.contact.any(1))
    fall = np.diff(hop.pose.position[flying, 2], 2) / TICK**2
    assert hop.problems == [] and fall == pytest.approx(-GRAVITY, rel=0.05)


@pytest.mark.parametrize(
    ("asked", "channel", "when", "words", "slower"),
    [
        (footwork([Step("left", 0.2, 0.35)], 1), "steps", 0.2, "needs 0.22 s", 1.5),
        (
            footwork([Step("left", 0.2, 0.6), Step("right", 0.5, 0.9)], 1),
            "steps",
            0.5,
            "down",
            None,
        ),
        (footwork([Step("left", 0.2, 0.6, (0.7, 0))], 1), "pelvis_height", None, "reach", None),
        (footwork([Step("left", 0.2, 0.6, (0, -0.1))], 1), "steps", None, "feet touch", None),
        (footwork([Step(f, 0, 0.16) for f in ("left", "right")], 1), "steps", 0, "crouch", None),
        (footwork([], 2, left_foot_up=0.05), "left_foot_up", 1.8, "add a step", None),
        (footwork([], 2, pelvis_height=-0.09), "pelvis_height", None, "for a fall", None),
        (footwork([], 2, pelvis_pitch=0.7), "pelvis_pitch", 1.8, "beyond ±0.5", None),
        (footwork([], 2, left_foot_pitch=0.3, right_foot_pitch=0.3), None, None, "an edge", None),
    ],
)
def test_what_cannot_be_done_is_named(olaf, asked, channel, when, words, slower):
    plan = Plan(olaf, asked)
    (fault,) = [each for each in plan.problems if words in each.message]
    assert channel in (None, fault.channel) and when in (None, fault.time)
    assert plan.slow_by() == slower


def test_a_move_that_is_too_sharp_passes_once_it_is_slowed_as_told(olaf):
    curves = np.zeros((50, len(LEG_CHANNELS)))
    curves[:, LEG_CHANNELS.index("pelvis_height")] = -0.07 * smoothstep(np.arange(50), 20, 24)
    sharp = Footwork((), curves)
    factor = Plan(olaf, sharp).slow_by()
    assert factor > 1 and Plan(olaf, sharp.slowed(factor)).problems == []
    with pytest.raises(OlafError, match=r"at 0\.4\d* s"):
        Routine.checked(olaf, sharp, 0.03)

"""The model-based controller's parts, against mathematics that they do not use."""

import mujoco
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import lsq_linear
from scipy.spatial.transform import Rotation

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_policy.controllers import check_law
from olaf_policy.controllers.dcm import stepping, whole_body
from olaf_policy.controllers.dcm.plan import plan_cycle

CHARACTER = load_character(OLAF)
SAMPLES, CYCLE = 400, 0.6
TIME = np.arange(SAMPLES) * CYCLE / SAMPLES
SECONDS = np.full((1, SAMPLES), CYCLE / SAMPLES)


def test_on_point_feet_at_one_height_the_plan_has_the_textbook_offset():
    width, natural = 0.17, 5.0
    sides = np.sign(np.sin(2 * np.pi * TIME / CYCLE).round(9)) * width / 2
    pivot = np.column_stack([0 * sides, sides])[None]
    plan = plan_cycle(pivot, np.full((1, SAMPLES), natural**2), SECONDS, np.zeros((1, 3)))
    np.testing.assert_allclose(plan.frequency, natural)
    offset = width / (1 + np.exp(natural * CYCLE / 2))
    assert width / 2 - plan.dcm[0, 0, 1] == pytest.approx(offset, abs=5e-4)


def test_a_bouncing_pendulum_on_a_curve_moves_as_the_plan_says():
    forward, turning, beat = 0.3, 0.8, 2 * np.pi / CYCLE

    def stiffness(t):
        bounce = 0.01 * np.cos(2 * beat * t)
        return (9.81 - 4 * beat**2 * bounce) / (0.38 + bounce)

    def pivot(t):  # points are complex numbers
        return 0.03 * np.cos(2 * beat * t) + 0.08j * np.sin(beat * t)

    def on_floor(t, point):
        facing = np.exp(1j * turning * t)
        return forward * (facing - 1) / (1j * turning) + facing * point

    planned = np.column_stack([pivot(TIME).real, pivot(TIME).imag])[None]
    plan = plan_cycle(planned, stiffness(TIME)[None], SECONDS, np.array([[forward, 0, turning]]))
    centre, dcm = (on_floor(TIME, each[0] @ [1, 1j]) for each in (plan.centre, plan.dcm))
    position, velocity = solve_ivp(
        lambda t, y: [y[1], stiffness(t) * (y[0] - on_floor(t, pivot(t)))],
        (0, CYCLE),
        [centre[0], plan.frequency[0, 0] * (dcm[0] - centre[0])],
        t_eval=TIME,
        rtol=1e-9,
        atol=1e-12,
    ).y
    assert np.ptp(plan.frequency) > 0.5  # so a constant ω would not do
    assert np.abs(position - centre).max() < 3e-4
    assert np.abs(position + velocity / plan.frequency[0] - dcm).max() < 3e-4


@pytest.mark.parametrize("error", [(0.005, 0), (0.08, 0.01), (-0.02, 0.07), (0.3, -0.3)])
def test_the_step_is_the_bounded_least_squares_one(error):
    lever, growth, timing, wanted = np.array([0.02, 0.05]), 0.9, 0.01, np.array([0.01, 0])
    bounds = np.array([[-0.03, -0.02, -0.2, -0.03, -0.4], [0.03, 0.02, 0.2, 0.15, 1]])

    def residuals(unknowns):
        ankle, shift, stretch = unknowns[:2], unknowns[2:4], unknowns[4]
        left = (error - ankle + growth * lever * stretch) * np.exp(growth) - shift
        costs = [stepping.REMAINDER_WEIGHT**0.5 * left, stepping.ANKLE_WEIGHT**0.5 * ankle]
        return np.hstack([*costs, shift - wanted, timing**0.5 * stretch])

    none = residuals(np.zeros(5))
    slopes = np.column_stack([residuals(unit) - none for unit in np.eye(5)])
    best = lsq_linear(slopes, -none, bounds, method="bvls").x
    step = stepping.adjust_step(np.array(error), lever, growth, wanted, bounds, timing)
    np.testing.assert_allclose([*step.shift, step.stretch], best[2:], atol=1e-5)


class Solved:
    """The whole-body QP in a random state near standing, with MuJoCo's model beside it."""

    def __init__(self, push=0.0, most=(2.0, 2.0), knee=None):
        random, pose, joints = np.random.default_rng(0), neutral_pose(CHARACTER), CHARACTER.body
        angles = pose.joints[0] + random.normal(0, 0.05, len(joints))
        attitude = Rotation.from_rotvec([0.05, -0.1, 0.7]).as_quat(scalar_first=True)
        self.velocity = random.normal(0, 0.5, 6 + len(joints))
        self.goal = random.normal(0, 0.2, 18 + len(joints))
        self.goal[0] += push
        if knee:
            angles[3], self.velocity[9], self.goal[21] = knee
        self.body, self.configuration = (
            whole_body.WholeBody(CHARACTER),
            np.r_[0, 0, 0.3, attitude, angles],
        )
        _, self.soles, turns = self.body.place(self.configuration)
        self.corners = self.body.corners @ turns.swapaxes(1, 2)
        weights = np.repeat([1e4, 1, 1e5, 1e-3], [3, 3, 12, len(joints)])
        weights[21] = 1e6 if knee else weights[21]
        self.problem = self.body.pose(
            self.velocity, self.goal, weights, self.corners, np.array(most)
        )
        self.answer = self.problem.solve()
        self.acceleration, edges = np.split(self.answer, [len(self.velocity)])
        rays = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]) * whole_body.FRICTION
        self.forces = edges.reshape(-1, 4, 4) @ np.c_[rays, np.ones(4)] * CHARACTER.mass * 9.81


def test_mujoco_s_inverse_dynamics_agree_with_the_qp_s_torques_and_forces():
    solved, model = Solved(), CHARACTER.spec().compile()
    dofs = np.r_[:6, [model.joint(name).dofadr[0] for name in CHARACTER.body.names]]
    model.dof_armature[dofs[6:]] = [each.armature for each in CHARACTER.body.actuators]
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    data = mujoco.MjData(model)
    data.qpos = CHARACTER.zero_pose().qpos
    data.qpos[np.r_[:7, dofs[6:] + 1]] = solved.configuration
    data.qvel[dofs], data.qacc[dofs] = solved.velocity, solved.acceleration
    mujoco.mj_inverse(model, data)
    applied, points = np.zeros(model.nv), solved.soles[:, None] + solved.corners
    applied[dofs[6:]] = solved.problem.torque(solved.answer)
    for leg, forces, corners in zip(CHARACTER.sides, solved.forces, points, strict=True):
        foot = model.geom(leg.sole).bodyid[0]
        for force, corner in zip(forces, corners, strict=True):
            mujoco.mj_applyFT(model, data, force, np.zeros(3), corner, foot, applied)
    np.testing.assert_allclose(applied[dofs], data.qfrc_inverse[dofs], atol=1e-3)
    np.testing.assert_allclose(solved.problem.force(solved.answer), solved.forces.sum((0, 1)))


def test_the_centre_of_mass_and_the_soles_accelerate_as_asked():
    solved, instant = Solved(), 1e-3

    def places(seconds):
        moved = solved.velocity * seconds + solved.acceleration * seconds**2 / 2
        now = solved.configuration
        turned = Rotation.from_quat(now[3:7], scalar_first=True) * Rotation.from_rotvec(moved[3:6])
        then = np.r_[now[:3] + moved[:3], turned.as_quat(scalar_first=True), now[7:] + moved[6:]]
        return np.vstack(solved.body.place(then)[:2])

    found = (places(instant) - 2 * places(0) + places(-instant)) / instant**2
    np.testing.assert_allclose(
        found, solved.goal[[range(3), range(6, 9), range(12, 15)]], atol=0.02
    )


def test_an_absurd_goal_keeps_to_friction_torque_and_a_landing_foot_s_load():
    solved = Solved(push=500.0, most=(0.2, 2.0))
    shear, normal = np.abs(solved.forces[..., :2]).sum(-1), solved.forces[..., 2]
    assert (shear <= whole_body.FRICTION * normal + 0.01).all()
    assert normal[0].sum() <= 0.2 * CHARACTER.mass * 9.81 + 0.01
    used = np.abs(solved.problem.torque(solved.answer)) / CHARACTER.body.max_torque
    assert used.max() == pytest.approx(whole_body.TORQUE_SHARE, abs=1e-4)


def test_a_joint_that_runs_at_its_stop_is_braked_whatever_is_asked():
    assert Solved(most=(0, 2), knee=(1.0, -2.0, -30)).acceleration[9] < -20
    assert Solved(most=(0, 2), knee=(0.15, -2.0, -30)).acceleration[9] > 10


def test_an_unknown_controller_and_policies_for_an_untrained_one_are_refused():
    with pytest.raises(OlafError, match=r"controller 'mpc'.*dcm, learned"):
        check_law("mpc", None)
    with pytest.raises(OlafError, match="runs no policies"):
        check_law("dcm", OLAF / "policies")

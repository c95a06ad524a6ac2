import mujoco
import numpy as np

from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.rotations import from_euler, to_quaternion
from olaf_description import OLAF
from olaf_motion.demands import standing_demands
from olaf_motion.feasibility import check
from olaf_motion.style import load_style


def test_olaf_s_gait_is_within_his_limits():
    olaf = load_character(OLAF)
    assert check(olaf, load_style(olaf)).problems == []


def test_standing_torques_balance_gravity_and_the_floor_as_mujoco_has_them():
    olaf = load_character(OLAF)
    demands = standing_demands(olaf, np.array([[0.1, -0.1, 0.1, -0.02]]), np.array([[0.3, 0.5, 0]]))
    model, data, pose = olaf.model, olaf.zero_pose(), demands.pose
    data.qpos[:7] = [*pose.position[0, 0], *to_quaternion(from_euler(pose.attitude[0, 0]))]
    for name, angle in zip(olaf.body.names, pose.joints[0, 0], strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_forward(model, data)
    floor, half = np.zeros(model.nv), np.array([0, 0, olaf.mass * GRAVITY / 2])
    for leg in olaf.sides:
        point, body = data.geom(leg.sole).xpos * [1, 1, 0], model.geom(leg.sole).bodyid[0]
        mujoco.mj_applyFT(model, data, half, np.zeros(3), point, body, floor)
    dofs = [model.joint(name).dofadr[0] for name in olaf.body.names]
    np.testing.assert_allclose(demands.torque[0, 0], (data.qfrc_bias - floor)[dofs], atol=0.01)

"""The SDF's numbers, put together by hand and compared with the model's."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from olaf_core.character import load_character
from olaf_core.sdf import link_of, sdf_model
from olaf_description import OLAF


def numbers(element, path):
    return np.array(element.findtext(path).split(), dtype=float)


def test_every_link_has_the_model_s_mass_centre_and_inertia_in_any_pose():
    character = load_character(OLAF)
    model, sdf = character.model, sdf_model(character)
    data = mujoco.MjData(model)
    data.qpos[:3], data.qpos[7:] = 0, np.random.default_rng(0).uniform(-1, 1, model.nq - 7)
    mujoco.mj_kinematics(model, data)
    joints = {joint.findtext("child"): joint for joint in sdf.findall("joint")}
    frames = {"base_link": (np.zeros(3), Rotation.identity())}
    assert len(sdf.findall("link")) == model.nbody - 1
    for link in sdf.findall("link"):
        name = link.get("name")
        if name in joints:
            joint, pose = joints[name], numbers(link, "pose")
            origin, turn = frames[link.find("pose").get("relative_to")]
            bend = numbers(joint, "axis/xyz") * data.joint(joint.get("name")).qpos
            own = Rotation.from_euler("xyz", pose[3:]) * Rotation.from_rotvec(bend)
            frames[name] = origin + turn.apply(pose[:3]), turn * own
            ends = [float(joint.findtext(f"axis/limit/{end}")) for end in ("lower", "upper")]
            assert ends == list(model.joint(joint.get("name")).range)
        (origin, turn), body, state = frames[name], model.body(name), data.body(name)
        assert numbers(link, "inertial/mass") == body.mass
        centre = origin + turn.apply(numbers(link, "inertial/pose")[:3])
        np.testing.assert_allclose(centre, state.xipos, atol=1e-9)
        keys = [["".join(sorted(a + b)) for b in "xyz"] for a in "xyz"]
        tensor = [[float(link.findtext(f"inertial/inertia/i{key}")) for key in row] for row in keys]
        axes, principal = turn.as_matrix(), state.ximat.reshape(3, 3)
        expected = principal * body.inertia @ principal.T
        np.testing.assert_allclose(axes @ tensor @ axes.T, expected, atol=1e-10)
    assert link_of(sdf, "l_sole").findtext("collision/geometry/box/size") == "0.135 0.09 0.04"

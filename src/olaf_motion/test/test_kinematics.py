import shutil

import mujoco
import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.rotations import from_euler, inverse, rotate, to_rotation_vector
from olaf_core.signals import Pose
from olaf_description import OLAF
from olaf_motion.generator import generate_cycles
from olaf_motion.kinematics import Kinematics
from olaf_motion.standing import StandingPoses
from olaf_motion.style import load_style


def edited(tmp_path, **changes):
    folder = shutil.copytree(OLAF, tmp_path / "robot", ignore=shutil.ignore_patterns("policies"))
    for name, pairs in changes.items():
        path = folder / {"model": "model.xml", "file": "character.yaml"}[name]
        text = path.read_text(encoding="utf-8")
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        path.write_text(text, encoding="utf-8")
    return load_character(folder)


@pytest.fixture
def skewed(tmp_path):
    """With the rotated frames and off-centre hinges that CAD exporters write."""
    frame = ('<body name="left_shank"', '<body name="left_shank" euler="0.3 -0.2 0.5"')
    hinge = ('<joint name="right_knee"', '<joint name="right_knee" pos="0.01 0.02 0.03" ref="-0.2"')
    return edited(tmp_path, model=[frame, hinge])


def test_soles_and_centre_of_mass_agree_with_mujoco(skewed):
    model, data, body = skewed.model, mujoco.MjData(skewed.model), skewed.body
    kinematics = Kinematics(skewed)
    data.qpos[:3] = 0
    for joints in np.random.default_rng(0).uniform(body.lower, body.upper, (20, len(body))):
        for name, angle in zip(body.names, joints, strict=True):
            data.joint(name).qpos = angle
        mujoco.mj_forward(model, data)
        soles = kinematics.soles(joints)
        for side, leg in enumerate(skewed.sides):
            rotation = data.geom(leg.sole).xmat.reshape(3, 3)
            bottom = data.geom(leg.sole).xpos - rotation[:, 2] * model.geom(leg.sole).size[2]
            np.testing.assert_allclose(soles.position[side], bottom, atol=1e-12)
            np.testing.assert_allclose(soles.rotation[side], rotation, atol=1e-12)
        np.testing.assert_allclose(
            kinematics.centre_of_mass(joints), data.subtree_com[1], atol=1e-12
        )


def test_the_jacobian_matches_finite_differences(skewed):
    kinematics, step = Kinematics(skewed), 1e-7
    joints = np.random.default_rng(0).uniform(skewed.legs.lower, skewed.legs.upper)
    soles, jacobian = kinematics.soles_and_jacobian(joints)
    moved = kinematics.soles(joints + step * np.hstack([np.eye(6), np.eye(6)]))
    turned = to_rotation_vector(moved.rotation @ inverse(soles.rotation))
    numerical = np.dstack([moved.position - soles.position, turned]) / step
    np.testing.assert_allclose(jacobian, numerical.swapaxes(0, 1), atol=1e-5)


def test_legs_of_five_joints_still_put_their_feet_in_place(tmp_path):
    model, file = [], []
    for side in ("left", "right"):
        model += [(f'<joint name="{side}_ankle_roll" axis="1 0 0" range="-0.6 0.6"/>', "")]
        file += [(f", {side}_ankle_roll]", "]"), (f"  {side}_ankle_roll:", "  #")]
    robot = edited(tmp_path, model=model, file=file)
    phase = np.arange(20) / 20
    velocity = np.array([[0.0, 0, 0], [0.2, 0, 0]])
    pose = generate_cycles(robot, load_style(robot), velocity, phase).pose
    soles = Kinematics(robot).soles(pose.joints).position
    right = (pose.position + rotate(from_euler(pose.attitude), soles[..., 1, :]))[:, 3:9]
    assert pose.joints.shape[-1] == 13
    assert np.abs(right[..., 1] + 0.085).max() < 1e-3
    # The sole rolls with the leg, so it is its edge that is on the floor.
    planted = Pose(*(values[:, 3:9].reshape(12, -1) for values in vars(pose).values()))
    assert np.abs(Kinematics(robot).corner_heights(planted)[:, 1].min(1)).max() < 1e-3


def test_a_stance_out_of_reach_is_explained(tmp_path):
    robot = edited(tmp_path, file=[("height: 0.295", "height: 0.35")])
    with pytest.raises(OlafError, match=r"miss the floor.*stance\.height"):
        StandingPoses(robot)


def test_a_gait_out_of_reach_names_the_velocity():
    olaf = load_character(OLAF)
    with pytest.raises(OlafError, match=r"out of reach at forward 2\.00"):
        generate_cycles(olaf, load_style(olaf), np.array([[2.0, 0, 0]]), np.arange(20) / 20)

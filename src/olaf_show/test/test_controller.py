import contextlib
import copy

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_show.controller import ShowController
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission

CHARACTER = load_character(OLAF)
SHOW = CHARACTER.show
JAW = SHOW.names.index("jaw")
POSES = np.random.default_rng(0).uniform(SHOW.lower, SHOW.upper, (500, len(SHOW)))
FILES = ("show.yaml", "show_maps.yaml", "jaw_calibration.yaml")


def test_the_shipped_maps_reach_each_pose_through_the_exact_linkages():
    targets = ShowController(CHARACTER).targets(POSES)
    reached = Transmission(load_mechanisms(CHARACTER)).to_joints(targets.position)
    worst = dict(zip(SHOW.names, np.degrees(abs(reached - POSES).max(axis=0)), strict=True))
    assert 0.1 < max(worst["eye_pitch"], worst["eyelid"]) < 1
    assert 0.1 < max(worst["left_arm_pitch"], worst["right_arm_pitch"]) < 2
    assert worst["left_arm_swing"] == worst["left_eye_yaw"] == 0


def test_the_jaw_s_target_leads_by_the_torque_over_the_gain_up_to_the_limit(folder):
    (folder / FILES[2]).write_text("{format: 1, joint: jaw, c0: 1, c1: 4, c_cos: -0.5}")
    pose = np.zeros((2, len(SHOW)))
    pose[:, JAW] = 0.2, 0.5
    targets = ShowController(load_character(folder)).targets(pose)
    torque = (targets.kp * (targets.position - pose))[:, JAW]
    assert torque == pytest.approx([1.8 - 0.5 * np.cos(0.2), SHOW.max_torque[JAW]])


def test_a_pose_beyond_the_range_is_held_at_its_end():
    far, end = map(ShowController(CHARACTER).targets, (SHOW.upper[None] + 1e9, SHOW.upper[None]))
    np.testing.assert_array_equal(far.position, end.position)


def test_without_the_files_every_joint_is_direct(folder):
    for name in FILES:
        (folder / name).unlink()
    np.testing.assert_array_equal(
        ShowController(load_character(folder)).targets(POSES).position, POSES
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("show.yaml", "0.0135", "0.0136", "stale for eyelid, whose"),
        ("show.yaml", "0.98,", "0.97,", "stale for left_arm_pitch, right_arm_pitch, whose"),
        ("model.xml", 'range="-0.9 1.2"', 'range="-0.9 1.1"', "stale for left_arm_pitch, whose"),
        ("show_maps.yaml", "  eyelid:", "  eyelash:", "no map for eyelid; run: olaf show fit"),
        ("model.xml", '"-0.3 1.4"', '"-0.3 2.4"', "eyelid: the range [-0.3, 2.4] meets a singul"),
        ("show.yaml", "[-0.051, 0.014]", "[-0.051, 0.004]", "singularity at eye_pitch = "),
        ("show.yaml", "[-0.051, 0.014]", "[-0.025, 0.0075]", "singularity at eye_pitch = 0.00"),
        ("show.yaml", "[0.98, 0.15, 0.12]", "[0.5, 0.8, 0.12]", "rad and left_arm_swing = "),
        ("show.yaml", "[-0.045, 0.03]", "[-0.002, 0.049]", "jaw.upper: the range"),
        ("show.yaml", "[-0.051, 0.014]", "[-0.05, 0]", "eye_pitch: the crank has no length"),
        ("show.yaml", "[0.07, -0.38, -0.92]", "[2, 0, 0]", "the rocker has no length"),
        ("show.yaml", "[0.98, 0.15, 0.12]", "[0, 0, 0]", "motor is a direction"),
        ("show.yaml", "-0.051,", "-0,051,", "not a comma"),
        ("show.yaml", "  eyelid:", "  eye_lid:", "'eye_lid' (did you mean 'eyelid'?); valid: "),
        ("show.yaml", "swing: right_arm_swing", "swing: eyelid", "'eyelid' already has its part"),
        ("show.yaml", "[0.4, 0.33]", "[0.2, 0.33]", "openings must rise"),
        ("jaw_calibration.yaml", "joint: jaw", "joint: beak", "'beak', but the jaw is 'jaw'"),
    ],
)
def test_a_mistake_is_refused_by_name(folder, edit, name, old, new, message):
    edit(name, old, new)
    with pytest.raises(OlafError) as caught:
        ShowController(load_character(folder))
    assert message in str(caught.value)
    assert str(folder) in str(caught.value)


def test_the_same_geometry_saved_another_way_is_not_stale(folder, edit):
    edit("show.yaml", "pivot: [-0.05, 0]", "Pivot: [-5e-2, -0.0]")
    edit("show.yaml", "[0.85, 0.8]", "[0.85, 0.9]")  # the fabric is in no map
    for name in FILES:
        text = (folder / name).read_text(encoding="utf-8")
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    mine, shipped = (ShowController(c).targets(POSES) for c in (load_character(folder), CHARACTER))
    np.testing.assert_array_equal(mine.position, shipped.position)


@settings(
    max_examples=20,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.sampled_from(FILES), st.floats(0.3, 1), st.text("-.,0159e[]{}: \n", max_size=4))
def test_a_damaged_file_is_refused_or_gives_finite_targets(folder, name, place, damage):
    text = (OLAF / name).read_text(encoding="utf-8")
    at = round(place * len(text))
    (folder / name).write_text(text[:at] + damage + text[at + 2 :], encoding="utf-8")
    character = copy.copy(CHARACTER)
    character.folder = folder
    with contextlib.suppress(OlafError):
        assert np.isfinite(ShowController(character).targets(POSES).position).all()
    (folder / name).write_text(text, encoding="utf-8")

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from olaf_animation.authoring.bvh import read_bvh
from olaf_animation.authoring.importing import import_bvh
from olaf_animation.authoring.scaling import REACH
from olaf_animation.channels import Channels
from olaf_animation.check import check_clip
from olaf_animation.curves import sample
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF

CHARACTER = load_character(OLAF)
# The file's axes as rows, in the robot's forward, left and up.
BLENDER = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
MOCAP = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
X_UP = np.array([[0, 0, 1], [0, -1, 0], [1, 0, 0]])
# Offsets from the parent, and yaw, pitch and roll, in the robot's axes. Neck and head share a turn.
SKELETON = {
    "Hips": ((0, 0, 1), (0.1, 0.05, 0)),
    "rig:Neck": ((0, 0, 0.5), (0.5, 0, 0)),
    "rig:Head": ((0, 0, 0.1), (0, 0.3, -0.2)),
    "Upper Arm.L": ((0, 0.2, 0.4), (-0.6, 0, 0.9)),
    "Upper Arm.R": ((0, -0.2, 0.4), (0, 0, 0.5)),
}
POSE = {
    "torso_pitch": 0.05,
    "torso_yaw": 0.1,
    "torso_height": -0.06 * CHARACTER.standing_height,
    "neck_yaw": 0.5,
    "neck_pitch": 0.3,
    "neck_roll": -0.2,
    "left_arm_swing": 0.6,
    "left_arm_pitch": 0.9,
    "right_arm_pitch": -0.5,
}


def capture(order="XYZ", axes=BLENDER, rate=24, facing=0.0, shares=None):
    """Into `POSE` in a second, laid out as Blender does an armature with several roots."""
    shares = np.linspace(0, 1, rate + 1) ** 2 if shares is None else shares
    lines, columns = ["HIERARCHY", "ROOT __0", "{", "OFFSET 0.0 0.0 0.0", "CHANNELS 0"], []
    tip = ["End Site", "{", "OFFSET 0 0 0.1", "}", "}"]
    for name, (offset, angles) in SKELETON.items():
        turn, shift = (
            Rotation.from_euler("ZYX", np.outer(shares, angles)),
            np.outer(shares, [0] * 3),
        )
        if name == "Hips":
            turn, shift = Rotation.from_euler("Z", facing) * turn, np.outer(shares, [0, 0, -0.06])
        turn = Rotation.from_matrix(axes @ turn.as_matrix() @ axes.T)
        columns += [(offset + shift) @ axes.T, turn.as_euler(order, degrees=True)]
        lines += [f"JOINT {name}", "{", "OFFSET {} {} {}".format(*axes @ offset)]
        lines += ["CHANNELS 6 Xposition Yposition Zposition " + "rotation ".join([*order, ""])]
        lines += {"Hips": [], "rig:Neck": [], "rig:Head": [*tip, "}"]}.get(name, tip)
    lines += ["}", "}", "MOTION", f"Frames: {len(shares)}", f"Frame Time: {1 / rate:.6f}"]
    lines += [" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns)]
    return "\n".join(lines) + "\n"


@pytest.fixture
def load(tmp_path):
    def run(text, bone_map=None, **axes):
        (tmp_path / "take.bvh").write_bytes(text if isinstance(text, bytes) else text.encode())
        (tmp_path / "map.yaml").write_text(f"format: 1\n{bone_map}")
        map_path = bone_map and tmp_path / "map.yaml"
        return import_bvh(CHARACTER, tmp_path / "take.bvh", map_path, **axes)

    return run


def ending(imported):
    return {name: keys[-1].value for name, keys in imported.clip.channels.items()}


@pytest.mark.parametrize("order", ["".join(order) for order in permutations("XYZ")])
@pytest.mark.parametrize(("axes", "rate"), [(BLENDER, 24), (MOCAP, 120), (X_UP, 30)])
def test_any_order_up_axis_and_rate_give_the_same_clip(load, order, axes, rate):
    imported = load(capture(order, axes, rate))
    assert ending(imported) == pytest.approx(POSE, abs=1e-3)
    assert (imported.clip.duration, imported.limited) == (1.0, [])
    keys = imported.clip.channels["neck_yaw"]
    assert len(keys) < 10 and sample(keys, np.array(0.5)) == pytest.approx(0.5 / 4, abs=0.017)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(".", ","),
        lambda text: text.lower().replace("\n{", " {") + "\n\n",
        lambda text: text.replace(" ", "\t"),
    ],
)
def test_a_file_saved_another_way_reads_the_same(load, save):
    assert ending(load(save(capture()))) == pytest.approx(POSE, abs=1e-3)


def test_the_way_that_the_actor_faces_does_not_matter(load):
    assert ending(load(capture(facing=2.0))) == pytest.approx(POSE, abs=1e-3)


def test_a_map_sets_rest_frame_gain_and_offset(load):
    entry = "{bone: neck, channels: neck_yaw, gain: 2, offset: {neck_yaw: 0.1}}"
    imported = load(capture(facing=1.0), f"rest_frame: 25\nbones: [{entry}]")
    keys = imported.clip.channels["neck_yaw"]
    assert keys[-1].value == 0.1 and keys[0].value == pytest.approx(-0.8 * REACH)
    assert "neck_yaw at 0 s: -0.89" in str(imported.limited[0])


def test_a_jump_is_slowed_and_reported(load):
    imported = load(capture(rate=50, shares=np.repeat([0, 1], 25)))
    assert "neck_yaw at 0.48 s: 25 rad/s was slowed" in "".join(map(str, imported.limited))
    assert check_clip(imported.clip, Channels(CHARACTER)) == []
    assert ending(imported) == pytest.approx(POSE, abs=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("HIERARCHY", "Kaydara FBX", "not a BVH file"),
        ("Frames: 25", "Frames: 1000000", "announces 1e\\+06 frames, and holds 25"),
        ("0.041667", "0", "Frame Time must be at least"),
        ("0.041667", "99", "lasts 2376 s"),
        ("0.041667", "nan", "line 46: a value is not finite"),
        ("0.041667\n", "0.041667\n1 2\n", "line 47: 2 values for 30 channels"),
        ("Xrotation", "Wrotation", "line 9: unknown channel 'Wrotation'"),
        ("}\nMOTION", "MOTION", "'__0' is not closed"),
        ("rig:Neck", "HEAD", "bone 'head' could be 'HEAD' or 'rig:Head'"),
    ],
)
def test_a_broken_file_is_explained(load, old, new, message):
    with pytest.raises(OlafError, match=message):
        load(capture().replace(old, new, 1))


@pytest.mark.parametrize(
    ("bone_map", "message"),
    [
        ("bones: [{bone: Hed, channels: jaw}]", "unknown bone 'Hed'.*Upper Arm.L"),
        ("bones: [{bone: Head, channels: jaws}]", "unknown channel 'jaws'"),
        ("bones: [{bone: Head, channels: [jaw, eyelid]}]", "not at right angles"),
        ("feet: [Hips, Paw]", "feet: unknown bone 'Paw'"),
        ("rest_frame: 26\nbones: [{bone: Head, channels: jaw}]", "past the last, 25"),
        ("up: z\nforward: -Z\nbones: [{bone: Head, channels: jaw}]", "one of x, y, -x, -y"),
        ("bones: [{bone: Upper Arm.R, channels: jaw, gain: 0}]\nup: z", "move none"),
    ],
)
def test_a_map_that_does_not_fit_is_explained(load, bone_map, message):
    with pytest.raises(OlafError, match=message):
        load(capture(), bone_map)


WORDS = capture(rate=2).replace("\n", " \n ").split(" ")
DAMAGE = st.sampled_from(["", "{", "}", "\n", "JOINT", "End", "CHANNELS", "1e999", "-1", "é\0"])


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.integers(0, len(WORDS) - 1), DAMAGE, min_size=1, max_size=2))
def test_damage_is_refused_or_leaves_finite_poses(tmp_path_factory, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.bvh"
    path.write_text(" ".join(damage.get(i, word) for i, word in enumerate(WORDS)))
    try:
        read = read_bvh(path)
    except OlafError as error:
        assert str(path) in str(error)
    else:
        assert all(np.isfinite(part).all() for bone in read.bones for part in read.pose(bone))

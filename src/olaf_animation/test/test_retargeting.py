"""Captures of a human actor, as rigs really lay them out, fitted to a character."""

import shutil

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from olaf_animation.authoring import fitting
from olaf_animation.authoring.importing import import_bvh
from olaf_animation.authoring.keyframes import share_of_time
from olaf_animation.authoring.scaling import REACH, scaled_within
from olaf_animation.channels import Channels
from olaf_animation.check import check_clip
from olaf_animation.curves import sample
from olaf_animation.whole_body import plan_clip
from olaf_core import TICK
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF

pytestmark = pytest.mark.filterwarnings("ignore:Gimbal lock")

CHARACTER = load_character(OLAF)
RATE = 50
TIMES = np.arange(4 * RATE + 1) / RATE
WAVE, BUMP = np.sin(np.pi * TIMES), np.sin(np.pi * TIMES / 4) ** 2
Y_UP = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])  # the file's axes, in forward, left and up
# Each bone's parent and its offset, in the robot's axes and in a T-pose. A leaf ends in TIPS.
TRUNK = {"Hips": ("", (0, 0, 0)), "Chest": ("Hips", (0, 0, 25)), "Head": ("Chest", (0, 0, 25))}
ARMS = {"LeftArm": ("Chest", (0, 18, 18)), "RightArm": ("Chest", (0, -18, 18))}
LEGS = {
    f"{side}{bone}": (f"{side}{parent}" if parent else "Hips", offset)
    for side, y in (("Left", 9), ("Right", -9))
    for bone, parent, offset in [
        ("UpLeg", "", (0, y, 0)),
        ("Leg", "UpLeg", (0, 0, -40)),
        ("Foot", "Leg", (0, 0, -40)),
    ]
}
TIPS = {"LeftArm": (0, 50, 0), "RightArm": (0, -50, 0), "Head": (0, 0, 15)}
HANGING = {"LeftArm": {"roll": -np.pi / 2}, "RightArm": {"roll": np.pi / 2}}


def capture(angles, bones=TRUNK | ARMS, places=None, names=None, frames=None):
    """`angles` turn a bone on its parent; `places` move one; `frames` are the bones' own axes."""
    lines, columns, still = ["HIERARCHY"], [], Rotation.identity()

    def write(bone):
        parent, offset = bones[bone]
        own, above = ((frames or {}).get(each, still) for each in (bone, parent))
        euler = [angles.get(bone, {}).get(axis, 0) + 0 * TIMES for axis in ("roll", "pitch", "yaw")]
        turn = above.inv() * Rotation.from_euler("xyz", np.column_stack(euler)) * own
        vector = turn.as_rotvec() @ Y_UP.T
        place = (places or {}).get(bone, offset if parent else (0, 0, 90)) + 0 * vector
        columns.append(above.inv().apply(place) @ Y_UP.T)
        columns.append(Rotation.from_rotvec(vector).as_euler("YZX", degrees=True))
        lines.append(f"{'JOINT' if parent else 'ROOT'} {(names or {}).get(bone, bone)} {{")
        lines.append("OFFSET {} {} {}".format(*Y_UP @ above.inv().apply(offset)))
        lines.append("CHANNELS 6 Xposition Yposition Zposition Yrotation Zrotation Xrotation")
        children = [child for child in bones if bones[child][0] == bone]
        for child in children:
            write(child)
        if not children:
            tip = Y_UP @ own.inv().apply(TIPS.get(bone, (12, 0, -5)))
            lines.append("End Site {{\nOFFSET {} {} {}\n}}".format(*tip))
        lines.append("}")

    write("Hips")
    lines += ["MOTION", f"Frames: {len(TIMES)}", f"Frame Time: {1 / RATE}"]
    return "\n".join(lines + [" ".join(f"{v:.4f}" for v in row) for row in np.hstack(columns)])


def walk(stride, period, turn=0.0):
    """Each step takes `period`, and passes the other foot by `stride` cm. The left goes first."""
    feet, count = [], int(3 / period)
    for first in (0, 1):
        forward, up = np.zeros((2, len(TIMES)))
        for step in range(first, count, 2):
            share = np.clip((TIMES - 0.4 - step * period) / (0.8 * period), 0, 1)
            forward += stride * min(step + 1, 2) * (1 - np.cos(np.pi * share)) / 2
            up += 8 * np.sin(np.pi * share)
        feet.append(np.column_stack([forward, 0 * up, up]))
    hips = (feet[0] + feet[1]) * [0.5, 0, 0]
    places = {"LeftFoot": feet[0] - hips - (0, 0, 40), "RightFoot": feet[1] - hips - (0, 0, 40)}
    course = Rotation.from_euler("z", turn).apply(hips)
    places["Hips"] = course + np.array([0, 0, 90])
    return capture(HANGING | {"Hips": {"yaw": turn}}, TRUNK | ARMS | LEGS, places)


@pytest.fixture
def load(tmp_path):
    def run(text, character=CHARACTER, **options):
        (tmp_path / "take.bvh").write_text(text)
        imported = import_bvh(character, tmp_path / "take.bvh", **options)
        assert check_clip(imported.clip, Channels(character)) == []
        return imported

    return run


def curve(imported, name):
    return sample({**imported.clip.channels, **imported.clip.legs}[name], TIMES)


def assert_follows(values, shape, size):
    assert np.abs(values - size * shape).max() < 0.025 + 0.02 * abs(size)


@pytest.mark.parametrize("mapped", [False, True])
def test_hanging_arms_swing_a_little_and_smoothly(load, tmp_path, mapped):
    entry = "{bone: LeftArm, channels: [left_arm_swing, left_arm_pitch]}"
    (tmp_path / "map.yaml").write_text(f"format: 1\nbones: [{entry}]")
    swinging = {bone: turn | {"pitch": -0.2 * WAVE} for bone, turn in HANGING.items()}
    imported = load(capture(swinging), map_path=tmp_path / "map.yaml" if mapped else None)
    swing = curve(imported, "left_arm_swing")
    assert 0.2 < swing.max() < 0.35 and np.corrcoef(swing, WAVE)[0, 1] > 0.99
    assert curve(imported, "left_arm_pitch") == pytest.approx(-0.6 * REACH, abs=0.03)


def test_a_big_sway_becomes_a_smaller_sine_and_the_neck_takes_the_rest(load):
    imported = load(capture({"Chest": {"roll": 0.35 * WAVE}}))
    assert set(imported.clip.channels) == {"torso_roll", "neck_roll"}  # unposed arms stay free
    torso, neck = curve(imported, "torso_roll"), curve(imported, "neck_roll")
    assert np.abs(torso - 0.15 * REACH * WAVE).max() < 0.005
    assert_follows(torso + neck, WAVE, 0.35)
    assert [(each.channel, each.scaled) for each in imported.limited] == [("torso_roll", True)]
    beyond = 1 - np.arcsin(0.15 / 0.35) / (np.pi / 2)
    assert share_of_time(imported.limited) == pytest.approx(beyond, abs=0.03)


def test_one_large_move_shrinks_only_the_seconds_around_it():
    times = np.arange(0, 30, TICK)
    values = 0.5 * np.sin(3 * times) + 3 * np.exp(-((times - 5) ** 2))
    scaled = scaled_within(values, -1, 1)
    assert scaled.max() == pytest.approx(REACH)
    assert scaled[times > 12] == pytest.approx(values[times > 12])


def test_a_t_pose_before_the_motion_sets_no_heading_and_the_twist_is_kept(load):
    after = TIMES > 0
    imported = load(capture({"Hips": {"yaw": 1.5 * after}, "Chest": {"yaw": 0.1 * WAVE}}))
    assert np.abs(curve(imported, "torso_yaw") - 0.1 * WAVE).max() < 0.012
    assert imported.limited == [] and "calibration" in imported.notes[0]


def test_a_turn_on_the_spot_does_not_pin_the_torso(load):
    angles = {"Hips": {"yaw": np.interp(TIMES, [0.5, 2], [0, 3])}, "Head": {"pitch": 0.2 * WAVE}}
    assert np.abs(curve(load(capture(angles)), "torso_yaw")[TIMES > 3]).max() < 0.01


@pytest.mark.parametrize("legs", [{}, LEGS])
def test_bones_with_axes_of_their_own_give_the_same_bow(load, legs):
    bones, angles = TRUNK | ARMS | legs, HANGING | {"Chest": {"pitch": 0.7 * BUMP}}
    along_x = dict.fromkeys(TRUNK, Rotation.from_euler("xyz", [-np.pi / 2, 0, 0]))
    along_x |= {bone: Rotation.random(random_state=n) for n, bone in enumerate(ARMS | legs)}
    plain, found = load(capture(angles, bones)), load(capture(angles, bones, frames=along_x))
    assert "--rest-frame" in found.notes[0] and found.up == "y"
    assert set(found.clip.legs) == ({"pelvis_pitch"} if legs else set())
    names = [*found.clip.legs, "torso_pitch", "neck_pitch"]
    assert_follows(sum(curve(found, name) for name in names), BUMP, 0.7)
    for name in names:
        assert curve(found, name) == pytest.approx(curve(plain, name), abs=0.02)


def test_sides_named_as_a_viewer_sees_them_still_give_a_bow_unless_told_otherwise(load):
    lying = dict.fromkeys(TRUNK | ARMS, Rotation.from_euler("y", -np.pi / 2))
    swapped = {"LeftArm": "RightArm", "RightArm": "LeftArm"}
    text = capture({"Chest": {"pitch": 0.7 * BUMP}}, names=swapped, frames=lying)
    assert_follows(curve(load(text), "torso_pitch"), BUMP, 0.15 * REACH)
    assert_follows(curve(load(text, forward="-z"), "torso_pitch"), BUMP, -0.15 * REACH)


@pytest.mark.parametrize(
    "name",
    ["LeftShoulder", "lShldr", "Bip01 L UpperArm", "DEF-upper_arm.L", "upperarm01_l", "lhumerus"],
)
def test_an_arm_is_found_under_its_usual_names_and_what_is_dropped_is_named(load, name):
    bones = TRUNK | ARMS | {"Tail": ("Hips", (-9, 0, 0)), "Tuft": ("Tail", (-9, 0, 0))}
    angles = {"LeftArm": {"roll": 0.5 * WAVE}, "Tail": {"yaw": WAVE}, "Tuft": {"yaw": WAVE}}
    imported = load(capture(angles, bones, names={"LeftArm": name}))
    assert_follows(curve(imported, "left_arm_pitch") - 0.34, WAVE, 0.5)  # his own arm droops
    assert (imported.bones["left_arm_pitch"], imported.dropped) == (name, ["Tail"])


def test_a_character_s_own_map_overrules_and_the_rest_is_still_recognised(load, tmp_path):
    shutil.copy(OLAF / "animation.yaml", tmp_path)
    (tmp_path / "bones.yaml").write_text(
        "format: 1\nbones: [{bone: head, channels: neck_yaw, gain: -1}, {bone: lip, channels: jaw}]"
    )
    own = Character(tmp_path, CHARACTER.file, CHARACTER.spec())
    imported = load(capture({"Head": {"yaw": 0.4 * WAVE}, "LeftArm": {"roll": 0.5 * WAVE}}), own)
    assert_follows(curve(imported, "neck_yaw"), WAVE, -0.4)
    assert "left_arm_pitch" in imported.clip.channels


def test_a_robot_with_other_joints_and_no_map_points_its_hanging_arm_as_the_actor_does(
    load, tmp_path
):
    spec, file = CHARACTER.spec(), CHARACTER.file
    for name in ("left_shoulder", "right_shoulder"):
        spec.delete(spec.body(name))
    body = spec.worldbody.bodies[0].add_body(name="limb", pos=[0, 0.15, 0.2])
    body.add_joint(name="a", axis=[0, -1, 0], range=[-2, 2])
    body.add_joint(name="b", axis=[-1, 0, 0], range=[-2, 2])
    body.mass, body.inertia, body.ipos, body.explicitinertial = 0.1, [1e-4] * 3, [0, 0, -0.1], True
    joints = {name: joint for name, joint in file.joints.items() if "_arm_" not in name}
    joints |= dict.fromkeys("ab", file.joints["jaw"])
    show = tuple(name for name in joints if name not in CHARACTER.body.names)
    robot = Character(tmp_path, file.model_copy(update={"show": show, "joints": joints}), spec)
    angles = {"LeftArm": {"roll": 0.8 * BUMP - np.pi / 2, "pitch": -WAVE}}
    imported, data = load(capture(angles), robot), robot.zero_pose()
    for at in (25, 70, 160):
        for name in "ab":
            data.joint(name).qpos = curve(imported, name)[at]
        mujoco.mj_kinematics(robot.model, data)
        wanted = Rotation.from_euler("xy", [0.8 * BUMP[at], -WAVE[at]]).apply([0, 0, -0.1])
        assert data.body("limb").xipos - data.body("limb").xpos == pytest.approx(wanted, abs=0.005)


@pytest.mark.parametrize(("period", "slowed"), [(0.6, False), (0.15, True)])
def test_the_actor_s_steps_become_steps_that_he_can_take(load, period, slowed):
    imported = load(walk(70, period, turn=2.0))
    steps = imported.clip.steps
    assert [step.foot for step in steps] == (["left", "right"] * 10)[: int(3 / period)]
    assert (imported.slowed > 1.5) == slowed and plan_clip(imported.clip, CHARACTER).problems == []
    landings = 0.4 + period * (np.arange(len(steps)) + 0.8)
    assert [step.until / imported.slowed for step in steps] == pytest.approx(landings, abs=0.3)
    forward, left = np.diff([(0, 0), *(step.to for step in steps)], axis=0).T
    assert forward.min() > 0.06 and forward.max() < 0.12 and np.abs(left).max() < 0.005


def test_legs_are_left_out_when_asked_or_when_no_clip_can_hold_them(load, monkeypatch):
    text = walk(50, 0.6)
    assert load(text, steps=False).dropped == ["LeftFoot", "RightFoot"]
    monkeypatch.setattr(fitting, "MAX_DURATION", 3.0)
    whole, part = load(text), load(text, start=0.9, end=2.15)
    assert not whole.clip.whole_body and "--start and --end" in whole.notes[0]
    assert [step.foot for step in part.clip.steps] == ["right", "left"]


def test_unknown_bones_and_times_are_explained(load):
    text = capture({"Head": {"yaw": WAVE}}, TRUNK, names={"Hips": "A", "Chest": "B", "Head": "C"})
    with pytest.raises(OlafError, match=r"no bone has a usual name \(A, B, C\).*--map"):
        load(text)
    with pytest.raises(OlafError, match="lasts 4 s, so nothing is from 5"):
        load(text, start=5)

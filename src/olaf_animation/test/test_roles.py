"""One clip on many characters, judged by the forward kinematics of their heads."""

import shutil
from itertools import count

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64

from olaf_animation.check import check_clip
from olaf_animation.clip import Clip
from olaf_animation.clip_file import read_clip, write_clip
from olaf_animation.curves import Key
from olaf_animation.engine import Engine
from olaf_animation.inputs import Body
from olaf_animation.joystick import gaze_sticks
from olaf_animation.library import Library
from olaf_animation.neck import Neck
from olaf_animation.node import AnimationNode
from olaf_core import TICK
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_core.schema import Costume
from olaf_description import OLAF
from olaf_msgs import msg
from olaf_ros import qos
from olaf_ros.stamps import header_at
from olaf_show.node import ShowNode

CHARACTER = load_character(OLAF)
LIBRARY = Library(CHARACTER)
X, Y, Z = np.eye(3)
WIDE = (-1.0, 1.0)
# From the torso outwards: each joint's name, its axis on the torso, and its command range.
NECKS = {
    "duck": [
        ("neck_pitch", -Y, (-0.1, 0.6)),
        ("head_pitch", Y, (-0.5, 0.5)),
        ("head_yaw", Z, WIDE),
        ("head_roll", -X, (-0.3, 0.3)),
    ],
    "pan_tilt": [("a", -Z, WIDE), ("b", -Y, WIDE)],
    "tilt_pan": [("neck_yaw", Y, WIDE), ("neck_pitch", -Z, WIDE)],  # names that mislead
    "roll_first": [("a", X, WIDE), ("b", Y, WIDE), ("c", Z, WIDE)],
    "diagonal": [("a", Y + Z, WIDE), ("b", Y - Z, (-0.7, 0.7))],
    "two_pitches": [("a", Y, (0.0, 0.3)), ("b", Y + 1e-5 * Z, (-0.3, 0.1))],
    "pan": [("a", Z, (-0.2, 0.3))],
    "none": [],
}


def build(folder, neck, speed=10.0):
    """Olaf's legs under another neck, whose links' frames lie any way round, as CAD leaves them."""
    spec, file = CHARACTER.spec(), CHARACTER.file
    for name in ("neck_yaw_link", "left_shoulder", "right_shoulder"):
        spec.delete(spec.body(name))
    body, frame = spec.worldbody.bodies[0], Rotation.identity()
    for at, (name, axis, _) in enumerate(neck):
        turn = Rotation.random(random_state=at)
        body = body.add_body(pos=frame.inv().apply(0.05 * Z), quat=np.roll(turn.as_quat(), 1))
        frame = frame * turn
        body.add_joint(name=name, axis=frame.inv().apply(axis), range=[-1.5, 1.5])
        body.mass, body.inertia, body.ipos, body.explicitinertial = 0.1, [1e-4] * 3, [0] * 3, True
    joint = file.joints["neck_yaw"].model_copy(update={"max_speed": speed})
    ranges = {name: span for name, _, span in neck}
    changes = {
        "neck": tuple(ranges),
        "show": (),
        "gaze": None,
        "costume": Costume(),
        "joints": {n: file.joints[n] for n in CHARACTER.legs.names} | dict.fromkeys(ranges, joint),
        "commands": file.commands.model_copy(update={"neck": ranges}),
    }
    return Character(folder, file.model_copy(update=changes), spec)


def head(character, torso, neck):
    """Its position, and its turn from the zero pose."""
    data, names = character.zero_pose(), character.neck.names
    body = data.body(int(character.model.joint(names[-1]).bodyid[0]) if names else 1)
    rest = Rotation.from_matrix(body.xmat.reshape(3, 3).copy())
    data.qpos[3:7] = np.roll(Rotation.from_euler("xyz", torso).as_quat(), 1)
    for name, angle in zip(names, neck, strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_kinematics(character.model, data)
    return body.xpos, Rotation.from_matrix(body.xmat.reshape(3, 3)) * rest.inv()


def perform(character, clip):
    """The head's roll, pitch and yaw at every fifth tick."""
    engine, turns = Engine(character), []
    playback, tick = engine.play(clip), 0
    assert check_clip(playback.track.clip, engine.channels) == []
    while not playback.done:
        command = engine.step(tick * TICK).command
        if tick % 5 == 0:
            turns.append(head(character, command.torso[0, :3], command.neck[0])[1].as_euler("xyz"))
        tick += 1
    return np.array(turns)


@pytest.mark.parametrize("neck", NECKS)
@pytest.mark.parametrize(("clip", "axis"), [("yes", 1), ("no", 2)])
def test_with_no_clips_of_his_own_yes_pitches_and_no_yaws(tmp_path, neck, clip, axis):
    turns = perform(build(tmp_path, NECKS[neck]), clip)
    assert turns[:, axis].min() < -0.1 and turns[:, axis].max() > 0.1
    assert turns[7 if clip == "yes" else 3, axis] > 0.1  # down, and left, as in the file
    assert np.abs(np.delete(turns, axis, axis=1)).max() < 0.2 * np.abs(turns[:, axis]).max()


@pytest.mark.parametrize(
    ("neck", "target"),
    [
        *((name, [1.0, 0.9, -0.5]) for name in ("duck", "pan_tilt", "tilt_pan", "roll_first")),
        ("duck", [1.0, -0.6, 1.1]),  # higher than an even share of the two pitches reaches
        ("diagonal", [1.0, -0.4, 0.4]),
        ("two_pitches", [1.0, 0.1, -0.2]),
        ("pan", [1.0, 0.4, -0.05]),
        ("none", [1.0, -0.1, 0.1]),
    ],
)
def test_look_at_points_the_head_at_the_target(tmp_path, neck, target):
    character = build(tmp_path, NECKS[neck])
    engine, torso, angles = Engine(character), np.zeros(3), np.zeros(len(character.neck))
    engine.look_at(target)
    for tick in range(60):
        body = Body(np.zeros(3), Rotation.from_euler("xyz", torso).as_matrix(), np.zeros(3), angles)
        command = engine.step(tick * 3 * TICK, body=body).command
        torso, angles = command.torso[0, :3], command.neck[0]
    position, turn = head(character, torso, angles)
    line = (target - position) / np.linalg.norm(target - position)
    assert np.degrees(np.arccos(min(turn.apply(X) @ line, 1))) < 1


@pytest.mark.parametrize("name", ["duck", "tilt_pan", "roll_first", "diagonal"])
def test_the_joints_do_not_jump_as_the_turn_leaves_their_reach(tmp_path, name):
    neck = Neck(build(tmp_path, NECKS[name]), X)
    around = np.linspace(0, 2 * np.pi, 300)
    turns = np.clip(1.2 * np.c_[0 * around, np.sin(around), np.cos(around)], neck.lower, neck.upper)
    assert np.abs(np.diff([neck.angles(turn) for turn in turns], axis=0)).max() < 0.1


def test_a_slow_neck_makes_a_smaller_nod(tmp_path):
    quick, slow = (perform(build(tmp_path, NECKS["pan_tilt"], speed), "yes") for speed in (10, 1))
    assert 0.1 < np.ptp(slow[:, 1]) < 0.5 * np.ptp(quick[:, 1])


@pytest.mark.parametrize("neck", ["duck", "none"])
def test_olaf_s_clips_play_on_another_with_one_notice(tmp_path, neck):
    (tmp_path / "clips").mkdir()
    for name in ("bow", "dance", "wave", "yes"):
        shutil.copy(OLAF / f"clips/{name}.yaml", tmp_path / "clips")
    character = build(tmp_path, NECKS[neck])
    library, olafs = Library(character), LIBRARY
    assert (library.names, library.broken) == (["bow", "dance", "no", "wave", "yes"], {})
    (notice,) = library.take_notices()
    assert "eyebrow, eyelid, jaw" in notice and "wave, yes" in notice
    assert (library.refresh(), library.take_notices(), olafs.take_notices()) == ({}, [], [])
    for name in ("bow", "dance", "wave", "yes"):
        track, original = library.track(name), olafs.track(name)
        assert check_clip(track.clip, library.channels) == []
        assert track.duration == pytest.approx(original.duration, abs=TICK)
        assert original.clip == read_clip(OLAF / f"clips/{name}.yaml")
    # At 0.5 s he looks down, although the duck's joint of that name lifts his head.
    assert perform(character, "yes")[5, 1] > (0.4 if neck == "duck" else 0.04)


def test_a_clip_in_his_own_joints_is_played_as_written_unless_it_says_roles(tmp_path):
    character, keys = build(tmp_path, NECKS["duck"]), (Key(0, 0.3), Key(1, 0.3))
    own = Clip("a", {"neck_pitch": keys})
    assert perform(character, own)[-1, 1] == pytest.approx(-0.3)
    knowing = Clip("a", {"neck_pitch": keys, "head_yaw": (Key(0, 0),), "jaw": keys})
    assert perform(character, knowing)[-1, 1] == pytest.approx(-0.3)
    write_clip(tmp_path / "clips/a.yaml", Clip("a", own.channels, roles=True))
    assert perform(character, "a")[-1, 1] > 0.25


def test_a_channel_that_he_lacks_is_skipped_but_a_slip_of_the_pen_is_refused():
    library, keys = LIBRARY, (Key(0, 0), Key(1, 0.2))
    cast = library.casting.cast(Clip("a", {"jaw": keys, "left_antenna": keys}))
    assert (list(cast.clip.channels), cast.skipped) == (["jaw"], ["left_antenna"])
    for wrong, message in [("neck_yow", "did you mean 'neck_yaw'"), ("left_knee", "unknown")]:
        with pytest.raises(OlafError, match=message):
            library.fit(Clip("a", {"jaw": keys, wrong: keys}))


def test_the_face_s_roles_reach_functions_of_other_names_and_on_topics(tmp_path):
    (tmp_path / "show.yaml").write_text(
        "format: 1\ntopics: {ear: {range: [-1, 0.2]}, lamp: {home: 1}, beak: {range: [0, 90]}}"
    )
    (tmp_path / "animation.yaml").write_text(
        "format: 1\nlids: {closed: {lamp: 0}, every: [60, 60]}\njaw: {joint: beak, open: 60}\n"
        "roles: {eyebrow: {ear: -2}}"
    )
    engine = Engine(build(tmp_path, []))
    held = {"eyebrow": 0.2, "eyelid": 1.4, "jaw": 0.225}
    engine.play(Clip("a", {name: (Key(0, v), Key(0.3, v)) for name, v in held.items()}))
    poses = [engine.step(tick * TICK).pose for tick in range(40)]
    assert engine.pose_names == ("ear", "lamp", "beak")
    assert poses[10] == pytest.approx([-0.4, 0, 30]) and poses[-1] == [0, 1, 0]
    engine.speak(0.8, np.ones(20))
    assert engine.step(0.9).pose[2] == 60


def test_eyes_of_other_names_and_signs_look_where_the_clip_says(tmp_path):
    spec, file = CHARACTER.spec(), CHARACTER.file
    names = {"left_eye_yaw": "port", "right_eye_yaw": "starboard", "eye_pitch": "lift"}
    for old, new in names.items():
        spec.joint(old).axis, spec.joint(old).name = -spec.joint(old).axis, new
    changes = {
        "show": tuple(names.get(name, name) for name in file.show),
        "joints": {names.get(name, name): joint for name, joint in file.joints.items()},
    }
    (tmp_path / "animation.yaml").write_text("format: 1\neyes: {joints: [port, starboard, lift]}")
    library = Library(Character(tmp_path, file.model_copy(update=changes), spec))
    clip = Clip("a", {name: (Key(0, 0.1 * at),) for at, name in enumerate(names, 1)})
    pose = library.fit(clip).at(0)[[library.channels.index(name) for name in names.values()]]
    assert pose == pytest.approx([-0.1, -0.2, -0.3])


def test_only_what_he_can_do_is_offered(tmp_path):
    assert gaze_sticks(CHARACTER) == (True, True, True)
    character = build(tmp_path, [])
    assert gaze_sticks(character) == (True, True, False)
    character.commands.torso[2] = 0
    library = Library(character)
    assert (gaze_sticks(character), library.names, library.broken) == (
        (False, True, False),
        ["yes"],
        {},
    )
    with pytest.raises(OlafError, match="unknown clip 'no'"):
        library.track("no")


@pytest.mark.parametrize("lamp", [False, True])
def test_the_nodes_serve_a_character_with_no_neck_and_no_show_joints(
    tmp_path, probe, monkeypatch, lamp
):
    if lamp:
        (tmp_path / "show.yaml").write_text("format: 1\ntopics: {lamp: {output: [0, 10]}}")
        (tmp_path / "animation.yaml").write_text(
            "format: 1\nbackground: {channels: {lamp: [[0, 0.5]]}}"
        )
    monkeypatch.setattr("olaf_core.character.load_character", lambda _: build(tmp_path, []))
    for node in map(probe.host, (AnimationNode, ShowNode)):
        node.trigger_configure()
        node.trigger_activate()
    offered = probe.listen(msg.AnimationState, "animation_state", qos.LATCHED)
    targets = probe.listen(msg.JointTargets, "show/targets")
    values = probe.listen(Float64, "show/values/lamp", qos.LATCHED)
    body = probe.publisher(msg.ActuatorStates, "body/states")
    permits = probe.node.create_publisher(msg.Permit, "permit", 10)
    stamps = count(20_000_000, 20_000_000)

    def ticked():
        header = header_at(next(stamps))
        permits.publish(msg.Permit(header=header, drive=True))
        body.publish(msg.ActuatorStates(header=header))
        for _ in range(10):  # more than a tick's callbacks, so that no queue grows
            probe.executor.spin_once(timeout_sec=0.002)
        return offered and targets and (values or not lamp)

    probe.until(ticked)
    assert (offered[-1].clips, list(targets[-1].name)) == (["no", "yes"], [])
    assert {value.data for value in values} == ({5.0} if lamp else set())

from itertools import count

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from olaf_animation.clip import Clip, Cue
from olaf_animation.curves import Key
from olaf_animation.engine import Engine
from olaf_animation.inputs import Body, Puppet
from olaf_animation.library import Library
from olaf_core import TICK
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_core.schema import Costume
from olaf_description import OLAF

CHARACTER = load_character(OLAF)
LIBRARY = Library(CHARACTER)
NAMES = LIBRARY.channels.names


class Puppeteer:
    """The engine on a body that trails its commands by 0.2 s."""

    def __init__(self, character=CHARACTER, seed=0):
        self.engine = Engine(character, seed, LIBRARY if character is CHARACTER else None)
        self.position, self.heading = np.array([0, 0, 0.3]), 0.0
        self.torso, self.neck = np.zeros(3), np.zeros(len(character.neck))
        self.cues, self._ticks = [], count()

    @property
    def rotation(self):
        return Rotation.from_euler("xyz", np.add(self.torso, [0, 0, self.heading]))

    def run(self, seconds, **sticks):
        """Each channel's values."""
        rows = []
        for _ in range(round(seconds / TICK)):
            body = Body(self.position, self.rotation.as_matrix(), np.zeros(3), self.neck)
            self.last = last = self.engine.step(next(self._ticks) * TICK, Puppet(**sticks), body)
            self.torso = self.torso + 0.1 * (last.command.torso[0, :3] - self.torso)
            self.neck = self.neck + 0.1 * (last.command.neck[0] - self.neck)
            self.cues += last.cues
            rows.append(np.hstack([last.command.torso, last.command.neck, last.show])[0])
        return dict(zip(self.engine.channels.names, np.transpose(rows), strict=True))

    def miss(self, part, target):
        """Degrees by which a body of the model looks past a point."""
        data = CHARACTER.zero_pose()
        data.qpos[:3], data.qpos[3:7] = self.position, np.roll(self.rotation.as_quat(), 1)
        for name, angle in zip(NAMES[4:], [*self.neck, *self.last.show[0]], strict=True):
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(CHARACTER.model, data)
        frame = data.site(part) if part == "gaze" else data.body(part)
        line = target - frame.xpos
        return np.degrees(np.arccos(frame.xmat[::3] @ line / np.linalg.norm(line)))


def held(name, seconds=2.0, mask=None, sounds=(), **values):
    keys = {channel: [Key(0, value), Key(seconds, value)] for channel, value in values.items()}
    return Clip(name, keys, mask or {}, sounds)


@pytest.fixture
def him():
    return Puppeteer()


def test_any_velocity_or_the_latch_walks(him):
    walks = []
    for sticks in ({}, {"walk": True}, {"velocity": np.array([0, 0, -0.01])}):
        him.run(TICK, **sticks)
        walks.append(him.last.command.walk[0])
    assert walks == [False, True, True]
    assert him.last.command.velocity.tolist() == [[0, 0, -0.01]]


def test_idle_he_blinks_glances_and_breathes_as_the_seed_says(him):
    life = him.run(14)
    assert 2 <= np.count_nonzero(np.diff((life["eyelid"] > 1.3).astype(int)) == 1) <= 8
    assert np.mean(life["eyelid"] == 0) > 0.75
    assert 0.02 < np.abs(life["left_eye_yaw"]).max() < 0.1
    assert life["left_eye_yaw"].tolist() == life["right_eye_yaw"].tolist()
    assert np.ptp(life["torso_height"]) > 0.002
    him.engine.reset()
    assert him.run(4)["eyelid"] == pytest.approx(life["eyelid"][:200])
    assert Puppeteer(seed=1).run(4)["eyelid"] != pytest.approx(life["eyelid"][:200])


def test_the_face_blends_in_a_tenth_of_a_second_and_the_body_in_0_35(him):
    playback = him.engine.play(held("a", 1.0, jaw=0.3, neck_yaw=0.5))
    values = him.run(0.52)
    assert np.argmax(values["jaw"] > 0.3 - 1e-9) * TICK == pytest.approx(0.1)
    assert np.argmax(values["neck_yaw"] > 0.5 - 1e-9) * TICK == pytest.approx(0.36)
    assert (playback.progress, playback.done) == (pytest.approx(0.5), False)
    values = him.run(1)
    assert (playback.progress, playback.done, playback.reason) == (1, True, "")
    assert (values["jaw"][-1], values["neck_yaw"][-1]) == (0, 0)


def test_a_mask_shares_a_channel_and_the_others_stay_with_the_background(him):
    him.engine.play(held("a", 3, {"jaw": 0.25, "eyelid": 0}, jaw=0.4, eyelid=0.5))
    masked, idle = him.run(3), Puppeteer().run(3)
    assert masked.pop("jaw")[-1] == pytest.approx(0.1)
    assert all(values.tolist() == idle[name].tolist() for name, values in masked.items())


def test_a_channel_that_two_clips_agree_on_holds_through_the_interruption(him):
    first = him.engine.play(held("a", neck_yaw=0.5))
    him.run(0.5)
    him.engine.play(held("b", neck_yaw=0.5))
    assert him.run(0.5)["neck_yaw"] == pytest.approx(0.5)
    assert (first.done, first.reason) == (True, "interrupted by 'b'")


def test_no_interruption_or_cancel_makes_a_jump(him):
    random, runs = np.random.default_rng(0), [him.run(0.4)]
    for sign in random.integers(-1, 2, 80):
        if sign:
            him.engine.play(held("a", neck_yaw=0.8 * sign, left_arm_swing=0.8 * sign))
        else:
            him.engine.cancel()
        runs.append(him.run(random.choice([0.02, 0.06, 0.2, 0.4])))
    neck, arm = (np.hstack([run[name] for run in runs]) for name in ("neck_yaw", "left_arm_swing"))
    assert np.ptp(neck) > 1.5
    assert np.abs(np.diff(neck)).max() / TICK < CHARACTER.neck.max_speed[0]
    assert np.abs(np.diff(arm)).max() / TICK <= CHARACTER.show.max_speed[0] + 1e-9


def test_a_refused_clip_leaves_the_other_playing(him):
    playback = him.engine.play("wave")
    with pytest.raises(OlafError, match=r"unknown clip 'wav' \(did you mean 'wave'\?\); valid: b"):
        him.engine.play("wav")
    assert him.engine.playing is playback


def test_cues_are_announced_at_the_start_and_withdrawn_only_if_cut_short(him):
    clip = held("a", 0.5, sounds=[Cue(0.25, "hum")], jaw=0)
    for seconds in (1.0, 0.1, 0.1):
        him.engine.play(clip)
        him.run(seconds)
    times, sounds = zip(*him.cues, strict=True)
    assert (times, sounds) == (pytest.approx((0.25, 1.25, 1.1, 1.35)), ("hum", "hum", "", "hum"))


@pytest.mark.parametrize("mode", ["off", "arming", "resting", "fault"])
def test_he_performs_only_on_his_feet(him, mode):
    playback = him.engine.play("cheer")
    him.engine.speak(0, np.ones(500))
    him.run(1.2)
    him.engine.set_mode(mode)
    assert playback.done and mode in playback.reason
    with pytest.raises(OlafError, match=mode):
        him.engine.play("wave")
    values = him.run(1, velocity=np.ones(3), gaze=np.ones(2))
    assert not np.array(list(values.values()))[:, 25:].any()
    assert not him.last.command.walk[0]
    him.engine.set_mode("standing")
    assert him.run(0.5, gaze=np.array([0.5, 0]))["neck_yaw"][-1] > 0.4


def test_a_mode_that_arrives_a_tick_late_changes_nothing(him):
    him.engine.set_mode("off")
    him.run(2 * TICK)
    him.engine.set_mode("standing")
    assert him.run(0.2)["neck_pitch"].tolist() == Puppeteer().run(0.24)["neck_pitch"][2:].tolist()


def test_the_eyes_go_first_then_the_head_then_the_torso(him):
    him.run(0.4)
    target = np.array([1.0, 1.6, 1.0])
    him.engine.look_at(target)
    values = him.run(3)
    parts = ("left_eye_yaw", "neck_yaw", "torso_yaw")
    eye, head, torso = (np.argmax(values[name] > 0.7 * values[name].max()) for name in parts)
    assert eye < head < torso
    assert values["torso_yaw"][-1] == pytest.approx(0.15)
    assert him.miss("left_eye", target) < 1 < him.miss("gaze", target)


@pytest.mark.parametrize("frame", ["odom", "base_link"])
def test_both_eyes_and_the_head_hold_a_near_point_as_he_moves(him, frame):
    target = np.array([0.7, 0.1, 0.6])
    him.engine.look_at(target - (frame == "base_link") * him.position, frame)
    him.run(0.5)
    him.position, him.heading = np.array([0.1, -0.1, 0.3]), 0.5
    values = him.run(2.5, posture=np.array([1, 1, -1, 0]))
    assert him.torso == pytest.approx([0.15, 0.15, -0.15], abs=0.01)
    assert max(him.miss("left_eye", target), him.miss("right_eye", target)) < 1
    assert him.miss("gaze", target) < 2.5
    assert values["right_eye_yaw"][-1] - values["left_eye_yaw"][-1] > 0.1


def test_a_point_behind_him_does_not_swing_his_head_from_side_to_side(him):
    him.engine.look_at([-2, 0.5, 0.8])
    him.run(1)
    him.engine.look_at([-2, -0.6, 0.8])
    values = him.run(1)
    assert values["neck_yaw"].min() > 0.7
    assert values["left_eye_yaw"].min() > 0.5


@pytest.mark.parametrize(("point", "frame"), [([1, np.nan, 0], "odom"), ([1, -1, 0], "map")])
def test_a_bad_point_leaves_the_gaze_alone_and_the_stick_takes_it_over(him, point, frame):
    him.engine.look_at([2, 1, 0.8])
    with pytest.raises(OlafError, match=r"nan|valid: odom, base_link"):
        him.engine.look_at(point, frame)
    assert him.run(1)["neck_yaw"][-1] > 0.4
    him.run(0.1, gaze=np.array([0, 0.5]))
    assert him.run(1)["neck_yaw"][-1] == pytest.approx(0, abs=0.01)


def test_posture_turns_the_head_against_the_torso_only_while_standing(him):
    sticks = {"gaze": np.array([0.5, 0.2]), "posture": np.array([1, 1, 1, -1])}
    him.run(1.5, gaze=sticks["gaze"])

    def face():
        return him.rotation * Rotation.from_euler("ZYX", him.neck)

    before = face()
    assert him.run(1.5, **sticks)["torso_height"][-1] == -0.03
    assert him.torso == pytest.approx([0.15] * 3, abs=0.01)
    assert (face() * before.inv()).magnitude() < 0.04  # his breathing
    assert him.run(0.1, walk=True, **sticks)["neck_yaw"][-1] == pytest.approx(0.5 * 0.95)


def test_the_gaze_stick_leads_with_the_eyes_and_spills_into_the_torso(him):
    values = him.run(1.5, gaze=np.array([-0.5, 0]))
    assert not values["torso_yaw"].any()
    assert values["left_eye_yaw"].min() < -0.3 < -0.2 < values["left_eye_yaw"][-1]
    values = him.run(0.1, gaze=np.array([-1, 0]))
    assert (values["neck_yaw"][-1], values["torso_yaw"][-1]) == pytest.approx((-0.8, -0.15))


def test_the_jaw_leads_speech_by_its_drive_s_delay(him):
    him.engine.speak(1.0, np.hanning(21))
    jaw = him.run(2)["jaw"]
    middle = np.average(np.arange(len(jaw)) * TICK, weights=jaw)
    assert 1.2 - middle == pytest.approx(CHARACTER.show.delay[-1], abs=1e-3)
    him.engine.speak(2.0, [np.nan, np.inf, -1] * 20)
    assert not him.run(0.5)["jaw"].any()


def test_a_character_with_no_face_neck_or_clips_still_walks(tmp_path):
    spec, file = CHARACTER.spec(), CHARACTER.file
    for name in ("neck_yaw_link", "left_shoulder", "right_shoulder"):
        spec.delete(spec.body(name))
    bare = {
        "neck": (),
        "show": (),
        "gaze": None,
        "joints": {name: file.joints[name] for name in CHARACTER.legs.names},
        "commands": file.commands.model_copy(update={"neck": {}}),
    }
    him = Puppeteer(
        Character(tmp_path, file.model_copy(update=bare | {"costume": Costume()}), spec)
    )
    him.engine.speak(0, np.ones(9))
    him.engine.look_at([1, 0.1, 0.3])
    assert him.run(3)["torso_yaw"][-1] == pytest.approx(0.1, abs=0.01)
    him.run(TICK, velocity=np.array([0.2, 0, 0]), gaze=np.ones(2))
    assert him.last.command.walk[0] and him.last.show.shape == (1, 0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("joint: jaw", "joint: neck_yaw", "jaw: unknown show function 'neck_yaw'"),
        ("eyelid: 1.4", "eyelid: 80", "lids.closed: 80 is beyond eyelid's range"),
        ("[2.0, 6.0]", "[0, 6.0]", "lids: every: a pause is 0.2 s or more"),
        ("-0.003", "-0.3", "background: torso_height at 2 s"),
    ],
)
def test_a_mistake_in_the_roles_is_named(tmp_path, old, new, message):
    text = (OLAF / "animation.yaml").read_text()
    (tmp_path / "animation.yaml").write_text(text.replace(old, new))
    with pytest.raises(OlafError, match=f"animation.yaml: {message}"):
        Engine(Character(tmp_path, CHARACTER.file, CHARACTER.spec()))

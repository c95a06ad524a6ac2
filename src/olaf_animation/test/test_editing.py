import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_animation.authoring.editing import loop, retime, trim
from olaf_animation.authoring.mirroring import mirror
from olaf_animation.channels import Channels
from olaf_animation.check import check_clip
from olaf_animation.clip import Clip, Cue, Track
from olaf_animation.clip_file import read_clip, write_clip
from olaf_animation.curves import Key, sample
from olaf_animation.whole_body import plan_clip
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.footwork import Step

CHARACTER = load_character(OLAF)
CHANNELS = Channels(CHARACTER)
WAVE = read_clip(OLAF / "clips/wave.yaml")
CORNER = Clip(
    "corner",
    {"neck_yaw": [Key(0.2, 0), Key(1, 0.5, "out"), Key(2, 0.3)]},
    sounds=[Cue(0.1, "hum"), Cue(1.5, "tada")],
    steps=[
        Step("left", 0.2, 0.6, (0.04, 0.01), 0.3),
        Step("right", 0.8, 1.2, (0.04, 0.01), 0.3),
        Step("left", 1.5, 1.9, (0.1, 0.03)),
    ],
    legs={"pelvis_height": [Key(0, 0), Key(1, -0.01), Key(2, 0)]},
)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.floats(0, 1.4), st.floats(1.5, 3))
def test_a_trimmed_clip_moves_as_that_part_did(tmp_path_factory, start, end):
    path = tmp_path_factory.getbasetemp() / "part.yaml"
    write_clip(path, trim(WAVE, start, end))
    part, times = read_clip(path), np.linspace(0, end - start, 40)
    assert part.duration == pytest.approx(end - start, abs=0.011)
    for name, keys in WAVE.channels.items():
        wanted = sample(keys, start + times)
        assert sample(part.channels[name], times) == pytest.approx(wanted, abs=0.03)


def test_trimming_keeps_whole_steps_from_where_he_then_stands():
    part = trim(CORNER, 1.0)
    (step,) = part.steps
    assert (step.foot, step.at, step.turn, part.sounds) == ("left", 0.5, 0, [Cue(0.5, "tada")])
    assert step.to == pytest.approx((0.0632, 0.0014), abs=1e-4)
    assert part.legs["pelvis_height"][0] == Key(0, -0.01)


def test_retiming_moves_keys_steps_and_sounds_alike():
    slow = retime(CORNER, 2)
    assert (slow.duration, slow.steps[1][1:3], slow.sounds[1].time) == (4, (1.6, 2.4), 3)
    assert retime(slow, 0.5) == CORNER


def test_each_repeat_goes_on_from_where_the_last_left_him():
    thrice = loop(CORNER, 3)
    plan = plan_clip(thrice, CHARACTER)
    assert plan.problems == check_clip(thrice, CHANNELS) == []
    end = sum((0.1 + 0.03j) * np.exp(0.3j * n) for n in range(3))
    assert (*thrice.steps[-1].to, thrice.steps[-1].turn) == pytest.approx(
        (end.real, end.imag, 0.9), abs=1e-4
    )
    period = (thrice.duration - CORNER.duration) / 2
    assert [cue.time for cue in thrice.sounds[::2]] == pytest.approx(0.1 + period * np.arange(3))
    assert sample(thrice.channels["neck_yaw"], 2 * period + np.array([0, 1])) == pytest.approx(
        [0, 0.5]
    )


def test_a_clip_that_ends_as_it_begins_loops_with_no_pause():
    twice = loop(WAVE, 2)
    assert twice.duration == 2 * WAVE.duration and check_clip(twice, CHANNELS) == []
    first, again = Track(WAVE, CHANNELS).at(1.0), Track(twice, CHANNELS).at(WAVE.duration + 1)
    assert again == pytest.approx(first)


def test_the_mirror_image_reflects_every_part_of_the_model():
    moving = CHANNELS.names[CHANNELS.neck.start : CHANNELS.show.stop]
    pose = Clip("pose", {name: [Key(0, 0.02 * n - 0.05)] for n, name in enumerate(moving)})

    def turns(clip):
        data = CHARACTER.zero_pose()
        for name, keys in clip.channels.items():
            data.joint(name).qpos = keys[0].value
        mujoco.mj_kinematics(CHARACTER.model, data)
        return {name: data.xquat[CHARACTER.model.joint(name).bodyid[0]] for name in moving}

    before, after = turns(pose), turns(mirror(pose, CHARACTER))
    for name in moving:
        other = name.replace("left", "right") if "left" in name else name.replace("right", "left")
        assert after[other] == pytest.approx(before[name] * [1, -1, 1, -1])


def test_mirroring_swaps_the_feet_and_twice_changes_nothing():
    keys = [Key(0, 0), Key(1, 0.02)]
    channels = {"left_arm_pitch": keys, "torso_roll": keys, "right_eye_yaw": keys}
    legs = {"left_foot_left": keys, "left_foot_up": keys, "pelvis_yaw": keys}
    for roles in (None, True):
        clip = Clip(
            "a", channels, {"left_arm_pitch": 0.5}, roles=roles, steps=CORNER.steps, legs=legs
        )
        image = mirror(clip, CHARACTER)
        assert {n: k[1].value for n, k in (image.channels | image.legs).items()} == {
            "right_arm_pitch": 0.02,
            "torso_roll": -0.02,
            "left_eye_yaw": -0.02,
            "right_foot_left": -0.02,
            "right_foot_up": 0.02,
            "pelvis_yaw": -0.02,
        }
        assert image.steps[0] == Step("right", 0.2, 0.6, (0.04, -0.01), -0.3)
        assert image.mask == {"right_arm_pitch": 0.5} and mirror(image, CHARACTER) == clip


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: trim(WAVE, 2, 1), "nothing is from 2 to 1 s"),
        (lambda: trim(WAVE, np.nan), "lasts 3 s"),
        (lambda: trim(Clip("a", {}, steps=CORNER.steps), 0.3, 0.7), "no whole step"),
        (lambda: retime(WAVE, 0), "from 0.01 to 100"),
        (lambda: loop(WAVE, 0), "1 to 1000 times"),
        (lambda: loop(WAVE, 500), "would last 1500 s"),
    ],
)
def test_an_impossible_edit_is_explained(edit, message):
    with pytest.raises(OlafError, match=message):
        edit()

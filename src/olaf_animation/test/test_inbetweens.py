import numpy as np
import pytest

from olaf_animation.channels import Channels
from olaf_animation.check import check_clip
from olaf_animation.clip import Clip
from olaf_animation.clip_file import read_clip
from olaf_animation.curves import sample
from olaf_animation.inbetweens.clips import inbetween
from olaf_animation.inbetweens.key_poses import key_poses, read_key_poses
from olaf_animation.whole_body import plan_clip
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF

CHARACTER = load_character(OLAF)
CHANNELS = Channels(CHARACTER)


@pytest.fixture
def made(tmp_path):
    def make(*poses, more=""):
        path = tmp_path / "poses.yaml"
        path.write_text(f"format: 1\n{more}\nposes:\n" + "".join(f"  - {{{p}}}\n" for p in poses))
        return inbetween(read_key_poses(path, CHANNELS), CHARACTER)

    return make


@pytest.mark.slow
def test_dropped_keys_are_restored_better_and_more_smoothly_than_by_the_spline():
    """Every other inner key of every shipped clip. `pytest -s` prints the figures."""
    misses, jerks = [], []
    for path in sorted((OLAF / "clips").glob("*.yaml")):
        whole = read_clip(path).channels
        few = {name: [*keys[:-1:2], keys[-1]] for name, keys in whole.items() if len(keys) > 3}
        clip, delays = inbetween(key_poses(Clip("few", few)), CHARACTER)
        assert not delays and not check_clip(clip, CHANNELS), path
        for name, keys in few.items():
            size = (CHANNELS.upper - CHANNELS.lower)[CHANNELS.index(name)]
            true, *both = (sample(k, clip.times) for k in (whole[name], keys, clip.channels[name]))
            misses.append(np.sqrt(np.mean(np.square(both - true), axis=1)) / size)
            played = np.pad(both, ((0, 0), (3, 3)), "edge")  # he starts from rest, and comes to it
            jerks.append(np.sqrt(np.mean(np.diff(played, 3) ** 2, axis=1)) / size / TICK**3)
    (spline, ours), (spline_jerk, our_jerk) = np.mean(misses, 0), np.mean(jerks, 0)
    print(f"{len(misses)} curves: {ours:.4f} against {spline:.4f}, jerk {our_jerk / spline_jerk}")
    assert ours < spline and our_jerk < spline_jerk


def test_poses_are_met_and_held_with_no_overshoot(made):
    clip, delays = made("at: 0.35, NECK_YAW: 0.7", "at: 1.5, neck_yaw: 0.7", "at: 4.05, jaw: 0.2")
    yaw = clip.channels["neck_yaw"]
    assert not delays
    assert sample(yaw, np.array([0, 0.35, 0.9, 1.5, 4.05])) == pytest.approx([0, 0.7, 0.7, 0.7, 0])
    assert sample(yaw, clip.times).min() >= 0 and sample(yaw, clip.times).max() <= 0.7


def test_a_move_that_is_too_fast_gets_little_more_time_than_it_needs_and_only_there(made):
    poses = "at: 1, left_arm_pitch: 0", "at: 1.04, left_arm_pitch: 1.3", "at: 2"
    clip, (delay,) = made(*poses, more="sounds: [{at: 1.5, sound: hum}]")
    least = 1.3 / CHANNELS.max_speed[CHANNELS.index("left_arm_pitch")] - 0.04
    assert (delay.cause, delay.start, delay.end) == ("left_arm_pitch", 1, 1.04)
    assert least < delay.extra < least + 0.05
    assert clip.sounds[0].time == pytest.approx(1.5 + delay.extra)
    assert not check_clip(clip, CHANNELS)


@pytest.mark.parametrize("place", [(0.3, 0, 0), (0, -0.2, 0), (0, 0, 1.57), (-0.15, 0.1, -0.6)])
def test_he_steps_to_where_the_feet_have_moved_and_is_given_the_time(made, place):
    clip, delays = made("at: 0.5", f"at: 0.8, feet: {list(place)}", "at: 1.5, neck_pitch: 0.2")
    plan = plan_clip(clip, CHARACTER)
    assert not plan.problems and plan.contact.any(1).all()
    assert [*plan.pose.position[-1, :2], plan.pose.attitude[-1, 2]] == pytest.approx(
        place, abs=0.03
    )
    assert clip.duration == pytest.approx(1.5 + sum(delay.extra for delay in delays))


def test_one_foot_steps_out_and_back_and_a_raised_one_leaves_the_floor(made):
    clip, delays = made(
        "at: 1, left_foot: [0.06, 0.03], pelvis_height: -0.01",
        "at: 2, left_foot: [0, 0]",
        "at: 2.5",
        "at: 3, right_foot_up: 0.02",
        "at: 3.5",
    )
    assert not delays
    assert [(s.foot, s.to) for s in clip.steps] == [
        ("left", (0.06, 0.03)),
        ("left", (0, 0)),
        ("right", None),
    ]


@pytest.mark.parametrize(
    ("poses", "message"),
    [
        (["at: 1, neck_yaw: 2"], "neck_yaw at 1 s: 2 rad is beyond the range"),
        (["at: 1, nek_yaw: 0.2"], "did you mean 'neck_yaw'"),
        (["at: 0.4, left_foot: [0.9, 0]"], "more time does not help.*out of reach"),
        (["at: 2, feet: [0, 0, 180]"], "turns in rad"),
        (["at: 2, jaw: 0.1", "at: 1"], "1 s follows 2 s"),
        (["at: 0, feet: [0.1, 0]", "at: 1"], "at 0 s his feet are where he stands"),
        (["at: 1"], "none of them moves"),
    ],
)
def test_what_no_time_can_mend_is_refused(made, poses, message):
    with pytest.raises(OlafError, match=message):
        made(*poses)

"""The pilot, with the shipped model and with an operator who always charges."""

import math
import shutil
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from geometry_msgs.msg import Point, Pose, PoseArray, Quaternion
from std_msgs.msg import Header

from olaf_animation.library import Library
from olaf_autonomy.frames import Action
from olaf_autonomy.guard import RAMP
from olaf_autonomy.messages import hear_pose_array
from olaf_autonomy.model import SHIPPED, LearntOperator, Model
from olaf_autonomy.people import ATTENTION, MEMORY, SILENCE, People, Whereabouts
from olaf_autonomy.pilot import STICK_SPEED, Pilot, clips_on_the_spot
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.rotations import from_euler
from olaf_description import OLAF

RANGES = np.array([[-0.2, 0.4], [-0.15, 0.15], [-0.8, 0.8]])
ME = Whereabouts(np.array([0, 0, 0.3]), np.eye(3))
CHARGE = SimpleNamespace(act=lambda _: Action(np.eye(10)[0], True, "wave"))


def message(*heads, frame="odom", orientation=None):
    points = [Point(x=float(x), y=float(y), z=float(z)) for x, y, z in heads]
    poses = [Pose(position=point, orientation=orientation or Quaternion()) for point in points]
    return PoseArray(header=Header(frame_id=frame), poses=poses)


class Stage:
    """A pilot whose robot stays where it is put, facing along x."""

    def __init__(self, operator=lambda _: CHARGE, mood="default", clips=("wave",)):
        self.pilot, self.asked = Pilot(RANGES, clips, operator), []
        self.me = ME
        self.pilot.switch(mood)
        self.pilot.hear_permit(True)

    def put(self, x):
        self.me = ME._replace(position=np.array([x, 0, 0.3]))

    def run(self, seconds, people=None, playing=""):
        for tick in range(round(seconds / TICK)):
            time = len(self.asked) * TICK
            if people is not None and tick % 5 == 0:
                hear_pose_array(self.pilot.people, time, people, self.me)
            self.asked.append(self.pilot.step(time, self.me, playing))
        return self.asked[-1]


@pytest.fixture(scope="module")
def learnt():
    model = Model(SHIPPED / "whole.onnx")
    return lambda: partial(LearntOperator, model, random=np.random.default_rng(0))


def test_he_stands_until_the_tracker_speaks_and_again_when_it_stops():
    stage = Stage()
    assert not stage.run(1).walking and "people" in stage.pilot.remark
    assert stage.run(1, message()).velocity[0] == pytest.approx(0.4) and not stage.pilot.remark
    assert not stage.run(SILENCE + RAMP + 0.1).walking and "people" in stage.pilot.remark


def test_a_stop_switches_him_off_for_good():
    stage = Stage()
    stage.run(1, message())
    stage.pilot.hear_permit(False)
    stage.pilot.hear_permit(True)
    assert not stage.run(1, message()).walking and not stage.pilot.mood
    stage.pilot.switch("sad")
    assert stage.run(1, message()).walking


def test_he_keeps_clear_of_somebody_who_has_just_left_the_camera_s_view():
    stage = Stage()
    stage.run(0.2, message((0.7, 0, 1.6)))
    assert stage.run(MEMORY - 1, message()).velocity[0] <= 0
    assert stage.run(2, message()).velocity[0] > 0.3


def test_he_presses_only_clips_that_he_may_play_and_interrupts_none():
    assert Stage().run(0.2, message()).clip == "wave"
    assert Stage(clips=()).run(0.2, message()).presses == 0
    stage = Stage()
    presses = stage.run(0.1, message()).presses
    asked = stage.run(1, message(), playing="wave")
    assert asked.presses == presses and asked.walking


def test_he_stands_for_a_clip_of_the_operator_s_and_then_goes_on():
    """Setting off would cancel a whole-body clip."""
    stage = Stage()
    stage.run(1, message())
    assert not stage.run(RAMP + 0.1, message(), playing="kick").walking
    assert "clip" in stage.pilot.remark and stage.run(1, message()).walking


def test_a_clip_that_moves_his_legs_is_not_his_to_play_even_with_no_steps(tmp_path):
    folder = shutil.copytree(OLAF, tmp_path / "olaf", ignore=shutil.ignore_patterns("clips"))
    library = Library(load_character(folder))
    library.folder.mkdir()
    text = "{format: 1, channels: {pelvis_height: [[0, 0], [1, -0.01], [2, 0]]}}"
    (library.folder / "dip.yaml").write_text(text)
    assert not library.refresh() and not library.track("dip").clip.steps
    clips = clips_on_the_spot(library)
    assert "yes" in clips and "dip" not in clips


def test_his_area_lies_where_he_first_performs_and_a_stop_does_not_move_it():
    stage = Stage(mood="")
    stage.run(0.2, message())
    stage.put(10)
    stage.pilot.switch("happy")
    assert stage.run(1, message()).velocity[0] == pytest.approx(0.4)
    stage.put(12.2)
    stage.pilot.stop()
    stage.pilot.switch("sad")
    assert stage.run(1, message()).velocity[0] < 0


def test_led_out_of_his_area_he_does_not_walk_back_and_a_mood_starts_a_new_one():
    stage = Stage()
    stage.run(1, message())
    stage.put(10)
    assert not stage.run(RAMP + 0.1, message()).walking
    assert not stage.pilot.mood and "outside his area" in stage.pilot.remark
    stage.pilot.switch("happy")
    assert stage.run(1, message()).velocity[0] == pytest.approx(0.4)
    stage.put(12.2)
    assert stage.run(1, message()).velocity[0] < 0


@pytest.mark.parametrize(
    ("people", "cause"),
    [
        (message((3, 0, 1), (math.nan, 0, 1)), "not a number"),
        (message((1e300, 0, 1)), "not a number within"),
        (message((1, 0, 1), frame="map"), "unknown frame 'map'"),
        (message(*[(1, 0, 1)] * 101), "the limit is 100"),
    ],
)
def test_an_unusable_message_counts_as_silence(people, cause):
    tracked = People()
    with pytest.raises(OlafError, match=cause):
        hear_pose_array(tracked, 0.0, people, ME)
    assert not tracked.fresh(0.0)


def test_a_head_is_the_same_in_either_frame():
    me = Whereabouts(np.array([1, 2, 0.3]), from_euler(np.array([0, 0, math.pi / 2])))
    south, back = Quaternion(z=-(0.5**0.5), w=0.5**0.5), Quaternion(z=1.0, w=0.0)
    for people in (
        message((0, 3, 1.5), orientation=south),
        message((1, 1, 1.2), frame="/base_link", orientation=back),
    ):
        hear_pose_array(tracked := People(), 0.0, people, me)
        assert tracked.attended(me) == pytest.approx((math.pi / 4, 2**0.5, 1.5, -math.pi / 4))


@pytest.mark.parametrize("w", [1.0, 0.0, math.nan])
def test_an_orientation_that_says_nothing_leaves_the_person_seen(w):
    hear_pose_array(tracked := People(), 0.0, message((2, 0, 1), orientation=Quaternion(w=w)), ME)
    assert tracked.attended(ME) == pytest.approx((0, 2, 1, math.nan), nan_ok=True)


def test_his_attention_does_not_flit_between_two_who_are_about_as_near():
    tracked, sides = People(), []
    for left, right in ((1.5, 1.6), (1.6, 1.4), (1.6, 1.0)):
        hear_pose_array(tracked, 0.0, message((0, left, 1), (0, -right, 1)), ME)
        sides.append(np.sign(tracked.attended(ME).bearing))
    assert sides == [1, 1, -1]


@pytest.mark.parametrize(
    ("distance", "others", "after", "attended"),
    [
        (2, [], ATTENTION - 0.1, 2),  # out of the camera's view
        (2, [], ATTENTION + 0.1, math.nan),
        (2, [(0, 3, 1)], 0.2, 2),  # missed by the detector
        (2, [(0, 3, 1)], 1.0, 3),
        (5.9, [], 0.1, math.nan),  # gone
    ],
)
def test_he_attends_for_a_while_to_somebody_who_vanishes(distance, others, after, attended):
    hear_pose_array(tracked := People(), 0.0, message((distance, 0, 1)), ME)
    for time in (after / 2, after):
        hear_pose_array(tracked, time, message(*others), ME)
    assert tracked.attended(ME).distance == pytest.approx(attended, nan_ok=True)


@pytest.mark.parametrize("side", [1, -1])
def test_the_shipped_model_turns_and_looks_to_a_visitor(learnt, side):
    stage = Stage(learnt())
    stage.run(4, message((0.5, 1.5 * side, 1.5)))
    assert side * np.mean([asked.velocity[2] for asked in stage.asked[100:]]) > 0.3
    assert side * np.mean([asked.gaze[0] for asked in stage.asked[100:]]) > 0.4


def test_nobody_a_crowd_and_a_person_who_jumps_cause_no_lurch(learnt):
    stage, random = Stage(learnt(), "happy"), np.random.default_rng(0)
    stage.run(1, message())
    for far in (3, -3, 0, 1e5, 1.5, -1.5):
        stage.run(0.7, message((far, far, 1.5)))
    stage.run(2, message(*random.uniform(-3, 3, (20, 3))))
    velocities = np.array([asked.velocity for asked in stage.asked])
    sticks = np.array([[*asked.posture, *asked.gaze, asked.head_roll] for asked in stage.asked])
    assert velocities.any() and sticks.any()
    assert (abs(np.diff(velocities, axis=0)) <= RANGES[:, 1] * TICK / RAMP + 1e-9).all()
    assert abs(np.diff(sticks, axis=0)).max() <= STICK_SPEED * TICK + 1e-9

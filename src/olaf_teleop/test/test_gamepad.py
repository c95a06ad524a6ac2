import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_core import TICK
from olaf_description import OLAF
from olaf_teleop.arbiter import Arbiter
from olaf_teleop.gamepad_map import GamepadMap, load_gamepad_map
from olaf_teleop.sources.gamepad import Gamepad
from olaf_teleop.sources.topics import Topics

RANGES = np.array([[-0.2, 0.4], [-0.15, 0.15], [-0.8, 0.8]])
OLAF_MAP = load_gamepad_map(OLAF)
# By number, as game_controller_node documents them, so that a slip in the layout shows.
LX, LY, RX, RY, LT, RT = range(6)
A, B, X, Y, BACK, _, START, LS, _, LB, RB, UP, DOWN, LEFT, RIGHT = range(15)
CMD_VEL = np.array([0.1, 0.0, 0.3])


class Hands:
    def __init__(self, layout=OLAF_MAP):
        self.pad, self.time = Gamepad(layout, RANGES), 100.0
        self.topics = Topics(RANGES)
        self.arbiter = Arbiter(self.pad, self.topics)

    def hold(self, axes=(), *buttons, seconds=TICK):
        for _ in range(round(seconds / TICK)):
            values = [dict(axes).get(axis, 0.0) for axis in range(6)]
            self.objection = self.pad.offer(values, [b in buttons for b in range(21)], self.time)
            puppet = self.wait(TICK)
        return puppet

    def tap(self, button, axes=()):
        self.hold(axes, button, seconds=0.1)
        return self.hold(axes)

    def wait(self, seconds):
        self.time += seconds
        return self.arbiter.step(self.time)


@pytest.fixture
def hands():
    hands = Hands()
    hands.hold()
    return hands


def is_still(puppet):
    return not np.hstack([puppet.walk, puppet.velocity, puppet.posture, puppet.gaze]).any()


def test_a_tap_starts_and_stops_walking_at_half_speed(hands):
    assert hands.tap(RB).walk
    assert hands.hold({LY: 1, LX: -1, LT: -1}).velocity == pytest.approx([0.2, 0.075, -0.4])
    puppet = hands.hold({LY: -1, RT: -1})
    assert puppet.velocity == pytest.approx([-0.1, -0.075, 0]) and not puppet.posture.any()
    assert is_still(hands.tap(RB))


@pytest.mark.parametrize("latched", [False, True])
def test_a_hold_gives_full_speed_and_leaves_the_latch_as_it_was(hands, latched):
    if latched:
        hands.tap(RB)
    assert hands.hold({LY: 1}, RB, seconds=0.5).velocity == pytest.approx([0.4, 0, 0])
    assert hands.hold({LY: 1}).walk == latched


@pytest.mark.parametrize(
    ("axes", "posture"),
    [
        ({LY: 1}, [0, 1, 0, 0]),
        ({LY: -1}, [0, 0, 0, -1]),
        ({LX: 0.55}, [0, 0, 0.5, 0]),
        ({LT: -1}, [-1, 0, 0, 0]),
        ({LX: 0.09, RT: -0.09}, [0, 0, 0, 0]),
    ],
)
def test_standing_the_sticks_pose_the_torso(hands, axes, posture):
    puppet = hands.hold(axes)
    assert puppet.posture == pytest.approx(posture) and not puppet.velocity.any()


def test_the_right_stick_is_gaze_and_the_d_pad_rolls_the_head(hands):
    puppet = hands.hold({RX: 1, RY: -0.55}, LEFT)
    assert puppet.gaze == pytest.approx([1, -0.5]) and puppet.head_roll == -1


def test_each_press_of_a_clip_button_counts_once(hands):
    clips = [hands.tap(button).clip for button in (A, B, Y, LB, UP, DOWN, LS, X)]
    assert clips == ["yes", "no", "wave", "laugh", "surprised", "bow", "sad", ""]
    assert hands.hold({}, Y, seconds=2).presses == 9


def test_a_minus_reverses_a_stick_and_none_frees_it():
    hands = Hands(GamepadMap(format=1, head={"up": "-right_y", "left": "none"}))
    hands.hold()
    assert hands.hold({RX: 1, RY: 1}).gaze.tolist() == [0, -1]


def test_the_pad_overrides_cmd_vel_only_while_it_has_the_body(hands):
    def velocity():
        hands.topics.velocity.offer(CMD_VEL)
        return hands.wait(0).velocity.tolist()

    hands.hold({RX: 1})
    assert velocity() == CMD_VEL.tolist()
    hands.hold({LY: -1})
    assert velocity() == [0, 0, 0]
    hands.hold(seconds=0.2)
    assert velocity() == [0, 0, 0]
    hands.hold(seconds=0.4)
    assert velocity() == CMD_VEL.tolist()
    hands.tap(RB, {LY: 1})
    assert velocity() == [0.2, 0, 0]


def test_silence_cancels_walking_and_nothing_held_restarts_it(hands):
    full = {LY: 1, RX: 1}
    hands.tap(RB)
    assert hands.hold(full, RB, seconds=0.5).velocity[0] == 0.4
    assert hands.wait(0.3).walk
    assert is_still(hands.wait(0.1))
    assert is_still(hands.hold(full, RB, seconds=2))
    assert hands.objection == ("ignored", "left_y, right_x, rb, until let go")
    assert is_still(hands.hold(full))
    assert not hands.tap(RB, full).velocity.any()
    hands.hold()
    assert hands.hold(full).velocity[0] == 0.2


def test_a_gap_between_two_ticks_is_silence_too(hands):
    hands.tap(RB)
    hands.time += 5
    assert is_still(hands.hold({LY: 1}))


def test_a_halt_cancels_walking_and_leaves_the_gaze(hands):
    hands.tap(RB)
    hands.hold({LY: 1}, RB, seconds=0.5)
    hands.pad.halt()
    puppet = hands.hold({LY: 1, RX: 1}, RB, seconds=1)
    assert not puppet.walk and not puppet.posture.any() and puppet.gaze[0] == 1
    assert not hands.hold().walk


@pytest.mark.parametrize("start", [-0.5, 0.5, 1.0])
def test_triggers_that_start_off_zero_move_nothing(start):
    hands = Hands()
    assert is_still(hands.hold({LT: start}, seconds=1))
    assert not hands.tap(RB, {LT: start}).velocity.any()
    hands.hold()
    assert hands.hold({LT: -1}).velocity[1] == 0.075


@pytest.mark.parametrize(
    ("axes", "buttons", "reason"),
    [
        ([], [], "0 axes and 0 buttons"),
        ([1.0] * 5, [1] * 4 + [0] * 11, "5 axes and 15 buttons"),
        ([1.0] * 8, [1] * 11, "8 axes and 11 buttons"),
        ([1, math.nan, 1, 1, 0, 0], [1] * 4 + [0] * 11, "left_y is nan"),
        ([1, 1, 1, 1, 0, -math.inf], [0] * 15, "rt is -inf"),
    ],
)
def test_a_flawed_message_moves_nothing_and_counts_as_silence(hands, axes, buttons, reason):
    hands.tap(RB)
    for _ in range(21):
        objection = hands.pad.offer(axes, buttons, hands.time)
        puppet = hands.wait(TICK)
        assert not puppet.velocity.any() and not puppet.gaze.any()
    assert objection.action == "dropped" and objection.reason.startswith(reason)
    assert is_still(puppet) and puppet.presses == 0 and not hands.pad.take_requests()


def test_back_is_the_emergency_stop_from_the_first_message_and_with_broken_axes():
    hands = Hands()
    hands.hold({LX: math.nan}, BACK)
    assert hands.pad.take_requests() == {"estop"} and not hands.pad.take_requests()


def test_only_a_long_hold_of_start_asks_for_power_and_only_once(hands):
    hands.hold({}, START, seconds=0.9)
    hands.hold()
    hands.hold({}, START)
    hands.wait(2)
    hands.hold({}, START, seconds=2)
    assert not hands.pad.take_requests()
    hands.hold()
    hands.hold({}, START, seconds=1.1)
    assert hands.pad.take_requests() == {"power"}
    hands.hold({}, START, seconds=3)
    assert not hands.pad.take_requests()


AXIS = st.one_of(st.just(0.0), st.floats(-2, 2), st.floats())
MESSAGE = st.tuples(
    st.lists(AXIS, min_size=5, max_size=7),
    st.lists(st.integers(-1, 1), min_size=14, max_size=16),
    st.floats(0, 0.5),
)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(MESSAGE, max_size=8))
def test_any_messages_give_input_within_range(messages):
    hands = Hands()
    hands.hold()
    hands.tap(RB)
    for axes, buttons, gap in messages:
        hands.pad.offer(axes, buttons, hands.time)
        puppet = hands.wait(gap)
        assert (RANGES[:, 0] <= puppet.velocity).all() and (puppet.velocity <= RANGES[:, 1]).all()
        assert (np.abs([*puppet.posture, *puppet.gaze, puppet.head_roll]) <= 1).all()
    assert is_still(hands.wait(0.41))

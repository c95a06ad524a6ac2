"""Marks and paths, on a walker who follows his commands with a lag. Physics is in `olaf_eval`."""

import math

import numpy as np
import pytest

from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.rotations import from_euler, turn, wrap
from olaf_description import OLAF
from olaf_teleop.route import Pursuit, Route
from olaf_teleop.teleop import Teleop

CHARACTER = load_character(OLAF)
RANGES = CHARACTER.commands.velocity
AHEAD = Route([2.0, 0.0], 0.0)


class Walker:
    def __init__(self, pose=(0.0, 0.0, 0.0)):
        self.complaints = []
        self.teleop = Teleop(CHARACTER, lambda *words: self.complaints.append(": ".join(words)))
        self.goal, self.pose, self.velocity = self.teleop.goal, np.array(pose), np.zeros(3)
        self.time, self.trail, self.stuck = 1e9, [], False

    def run(self, seconds=TICK, located=True, **options):
        for _ in range(round(seconds / TICK)):
            if located:
                self.teleop.hear_odometry(self.pose, from_euler(self.pose * (0, 0, 1)))
            self.time += TICK
            asked = self.teleop.step(self.time, **options).velocity
            self.velocity += (asked - self.velocity) * TICK / 0.3
            self.pose = self.pose + turn(self.velocity, self.pose[2]) * TICK * (not self.stuck)
            self.trail.append(self.pose[:2])
        return asked

    def walk(self, route, frame="odom"):
        self.teleop.hear_goal(route, frame)
        while self.goal.walking:
            self.run()


@pytest.fixture
def under_way():
    walker = Walker()
    walker.teleop.hear_stops(3)
    walker.teleop.hear_goal(AHEAD)
    assert walker.run(0.2)[0] > 0
    return walker


def test_a_mark_in_his_own_frame_is_reached_in_about_the_time_that_was_foretold():
    walker, mark = Walker((1.0, 1.0, math.pi / 2)), Route([-1.0, 1.0], 1.0)
    walker.walk(mark, "base_link")
    assert walker.goal.state == "arrived"
    assert walker.pose[:2] == pytest.approx((0, 0), abs=0.03)
    assert wrap(walker.pose[2] - 1 - math.pi / 2) == pytest.approx(0, abs=0.05)
    assert len(walker.trail) * TICK == pytest.approx(mark.duration(RANGES), rel=0.2)


def test_a_path_that_ends_where_it_began_is_walked_all_round():
    angles = np.linspace(0, 2 * np.pi, 30)
    ring = 0.6 * np.column_stack([np.sin(angles), 1 - np.cos(angles)])
    (walker := Walker()).walk(Route(ring))
    gaps = np.linalg.norm(ring[:, None] - np.array(walker.trail), axis=2).min(1)
    assert walker.goal.state == "arrived" and gaps.max() < 0.06
    assert abs(wrap(walker.pose[2])) < 0.3  # the way that he arrived


def test_he_takes_no_step_for_a_mark_that_he_stands_on():
    (walker := Walker()).walk(Route([0.03, 0.0], 0.05))
    assert walker.goal.state == "arrived" and not walker.pose.any()


@pytest.mark.parametrize("mark", [(0.0, 0.2), (-0.2, 0.0), (0.8, -0.8)])
def test_a_character_that_only_goes_forward_and_turns_arrives_too(mark):
    ranges, pose = np.array([[0, 0.4], [0, 0], [-0.8, 0.8]]), np.zeros(3)
    pursuit = Pursuit(Route(mark, 2.0), pose, ranges)
    for _ in range(1000):
        if not (velocity := pursuit.velocity(pose)).any():
            break
        assert ((ranges[:, 0] <= velocity) & (velocity <= ranges[:, 1])).all()
        pose = pose + turn(velocity, pose[2]) * TICK
    assert pose == pytest.approx((*mark, 2.0), abs=0.08)


def lean_on_the_pad(walker):
    for forward in (0, 1):
        walker.teleop.hear_joy([0, forward, 0, 0, 0, 0], [0] * 15)


def lose_north(walker):
    walker.pose = walker.pose + np.array([0, 0, 1])


def get_stuck(walker):
    walker.stuck = True
    walker.run(8.5)


ENDINGS = {
    "stick or cmd_vel took over": lambda w: w.teleop.hear_velocity((0, 0, 0.1)),
    "gamepad took over": lean_on_the_pad,
    "may not walk": lambda w: w.run(may_walk=False),
    "he was stopped": lambda w: w.teleop.hear_stops(4),
    "fault (fell)": lambda w: w.teleop.hear_status("fault", False, "fell"),
    "resting": lambda w: w.teleop.hear_status("resting", False, "asked to"),
    "reset": lambda w: w.run(restarted=True),
    "blocked": lambda w: w.teleop.hear_blocked(True),
    "no odometry": lambda w: w.run(0.6, located=False),
    "jumped": lose_north,
    "getting nowhere": get_stuck,
}


@pytest.mark.parametrize("reason", ENDINGS)
def test_a_goal_ends_with_its_reason_and_is_never_taken_up_again(under_way, reason):
    ENDINGS[reason](under_way)
    under_way.run()
    under_way.teleop.hear_status("standing", True, "")
    under_way.teleop.hear_blocked(False)
    assert not under_way.run(1.0, may_walk=True).any()
    assert under_way.goal.state == "ended" and reason in under_way.goal.reason


def test_a_zero_velocity_and_a_glance_leave_him_on_his_way(under_way):
    under_way.teleop.hear_velocity((0, 0, 0))
    under_way.teleop.hear_gaze((1, 0, 0))
    assert under_way.run()[0] > 0


def test_a_sender_that_repeats_its_goal_does_not_undo_a_stop(under_way):
    under_way.teleop.hear_stops(4)
    for _ in range(4):
        under_way.teleop.hear_goal(Route([2.0, 0.0], 0.0))
        assert not under_way.run(1.0).any()
    assert under_way.complaints[0].startswith("goal ignored")
    under_way.run(2.0)
    under_way.teleop.hear_goal(AHEAD)
    assert under_way.run().any()


@pytest.mark.parametrize(
    ("route", "frame", "reason"), [(AHEAD, "map", "odom"), (Route([1e300, 0]), "odom", "100 m")]
)
def test_an_unusable_goal_stops_him_and_says_why(under_way, route, frame, reason):
    under_way.teleop.hear_goal(route, frame)
    assert not under_way.run().any() and reason in under_way.goal.reason


@pytest.mark.parametrize(
    "values", [([],), ([math.nan, 0],), ([0, 0], math.inf), (np.zeros((501, 2)),)]
)
def test_what_is_no_route_is_refused(values):
    with pytest.raises(OlafError):
        Route(*values)


def test_a_stop_between_an_arrival_and_the_next_repeat_holds_too():
    walker, step = Walker(), Route([0.2, 0.0], 0.0)
    walker.teleop.hear_stops(0)
    while walker.goal.state != "arrived":
        walker.teleop.hear_goal(step, "base_link")
        walker.run()
    walker.teleop.hear_stops(1)
    walker.teleop.hear_goal(step, "base_link")
    assert not walker.run(0.2).any()

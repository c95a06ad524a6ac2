"""The choice of gait, and autonomy's place beneath every other source."""

import math
import shutil

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_teleop.arbiter import OperatorInput
from olaf_teleop.layout import BUTTONS
from olaf_teleop.route import Route
from olaf_teleop.teleop import Teleop

CHARACTER = load_character(OLAF)
FORWARD = np.array([0.2, 0, 0])


def press(teleop, name):
    for down in (None, name):
        teleop.hear_joy([0] * 6, [button == down for button in BUTTONS])


def act(teleop, time, **fields):
    asked = {"velocity": FORWARD, "gaze": np.array([0.5, 0])} | fields
    teleop.hear_autonomy(OperatorInput(**asked))
    return teleop.step(time)


def test_the_topic_and_the_pad_choose_among_the_trained_gaits(tmp_path):
    shutil.copytree(OLAF, folder := tmp_path / "olaf", ignore=shutil.ignore_patterns("flat_feet"))
    complaints = []
    teleop = Teleop(load_character(folder), lambda _, reason: complaints.append(reason))
    teleop.gaits.hear("heel_toe")
    for name in (" Sneaky", "moonwalk", "flat_feet"):
        teleop.hear_gait(name)
    assert teleop.step(1).gait == "sneaky"
    assert "bouncy" in complaints[0] and "olaf train walk" in complaints[1]
    chosen = []
    for _ in teleop.gaits.names:
        press(teleop, "rs")
        chosen.append(teleop.step(1).gait)
    assert sorted(chosen) == teleop.gaits.names and "flat_feet" not in chosen
    assert teleop.step(0, restarted=True).gait == ""


def test_autonomy_is_kept_within_range_and_lapses_at_once():
    teleop = Teleop(CHARACTER)
    puppet = act(teleop, 1, velocity=np.array([9.0, 0, 0]), head_roll=-4.0, presses=7, clip="bow")
    assert (puppet.velocity[0], puppet.head_roll, puppet.clip) == (0.4, -1, "")
    assert act(teleop, 1.02, presses=8, clip="wave").clip == "wave"
    assert not act(teleop, 1.04, head_roll=math.nan).velocity.any()
    assert not teleop.step(1.06).velocity.any()


@pytest.mark.parametrize(
    "touch",
    [
        lambda teleop: teleop.hear_velocity((0, 0, 0.1)),
        lambda teleop: teleop.hear_gaze((0, 0.1, 0)),
        lambda teleop: teleop.hear_goal(Route([1, 0])),
        lambda teleop: press(teleop, "a"),
    ],
)
def test_any_input_takes_all_of_him_from_autonomy_which_later_fades_back(touch):
    teleop = Teleop(CHARACTER)
    assert act(teleop, 10).velocity[0] == 0.2
    touch(teleop)
    for time in (10, 12.9):
        puppet = act(teleop, time)
        assert puppet.velocity[0] == puppet.gaze[0] == 0
    assert [act(teleop, time).velocity[0] for time in (13.5, 15)] == pytest.approx([0.1, 0.2])


@pytest.mark.parametrize(
    "halt",
    [
        lambda teleop: teleop.hear_stops(1),
        lambda teleop: teleop.hear_status("fault", False, "fell"),
        lambda teleop: teleop.hear_status("resting", False, ""),
    ],
)
def test_autonomy_that_goes_on_through_a_stop_is_ignored_until_it_has_let_go(halt):
    teleop = Teleop(CHARACTER)
    teleop.hear_stops(0)
    halt(teleop)
    teleop.hear_status("standing", True, "")
    assert not act(teleop, 1).velocity.any() and not act(teleop, 60).velocity.any()
    act(teleop, 61, velocity=np.zeros(3), gaze=np.zeros(2))
    assert act(teleop, 62).velocity.any()


def test_autonomy_that_hears_first_that_he_is_up_is_obeyed_once_he_is():
    teleop = Teleop(CHARACTER)
    teleop.hear_status("arming", False, "")
    teleop.step(1, may_walk=False)
    assert not act(teleop, 1.02).velocity.any()
    teleop.hear_status("standing", True, "")
    teleop.hear_autonomy(OperatorInput(velocity=FORWARD))
    assert teleop.step(1.04, may_walk=True).velocity.any()

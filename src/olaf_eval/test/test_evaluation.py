import json

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_eval.suites.quiet import audible_power, landing_energy
from olaf_eval.suites.tracking import bars_for_gait
from olaf_policy.gaits import choose_gait
from olaf_policy.reference import Motions
from olaf_training.trials.bars import Bar, show
from olaf_training.trials.following import follow_random_commands
from olaf_training.trials.steps import find_steps
from olaf_training.trials.tracking import BARS, stride, switch
from olaf_training.trials.trial import Series


def test_the_shipped_policies_track_their_references_and_step_heel_first():
    """A short sample of `olaf eval tracking`, which takes minutes."""
    series = Series(Motions(load_character(OLAF)))
    for walk, bar in ((False, BARS["stand_error_deg"]), (True, BARS["walk_error_deg"])):
        run = follow_random_commands(series, walk, 6, 5)
        assert bar.met_by(run.error.mean())
        assert run.falls == 0
    lift, heel_first, falls = stride(series, 2, 3)
    assert BARS["foot_lift_m"].met_by(lift)
    assert BARS["heel_first"].met_by(heel_first)
    assert falls == 0


@pytest.mark.parametrize("gait", ["sneaky", "bouncy"])
def test_each_style_s_own_policy_starts_walks_and_stops(gait):
    character, policies = choose_gait(load_character(OLAF), gait)
    assert switch(Series(Motions(character), policies), count=3, times=1) == 0


@pytest.mark.parametrize(("gait", "owed"), [("bouncy", True), ("sneaky", False)])
def test_only_a_gait_with_a_heel_strike_must_land_heel_first(gait, owed):
    bars = bars_for_gait(load_character(OLAF).with_gait(gait), BARS)
    assert set(BARS) - set(bars) == (set() if owed else {"heel_first"})


def test_a_missed_or_undefined_figure_fails(capsys):
    bars = {"low": Bar("≥", 1), "high": Bar("≤", 1), "lost": Bar("≤", 1)}
    assert not show({"low": 0.9, "high": 1, "lost": float("nan")}, bars, as_json=True)
    assert json.loads(capsys.readouterr().out)["missed"] == ["low", "lost"]


def test_steps_are_told_from_bounces_and_heel_strikes_from_flat_landings():
    down, heights = np.ones((300, 1, 2), dtype=bool), np.zeros((300, 1, 2, 4))
    for foot, start, end, lift in [(0, 10, 110, 0.03), (0, 115, 120, 0.001), (1, 150, 250, 0.01)]:
        down[start:end, 0, foot], heights[start:end, 0, foot] = False, lift
    heights[10:115, 0, 0, :2] += 0.02
    steps = find_steps(down, heights, 0.002)
    assert (steps.lift.tolist(), steps.heel_first.tolist()) == ([0.03, 0.01], [True, False])


def test_landing_energy_counts_each_edge_once_at_its_speed():
    time = np.arange(100)[:, None] * 0.001
    heights = np.maximum([0.0105, 0.0105, 0.0051, 0.009] - time * [0.2, 0.2, 0.5, 0.5], -1e-3)
    assert landing_energy(heights, 0.001) == pytest.approx(0.2**2 + 0.5**2)


def test_only_force_above_50_hz_counts():
    time = np.arange(2000)[:, None] * 0.001
    force = 150 + 80 * np.sin(2 * np.pi * 3.3 * time) + 4 * np.sin(2 * np.pi * 120 * time)
    assert audible_power(force, 0.001) == pytest.approx(4**2 / 2, rel=0.01)

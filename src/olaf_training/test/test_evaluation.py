import json

import numpy as np

from olaf_training import commands
from olaf_training.evaluation.bars import Bar, show
from olaf_training.evaluation.steps import find_steps


def test_the_shipped_policies_meet_every_tracking_bar(capsys):
    status = commands.evaluate(["tracking", "--json"])
    figures = json.loads(capsys.readouterr().out)
    assert (status, figures["missed"]) == (0, []), figures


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

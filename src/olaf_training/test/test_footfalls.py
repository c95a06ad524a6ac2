from types import SimpleNamespace

import numpy as np
import pytest

from olaf_training.footfalls import Footfalls, edge_heights
from olaf_training.rewards import TERMS

TIMESTEP = 0.005


def touch_down(heights):
    """Of one sole that passes through these heights of its four corners; the other is down."""
    rows = [np.array([[row * np.ones(4), np.zeros(4)]]) for row in heights]
    physics = SimpleNamespace(corner_heights=rows[0])
    footfalls = Footfalls(physics, TIMESTEP)
    for physics.corner_heights in rows[1:]:
        footfalls.watch()
    (total,) = footfalls.collect_touch_downs()
    assert not footfalls.collect_touch_downs().any()
    return total


@pytest.mark.parametrize("speed", [0.03, 0.1, 0.45])
def test_each_edge_costs_its_squared_speed_once(speed):
    down = np.arange(0.02, -0.004, -speed * TIMESTEP)
    assert touch_down(down) == pytest.approx(2 * speed**2, rel=1e-3)
    heel_only = down[:, None] + [0.03, 0.03, 0.002, 0]
    assert touch_down(heel_only) == pytest.approx(speed**2, rel=1e-3)


def test_a_corner_that_slaps_down_after_its_neighbour_costs_too():
    slap = np.arange(0.02, -0.004, -0.4 * TIMESTEP)[:, None] * [1, 0, 0, 0]
    assert touch_down(slap) == pytest.approx(0.4**2 / 2, rel=1e-3)


def test_lifting_a_foot_and_braking_in_time_cost_nothing():
    assert touch_down(np.linspace(0, 0.03, 20)) == 0
    assert touch_down(np.linspace(0.04, 0.015, 10)) < 1e-4


def test_an_edge_is_as_low_as_its_lower_corner():
    assert edge_heights(np.array([4.0, 3, 1, 2])).tolist() == [3, 1]


def test_a_sole_may_tilt_only_to_push_off_and_swing():
    phase = np.array([[0.9, 0.5], [0.2, 0.7], [0.5, 0.7], [0.0, 0.2]])
    tilt = np.array([[0.018, 0.03], [-0.028, 0.03], [-0.03, 0.03], [0.007, 0]])
    outcome = SimpleNamespace(foot_phase=phase, sole_tilt=tilt)
    assert TERMS["sole_tilt"](outcome) == pytest.approx([-0.01, -0.02, 0, 0])

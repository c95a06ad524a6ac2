"""The guard's promises, whatever it is asked for."""

import cmath
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_autonomy.guard import KEEP_AWAY, NEAR_SPEED, RAMP, Guard
from olaf_core.errors import OlafError

OLAF = np.array([[-0.2, 0.4], [-0.15, 0.15], [-0.8, 0.8]])
RUNNER = np.array([[-0.5, 1.0], [-0.4, 0.4], [-1.5, 1.5]])
NO_SIDESTEP = np.array([[0.0, 0.1], [0.0, 0.0], [-0.5, 0.5]])
NOBODY, HERE = np.zeros((0, 2)), np.zeros(2)

quick = settings(max_examples=120, deadline=None, derandomize=True)
characters = st.sampled_from([OLAF, RUNNER, NO_SIDESTEP])
places = st.tuples(st.floats(-3, 3), st.floats(-3, 3)).map(np.array)
crowds = st.lists(places, max_size=6).map(lambda each: np.reshape(each, (-1, 2)))
wishes = st.tuples(*[st.floats(-2, 2)] * 3).map(np.array)


@quick
@given(characters, wishes, crowds, places)
def test_a_permitted_velocity_breaks_no_limit(ranges, wanted, people, centre):
    velocity = Guard(ranges, area=2).permitted(wanted, people, centre)
    distances = np.linalg.norm(people, axis=1)
    if velocity is None:
        assert distances.min() < KEEP_AWAY + 1e-9
        return
    assert (ranges[:, 0] - 1e-6 <= velocity).all() and (velocity <= ranges[:, 1] + 1e-6).all()
    # Held for a second, it takes him no nearer than he may be, or than he is.
    after = np.linalg.norm(people - velocity[:2], axis=1)
    assert (after >= np.minimum(distances, KEEP_AWAY) - 1e-6).all()
    if np.linalg.norm(centre) > 2:
        assert velocity[:2] @ centre >= -1e-6
    if (distances <= KEEP_AWAY).any():
        assert np.linalg.norm(velocity[:2]) <= NEAR_SPEED + 1e-6


@quick
@given(
    characters, st.lists(st.tuples(st.none() | st.tuples(*[st.floats()] * 3), crowds), max_size=5)
)
def test_no_wish_and_no_jump_of_the_people_makes_the_velocity_jump(ranges, steps):
    guard, last = Guard(ranges), np.zeros(3)
    for wanted, people in steps:
        for _ in range(3):
            velocity, walk = guard.step(0.02, wanted and np.array(wanted), people, HERE)
            assert (abs(velocity - last) <= abs(ranges).max(1) * 0.02 / RAMP + 1e-6).all()
            assert walk or not velocity.any()
            last = velocity.copy()


@pytest.mark.parametrize("ranges", [OLAF, RUNNER])
@pytest.mark.parametrize("count", [0, 1, 2, 20])
def test_a_lagging_robot_that_charges_at_people_and_the_edge_reaches_neither(ranges, count):
    random = np.random.default_rng(count)
    people = random.uniform(1.0, 2.5, count) * np.exp(1j * random.uniform(-4, 4, count))
    guard, place, heading, velocity = Guard(ranges, area=2), 0j, 0.0, np.zeros(3)
    nearest, farthest = math.inf, 0.0
    for step in range(600):
        goal = people[step // 200 % count] if count else 100
        bearing = cmath.phase((goal - place) * cmath.rect(1, -heading))
        seen = (np.append(people, 0) - place) * cmath.rect(1, -heading)
        seen = np.column_stack([seen.real, seen.imag])
        command, _ = guard.step(0.05, np.array([9, 0, 3 * bearing]), seen[:-1], seen[-1])
        velocity += (command - velocity) * 0.05 / 0.4
        place += complex(*velocity[:2]) * cmath.rect(0.05, heading)
        heading += velocity[2] * 0.05
        nearest = abs(people - place).min(initial=nearest)
        farthest = max(farthest, abs(place))
    assert nearest >= KEEP_AWAY and farthest <= 2
    assert nearest < 0.85 if count else farthest > 1.75, "he was held back needlessly"


def test_with_room_to_spare_he_gets_what_he_asks_for():
    wanted = np.array([0.4, -0.1, 0.5])
    assert Guard(OLAF).step(1.0, wanted, np.array([[2.0, 0]]), HERE)[0] == pytest.approx(wanted)


def test_at_the_edge_he_stands_rather_than_treads_but_may_turn_back():
    guard, centre = Guard(OLAF, area=2), np.array([-1.85, 0])
    assert not guard.step(1.0, np.array([0.4, 0, 0]), NOBODY, centre)[1]
    velocity, walk = guard.step(1.0, np.array([0.4, 0, 0.6]), NOBODY, centre)
    assert walk and velocity == pytest.approx([0, 0, 0.6])


@pytest.mark.parametrize("area", [0, -1, math.nan, math.inf])
def test_an_area_that_is_none_is_refused(area):
    with pytest.raises(OlafError, match="area must be a radius"):
        Guard(OLAF, area)

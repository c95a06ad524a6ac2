import math

import numpy as np
import pytest

from olaf_teleop.sources.topics import VelocityInput


@pytest.fixture
def velocity():
    return VelocityInput(np.array([[-0.2, 0.4], [-0.15, 0.15], [-0.8, 0.8]]))


def test_a_velocity_holds_until_three_quarters_of_a_second_of_silence(velocity):
    assert not velocity.at(9.0).any()
    assert velocity.offer((0.3, -0.1, 0.5)) is None
    assert velocity.at(10.0).tolist() == velocity.at(10.74).tolist() == [0.3, -0.1, 0.5]
    assert not velocity.at(10.76).any()


def test_each_message_restarts_the_silence(velocity):
    for time in (0.0, 0.7, 1.4):
        velocity.offer((0.3, 0.0, 0.0))
        velocity.at(time)
    assert velocity.at(2.1)[0] == 0.3


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_a_non_finite_velocity_is_dropped_whole_and_counts_as_silence(velocity, bad):
    velocity.offer((0.1, 0.0, 0.0))
    velocity.at(0.0)
    assert velocity.offer((0.3, 0.0, bad)) == ("dropped", f"angular.z is {bad}")
    assert velocity.at(0.5).tolist() == [0.1, 0.0, 0.0]
    assert not velocity.at(0.8).any()


def test_a_huge_velocity_is_clamped_axis_by_axis(velocity):
    action, reason = velocity.offer((1e308, 0.1, -5.0))
    assert action == "clamped"
    assert reason == "linear.x from 1e+308 to 0.4 m/s, angular.z from -5 to -0.8 rad/s"
    assert velocity.at(0.0).tolist() == [0.4, 0.1, -0.8]


def test_a_limit_sent_in_32_bits_draws_no_complaint(velocity):
    assert velocity.offer((float(np.float32(0.4)), 0.0, 0.0)) is None

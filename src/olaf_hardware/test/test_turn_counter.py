import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_hardware.bus_messages import Axis
from olaf_hardware.protocol import Reading
from olaf_hardware.turn_counter import TurnCounter

MS = 1_000_000
SECTOR = math.tau / 6.33


def counter(angle=0.0, direction=1, reference=0.0):
    axis = Axis("knee", 0, "any", True, -3, 3, 1, 20, 20, direction, reference, angle)
    return TurnCounter(axis, SECTOR)


def reading(position, velocity=0.0):
    return Reading(position, velocity, 2.0, 30.0, math.nan, "")


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.floats(-9, 9), st.floats(-0.33, 0.33), st.integers(-5, 5), st.sampled_from([1, -1]))
def test_any_whole_turns_give_the_same_position(angle, away, turns, direction):
    knee, read = counter(angle, direction, reference=2.0), angle + away + turns * SECTOR
    knee.read(reading(read, 1.0), MS)
    assert knee.position == pytest.approx(2.0 + direction * away)
    assert knee.to_angle(knee.position + 0.1) == pytest.approx(read + direction * 0.1)
    assert knee.report()[2:4] == (direction, 2 * direction)
    assert (knee.unready, knee.recounts) == ("", 0)


def test_without_a_calibration_there_is_an_angle_but_no_position():
    knee = counter(angle=None)
    assert knee.unready == "no reply"
    knee.read(reading(0.2), MS)
    assert knee.unready == "not calibrated; run olaf calibrate"
    assert knee.report().angle == 0.2
    assert math.isnan(knee.report().position)


@pytest.mark.parametrize(("period", "bridged"), [(1, 19), (5, 8), (37, 3)])
def test_a_gap_coasts_until_it_is_long(period, bridged):
    knee = counter()
    knee.read(reading(0.0, 2.0), 0)
    for lost in range(1, bridged + 1):
        knee.read(None if lost % 2 else reading(math.nan), lost * period * MS)
        assert knee.position == pytest.approx(2.0 * lost * period / 1000)
    knee.read(None, (bridged + 1) * period * MS)
    assert knee.trouble == f"no reply to {bridged + 1} reads in a row"
    assert knee.errors == bridged + 1
    knee.read(reading(0.0), 1000 * MS)
    assert math.isnan(knee.position)


def test_fast_motion_across_a_gap_is_no_brown_out():
    knee = counter()
    knee.read(reading(0.0, 25.0), 0)
    knee.read(reading(0.75, 25.0), 30 * MS)
    assert (knee.trouble, knee.position) == ("", 0.75)
    knee.read(reading(1.5 - SECTOR, 25.0), 60 * MS)
    assert "lost its turn count" in knee.trouble


@pytest.mark.parametrize("moved", [0.0, 0.3, 0.6])
@pytest.mark.parametrize("in_mid_cycle", [False, True])
def test_a_joint_that_stops_during_a_pause_has_not_lost_its_turns(moved, in_mid_cycle):
    knee = counter()
    knee.read(reading(0.0, 12.0), 0)
    if in_mid_cycle:  # the reply had come before the pause, and is read after it
        knee.read(reading(0.0, 12.0), 200 * MS)
    knee.read(reading(moved, 0.0), 202 * MS)
    assert (knee.trouble, knee.position) == ("", moved)


def test_a_pause_is_no_gap_and_hides_no_brown_out():
    knee = counter()
    knee.read(reading(0.0, 2.0), 0)
    for time in range(200, 205):
        knee.read(None, time * MS)
    assert (knee.trouble, knee.position) == ("", pytest.approx(0.008))
    knee.read(reading(0.1 - SECTOR), 205 * MS)
    assert "lost its turn count" in knee.trouble


@pytest.mark.parametrize(("armed", "position", "recounts"), [(True, 0.9, 0), (False, -0.093, 1)])
def test_a_reset_counts_anew_only_turns_that_were_never_armed(armed, position, recounts):
    knee = counter()
    knee.read(reading(0.0), 0)
    knee.reset()
    knee.read(reading(0.3), MS)
    if armed:
        knee.trust()
    knee.read(reading(0.6), 2 * MS)
    knee.reset()
    knee.read(reading(0.9), 3 * MS)
    assert (round(knee.position, 3), knee.recounts) == (position, recounts)


def test_a_motor_whose_power_comes_late_needs_the_pose_confirmed_anew():
    knee = counter()
    knee.checked("does not answer")
    knee.read(reading(0.0)._replace(error="booting"), 0)
    assert knee.unready == "does not answer"
    knee.checked("")
    knee.read(reading(0.0), MS)
    assert (knee.unready, knee.recounts) == ("", 1)

import math

import pytest

from olaf_safety.battery import BatteryWatch


def drained_at(readings, period):
    """When it first says so, and what."""
    watch = BatteryWatch(low=21, critical=19.8)
    for number, volts in enumerate(readings):
        watch.read(volts, 100 + number * period)
        if reason := watch.drained(100 + number * period):
            return number * period, reason
    return None


def test_a_first_voltage_that_is_not_finite_leaves_the_battery_unwatched():
    watch = BatteryWatch(low=21, critical=19.8)
    watch.read(math.nan, 0)
    assert watch.drained(0) == "the battery's voltage is not being reported"
    assert watch.critical(0)


def test_a_lasting_low_rests_him_and_a_critical_one_sooner():
    assert drained_at([20.9] * 99, 0.125) == (5, "the battery is low: 20.9 V, below 21 V")
    assert drained_at([19] * 99, 0.125) == (0.5, "the battery is critical: 19.0 V, below 19.8 V")
    assert drained_at([19] * 9, 10) == (20, "the battery is critical: 19.0 V, below 19.8 V")


@pytest.mark.parametrize(
    ("readings", "period"),
    [([21] * 999, 0.02), (([15] * 20 + [22] * 5) * 40, 0.02), ([15, 15, 22] * 9, 10)],
    ids=["at the limit", "a sag in every stride", "a slow sender"],
)
def test_sags_do_not(readings, period):
    assert drained_at(readings, period) is None


def test_an_unmeasured_voltage_neither_breaks_a_spell_nor_counts_in_it():
    assert drained_at([19, math.nan, 19, math.inf, 19], 1)[0] == 4


def test_a_voltage_that_stops_coming_rests_him_and_in_the_end_cannot_wait():
    watch = BatteryWatch(low=21, critical=19.8)
    assert watch.drained(0) == "the battery's voltage is not being reported"
    watch.read(21, 100)
    assert (watch.drained(104.9), watch.drained(105)) == ("", watch.drained(1000))
    assert watch.drained(105) and [watch.critical(time) for time in (219.9, 220)] == [False, True]


def test_arming_needs_a_reading_above_the_low_limit():
    watch = BatteryWatch(low=21, critical=19.8)
    watch.read(21, 100)
    assert watch.caution(100) == ""
    watch.read(20.5, 110)
    assert watch.caution(110) == "the battery reads 20.5 V, below 21 V"
    watch.read(20.5, 113)
    watch.read(20.5, 116)
    assert watch.drained(116) and not watch.caution(116)  # one cause is named once
    assert not watch.critical(116)
    for time in (117, 118, 119):
        watch.read(19, time)
    assert watch.critical(119)
    watch.read(24, 120)
    assert not watch.drained(120) and not watch.caution(120)

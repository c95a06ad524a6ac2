import math

import pytest

from olaf_safety.battery import BatteryWatch


def drained_at(readings, period):
    """When it first says so, and what."""
    watch = BatteryWatch(low=21, critical=19.8)
    for number, volts in enumerate(readings):
        watch.read(volts, 100 + number * period)
        if watch.drained:
            return number * period, watch.drained
    return None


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


def test_arming_needs_a_recent_reading_above_the_low_limit():
    watch, silent = (
        BatteryWatch(low=21, critical=19.8),
        "the battery's voltage is not being reported",
    )
    assert (watch.caution(0), watch.drained) == (silent, "")
    watch.read(21, 100)
    assert (watch.caution(104.9), watch.caution(105)) == ("", silent)
    watch.read(20.5, 110)
    assert watch.caution(110) == "the battery reads 20.5 V, below 21 V"
    watch.read(20.5, 113)
    watch.read(20.5, 116)
    assert watch.drained and not watch.caution(116)  # one cause is named once
    watch.read(24, 117)
    assert not watch.drained and not watch.caution(117)

import pytest

from olaf_sim.pacer import Pacer

NODES = ("policy", "animation")


def started(lockstep):
    pacer = Pacer(NODES, lockstep)
    pacer.start_clock(0.0)
    return pacer


def run(pacer, delays):
    """The times of the ticks, when each is answered after its delay."""
    now, times = 0.0, []
    for delay in delays:
        now += delay
        for node in NODES:
            pacer.heard(node, True, now)
        now += pacer.wait(now)
        assert pacer.advance(now) == []
        times.append(now)
    return times


def test_real_time_does_not_drift_with_the_delay_of_answers():
    pacer = started(lockstep=False)
    assert run(pacer, [0.003, 0.015, 0.001]) == pytest.approx([0.02, 0.04, 0.06])
    assert (pacer.real_time_factor, pacer.late) == (pytest.approx(1), 0)


def test_a_short_stall_is_made_up_and_counted():
    pacer = started(lockstep=False)
    assert run(pacer, [0.1] + [0.002] * 9)[-1] == pytest.approx(0.2)
    assert pacer.late == 1


def test_a_long_stall_is_not_all_made_up_and_lowers_the_factor():
    pacer = started(lockstep=False)
    assert run(pacer, [0.47] + [0.002] * 49)[-1] == pytest.approx(1.2)
    assert pacer.real_time_factor == pytest.approx(1 / 1.2)


def test_lockstep_goes_as_fast_or_as_slowly_as_the_answers():
    assert run(started(lockstep=True), [0.001, 5.0]) == pytest.approx([0.001, 5.001])


def test_a_silent_node_is_named_once_and_awaited_again_when_it_returns():
    pacer = started(lockstep=True)
    pacer.heard("animation", True, 0.1)
    pacer.heard("policy", False, 0.1)
    assert pacer.wait(1.0) == 9.0
    assert pacer.wait(10.0) == 0
    assert pacer.advance(10.0) == ["policy"]

    pacer.heard("animation", True, 10.1)
    pacer.heard("policy", False, 10.1)
    assert pacer.wait(10.1) == 0
    assert pacer.advance(10.1) == []
    assert pacer.missing == set(NODES)

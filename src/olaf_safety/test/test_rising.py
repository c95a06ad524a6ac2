"""`rise` is the one way in which he is powered while he is down."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_safety.signs import FALLEN_TILT, Signs, Source
from olaf_safety.supervisor import Mode, Supervisor

LIMIT = 20  # s
LYING = Signs(tilt=1.6, height=0.2, can_rise=True, bad_pose="the torso is tilted")


def lying(signs=LYING, simulated=False):
    supervisor = Supervisor(simulated, pose_confirmed=True, rising_limit=LIMIT)
    supervisor.switch_off("not armed")
    supervisor.observe(signs)
    return supervisor


def test_a_fall_latches_and_takes_a_reset_and_a_request_to_rise():
    supervisor = Supervisor(starts_standing=True, rising_limit=LIMIT)
    for signs in (Signs(), LYING, LYING):
        supervisor.observe(signs)
    granted, why = supervisor.rise()
    assert not granted and why.endswith("call reset first")
    supervisor.reset()
    supervisor.observe(LYING)
    assert not supervisor.may_drive
    assert "(rise gets him up)" in supervisor.arm()[1]
    assert supervisor.rise() == (True, "getting up from the floor")
    supervisor.observe(LYING)
    assert supervisor.rising and supervisor.may_drive and not supervisor.may_walk
    supervisor.observe(Signs(risen=True, armed=True, can_rise=True))
    assert (supervisor.mode, supervisor.rising) == (Mode.STANDING, False)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"can_rise": False}, "what controls him has no way of getting up"),
        ({"can_rise": False, "cannot_rise": "he has no motions"}, "he has no motions"),
        ({"risen": True}, "the policy has not let go yet"),
        ({"overheated": "hot"}, "hot"),
        ({"cautions": ("warm",)}, "warm"),
        ({"drained": "flat"}, "flat"),
        ({"unfit": "stale"}, "stale"),
        ({"rise_unfit": "untested"}, "untested"),
        ({"silent": frozenset({Source.IMU})}, "nothing from the IMU"),
        ({"tilt": math.nan}, "tilted nan°"),
    ],
)
def test_all_but_his_pose_forbids_it_as_it_forbids_arming(change, why):
    granted, answer = lying(replace(LYING, **change)).rise()
    assert not granted and why in answer


def test_a_simulator_may_try_motions_that_failed_their_test():
    assert lying(replace(LYING, rise_unfit="failed"), simulated=True).rise()[0]


def test_untested_motions_do_not_forbid_arming_by_hand():
    assert lying(Signs(rise_unfit="failed")).arm()[0]


def test_the_pose_must_be_confirmed_first():
    supervisor = Supervisor(starts_standing=False, rising_limit=LIMIT)
    supervisor.observe(LYING)
    assert supervisor.awaits_confirmation and not supervisor.rise()[0]
    supervisor.confirm_pose()
    assert supervisor.rise()[0]


def test_once_he_has_crouched_upright_a_topple_is_a_fall_again():
    supervisor = lying()
    supervisor.rise()
    for signs in (Signs(risen=True, height=0.5), LYING):
        supervisor.observe(signs)
    assert (supervisor.mode, supervisor.reason) == (Mode.FAULT, "fell: the torso tilted 92°")


def test_with_his_operator_gone_he_lies_where_he_is():
    supervisor = lying()
    supervisor.rise()
    supervisor.operator_lost()
    supervisor.observe(LYING)
    assert supervisor.mode == Mode.OFF and supervisor.reason.startswith("stopped getting up")


def test_he_is_not_powered_on_the_floor_for_longer_than_the_limit():
    supervisor = lying(replace(LYING, time=100))
    supervisor.rise()
    supervisor.observe(replace(LYING, time=99.9 + LIMIT))
    assert supervisor.may_drive
    supervisor.observe(replace(LYING, time=100 + LIMIT))
    assert (supervisor.mode, supervisor.reason) == (Mode.FAULT, "could not get up in 20 s")


SIGNS = st.builds(
    Signs,
    tilt=st.sampled_from([0.0, 1.6]),
    can_rise=st.sampled_from([True, True, True, False]),
    risen=st.sampled_from([False, False, True]),
    armed=st.sampled_from([False, False, False, True]),
)
CALLS = st.sampled_from(["rise", "rise", "arm", "stop", "rest", "estop", "reset"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(SIGNS | st.just(LYING) | CALLS, max_size=40))
def test_he_is_driven_while_down_only_between_a_granted_rise_and_his_first_crouch(history):
    supervisor, since, time = lying(), None, 0.0
    for event in history:
        if isinstance(event, str):
            if getattr(supervisor, event)()[0] and event in ("rise", "arm"):
                since = time if event == "rise" else None
            continue
        time += 4
        supervisor.observe(replace(event, time=time))
        since = None if event.risen or event.armed else since
        if supervisor.may_drive and event.tilt > FALLEN_TILT:
            assert since is not None and time - since < LIMIT
            assert not supervisor.may_walk

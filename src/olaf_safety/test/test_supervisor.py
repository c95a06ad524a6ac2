import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_safety.supervisor import Mode, Signs, Source, Supervisor

WALKING = Signs(walking=True, asked_to_walk=True)


def silent(*sources):
    return Signs(silent=frozenset(sources))


@pytest.fixture
def standing():
    supervisor = Supervisor(starts_standing=True)
    supervisor.observe(Signs())
    return supervisor


def test_he_stands_only_once_every_source_is_heard():
    supervisor = Supervisor(starts_standing=True)
    supervisor.observe(silent(Source.TELEOP, Source.POLICY))
    assert supervisor.reason == "waiting for the policy node and the teleop node"
    assert not supervisor.may_drive
    supervisor.observe(Signs())
    assert (supervisor.mode, supervisor.reason, supervisor.may_walk) == (Mode.STANDING, "", True)


def test_the_mode_follows_the_policy_and_not_the_request(standing):
    standing.observe(Signs(asked_to_walk=True))
    assert standing.mode == Mode.STANDING
    standing.observe(Signs(walking=True))
    assert standing.mode == Mode.WALKING


@pytest.mark.parametrize(
    ("signs", "reason"),
    [
        (Signs(tilt=math.radians(51)), "fell: the torso tilted 51°"),
        (Signs(tilt=math.nan), "fell: the torso tilted nan°"),
        (Signs(height=0.5), "fell: the torso sank to 50% of its standing height"),
        (silent(Source.POLICY), "lost control: nothing from the policy node"),
        (silent(Source.IMU, Source.TELEOP), "lost control: nothing from the IMU"),
    ],
)
def test_danger_latches_a_fault_with_its_reason(standing, signs, reason):
    standing.observe(signs)
    standing.observe(Signs())
    standing.estop()
    assert (standing.mode, standing.reason, standing.may_drive) == (Mode.FAULT, reason, False)


def test_a_stumble_in_a_crouch_is_no_fall(standing):
    standing.observe(Signs(tilt=math.radians(35), height=0.8))
    assert standing.mode == Mode.STANDING


def test_lost_body_states_are_a_fault(standing):
    standing.states_lost(0.1)
    assert (standing.mode, standing.reason) == (Mode.FAULT, "no body state for 0.1 s")


@pytest.mark.parametrize("source", [Source.ANIMATION, Source.SHOW, Source.TELEOP])
def test_without_an_operator_he_stands_until_it_returns(standing, source):
    standing.observe(silent(source))
    assert (standing.may_drive, standing.may_walk) == (True, False)
    assert source in standing.reason
    standing.observe(Signs())
    assert standing.may_walk


def test_stop_holds_until_the_request_is_let_go(standing):
    standing.observe(WALKING)
    assert standing.stop()[0]
    for signs in (WALKING, silent(Source.TELEOP), Signs(asked_to_walk=True)):
        standing.observe(signs)
        assert (standing.may_drive, standing.may_walk) == (True, False)
    standing.observe(Signs())
    assert (standing.may_walk, standing.reason) == (True, "")


def test_reset_clears_a_fault_but_does_not_arm(standing):
    assert standing.reset() == (False, "there is no fault to clear in mode standing")
    standing.estop()
    assert standing.stop() == (False, "cannot stand still in mode fault (emergency stop)")
    assert standing.reset()[0]
    standing.observe(Signs())
    assert (standing.mode, standing.may_drive) == (Mode.OFF, False)


def test_an_emergency_stop_during_start_up_holds():
    supervisor = Supervisor(starts_standing=True)
    supervisor.estop()
    supervisor.observe(Signs())
    assert supervisor.mode == Mode.FAULT


HOT = Signs(overheated="neck_pitch is at 85 °C", walking=True)


def test_heat_rests_him_to_the_end_even_if_he_cools_meanwhile(standing):
    standing.observe(HOT)
    standing.observe(Signs(height=0.5, asked_to_walk=True))
    assert (standing.mode, standing.may_drive, standing.may_walk) == (Mode.RESTING, True, False)
    assert not standing.stop()[0]
    assert standing.rest() == (True, "sitting down (neck_pitch is at 85 °C)")
    standing.observe(Signs(height=0.5, rested=True))
    standing.observe(Signs())
    assert (standing.mode, standing.reason) == (Mode.OFF, "rested: neck_pitch is at 85 °C")
    assert not standing.rest()[0]


@pytest.mark.parametrize("signs", [Signs(tilt=1.0), silent(Source.POLICY)])
def test_danger_during_a_rest_is_still_a_fault(standing, signs):
    assert standing.rest()[0]
    standing.observe(signs)
    assert standing.mode == Mode.FAULT


def test_status_names_the_skill_and_says_why_he_steps(standing):
    standing.observe(Signs(skill="recover", remark="stepping", walking=True))
    assert (standing.mode, standing.skill, standing.reason) == ("walking", "recover", "stepping")
    assert standing.upright and standing.may_walk and not standing.alarm
    assert not standing.blocked
    standing.observe(Signs(skill="stand", blocked=True))
    assert standing.blocked
    standing.rest()
    assert (standing.upright, standing.skill, standing.blocked) == (False, "", False)


def test_status_keeps_the_gait_while_the_policy_is_silent(standing):
    standing.observe(Signs(gait="bouncy"))
    standing.observe(Signs())
    assert standing.gait == "bouncy"
    assert Supervisor(starts_standing=True).gait == ""


def test_being_picked_up_counts_as_one_stop(standing):
    for lifted in (True, True, False):
        standing.observe(Signs(lifted=lifted))
    assert standing.stops == 1


def test_each_stop_that_is_granted_is_counted(standing):
    assert [(standing.stop()[0], standing.stops) for _ in "12"] == [(True, 1), (True, 2)]
    standing.estop()
    assert (standing.stop()[0], standing.stops) == (False, 2)


@pytest.fixture
def stiff():
    """His legs do not fold down to a seat."""
    supervisor = Supervisor(starts_standing=True, can_sit=False)
    supervisor.observe(Signs())
    return supervisor


@pytest.mark.parametrize("cause", [HOT, Signs(drained="flat"), None])
@pytest.mark.parametrize("end", [Signs(lifted=True), Signs(exhausted=True), None])
def test_one_who_cannot_sit_raises_the_alarm_and_stands_until_he_is_held(stiff, cause, end):
    stiff.observe(cause) if cause else stiff.operator_lost()
    stiff.observe(Signs(asked_to_walk=True, time=1000))
    why = (cause.overheated or cause.drained) if cause else "his run is being ended"
    assert (stiff.mode, stiff.alarm, stiff.may_walk) == (Mode.STANDING, True, False)
    assert stiff.reason.startswith("he must rest but cannot sit") and stiff.reason.endswith(why)
    assert stiff.operator_lost() == (True, why)
    stiff.observe(end) if end else stiff.rest()
    assert (stiff.mode, stiff.alarm) == (Mode.RESTING, False)
    assert stiff.reason == (why if end else "asked to rest")


def test_one_who_cannot_sit_does_not_finish_a_stand_up_that_he_would_be_stuck_in():
    supervisor = Supervisor(starts_standing=False, pose_confirmed=True, can_sit=False)
    for _ in range(2):  # the second time, the cause of the first is forgotten
        supervisor.observe(Signs())
        assert supervisor.arm()[0]
        supervisor.observe(Signs())
        assert supervisor.mode == Mode.ARMING
        supervisor.observe(HOT)
        assert supervisor.mode == Mode.RESTING
        supervisor.observe(Signs(rested=True))


def test_an_imu_that_was_never_sound_gets_no_benefit_of_the_doubt():
    supervisor = Supervisor(starts_standing=True)
    supervisor.observe(Signs(imu_trouble="frozen"))
    assert (supervisor.mode, supervisor.reason) == (Mode.RESTING, "frozen")


def test_the_imu_s_trouble_is_timed_from_its_last_sound_tick(standing):
    standing.observe(Signs(time=100))
    standing.observe(Signs(time=100.3, imu_trouble="frozen"))
    assert standing.mode == Mode.STANDING


def test_an_imu_that_stays_in_trouble_rests_him_and_forbids_arming(standing):
    for time, trouble in ((-9, ""), (-8.7, "frozen"), (0, ""), (0.39, "frozen")):
        standing.observe(Signs(time=time, imu_trouble=trouble))
        assert standing.mode == Mode.STANDING
    standing.observe(Signs(time=0.4, imu_trouble="frozen"))
    assert (standing.mode, standing.reason) == (Mode.RESTING, "frozen")
    standing.observe(Signs(rested=True, imu_trouble="frozen"))
    assert standing.arm() == (False, "cannot arm: frozen")


@pytest.mark.parametrize("simulated", [False, True])
def test_an_unfit_policy_is_armed_only_in_a_simulator(simulated):
    supervisor = Supervisor(starts_standing=simulated, pose_confirmed=True)
    supervisor.switch_off("rested")
    supervisor.observe(Signs(unfit="it failed its training"))
    assert supervisor.objections == ([] if simulated else ["it failed its training"])


def test_the_operator_is_asked_for_the_pose_only_when_nothing_else_objects():
    supervisor, asked = Supervisor(starts_standing=False), []
    for event in (Signs(overheated="hot"), Signs(), "estop", "reset", "confirm_pose"):
        supervisor.observe(event) if isinstance(event, Signs) else getattr(supervisor, event)()
        asked.append(supervisor.awaits_confirmation)
    assert asked == [False, True, False, True, False]


SIGNS = st.builds(
    Signs,
    silent=st.just(frozenset()) | st.frozensets(st.sampled_from(Source)),
    tilt=st.floats(0, 0.8) | st.floats(0, math.pi),
    height=st.floats(0.7, 1.1) | st.floats(),
    walking=st.booleans(),
    asked_to_walk=st.booleans(),
    overheated=st.sampled_from(["", "", "hot"]),
    rested=st.booleans(),
)
CALLS = [("stop",), ("rest",), ("estop",), ("reset",), ("driver_restarted",)]
CALLS += [("states_lost", 0.1), ("switch_off", "switched off")]
HISTORIES = st.lists(st.tuples(st.just("observe"), SIGNS) | st.sampled_from(CALLS), max_size=40)
seeded = settings(derandomize=True, deadline=None, max_examples=200)


def play(supervisor, history):
    """Yields each event, once it has happened, with the mode before it."""
    for event, *arguments in history:
        before = supervisor.mode
        getattr(supervisor, event)(*arguments)
        yield event, arguments, before


@seeded
@given(HISTORIES)
def test_a_real_robot_never_arms_by_itself(history):
    supervisor = Supervisor(starts_standing=False)
    assert not any(supervisor.may_drive for _ in play(supervisor, history))


@seeded
@given(HISTORIES)
def test_he_is_never_driven_in_danger_and_never_stopped_without_a_reason(history):
    supervisor = Supervisor(starts_standing=True)
    for event, arguments, before in play(supervisor, history):
        if not supervisor.may_walk:
            assert supervisor.reason
        if supervisor.may_drive:
            assert event in ("observe", "stop", "rest", "reset")
        if supervisor.may_drive and event == "observe":
            (signs,) = arguments
            assert signs.tilt < 0.9 and (signs.height > 0.6 or before == Mode.RESTING)
            assert not signs.overheated or supervisor.mode == Mode.RESTING
            assert not signs.silent & {Source.IMU, Source.POLICY}


@seeded
@given(HISTORIES)
def test_after_a_fault_only_a_fresh_start_drives_again(history):
    supervisor, faulted = Supervisor(starts_standing=True), False
    for event, _, before in play(supervisor, history):
        faulted = supervisor.mode == Mode.FAULT or (faulted and event != "driver_restarted")
        assert not (faulted and supervisor.may_drive)
        if before == Mode.FAULT and event not in ("reset", "driver_restarted"):
            assert supervisor.mode == Mode.FAULT


@seeded
@given(HISTORIES)
def test_a_fresh_start_recovers_from_anything(history):
    supervisor = Supervisor(starts_standing=True)
    list(play(supervisor, [*history, ("driver_restarted",), ("observe", Signs())]))
    assert (supervisor.mode, supervisor.may_walk) == (Mode.STANDING, True)

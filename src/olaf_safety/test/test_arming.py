import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_safety.signs import Drivers, Signs, Source
from olaf_safety.supervisor import Mode, Supervisor

SEATED = Signs(height=0.58, time=100)
UP = Signs(armed=True)
UNCONFIRMED = "the pose is not confirmed: see that joint_states matches him, and call confirm_pose"


@pytest.fixture
def off():
    supervisor = Supervisor(starts_standing=False, pose_confirmed=True)
    supervisor.observe(SEATED)
    return supervisor


@pytest.fixture
def standing(off):
    assert off.arm() == (True, "standing up")
    off.observe(UP)
    assert (off.mode, off.reason, off.may_walk) == (Mode.STANDING, "", True)
    return off


@pytest.mark.parametrize(
    ("news", "cause"),
    [
        (Signs(frozenset({Source.SHOW}), imu_trouble="stuck"), "nothing from the show node; stuck"),
        (Signs(frozenset({Source.IMU}), imu_trouble="frozen"), "nothing from the IMU (frozen)"),
        (Signs(tilt=math.radians(50)), "he is lying down, with the torso tilted 50°"),
        (Signs(tilt=math.nan), "he is lying down, with the torso tilted nan°"),
        (Signs(armed=True), "the policy has not let go yet"),
        (Signs(bad_pose="askew"), "askew"),
        (Signs(failure="no answer"), "no answer"),
        (Signs(overheated="hot", drained="flat", cautions=("a", "b")), "hot; flat; a; b"),
        (Drivers(lost="dead"), f"dead (then call reset); {UNCONFIRMED}"),
        (Drivers(impaired="dead"), "dead (then call reset)"),
        (Drivers(unready=("id 3 is silent", "too slow")), "id 3 is silent; too slow"),
    ],
)
def test_a_refusal_to_arm_names_every_cause(off, news, cause):
    off.observe(news) if isinstance(news, Signs) else off.hear_drivers(news)
    assert off.arm() == (False, f"cannot arm: {cause}")
    assert off.mode == Mode.OFF


def test_nothing_is_confirmed_or_armed_without_body_states(off):
    off.states_lost(0.1)
    assert off.arm() == (False, "cannot arm: no body state is coming")
    off.hear_drivers(Drivers(unready=("no port",)))
    refusal = "cannot confirm the pose: no port; no body state is coming"
    assert off.confirm_pose() == (False, refusal)


def test_a_real_robot_starts_with_its_pose_unconfirmed():
    supervisor = Supervisor(starts_standing=False)
    supervisor.observe(SEATED)
    assert supervisor.reason == "not armed"
    assert supervisor.arm() == (False, f"cannot arm: {UNCONFIRMED}")
    assert supervisor.confirm_pose() == (True, "the pose is confirmed")
    assert supervisor.arm()[0]


def test_a_driver_s_restart_is_a_fault_and_voids_the_confirmation(standing):
    standing.driver_restarted()
    assert standing.reason == "lost control: the body's driver started afresh"
    standing.reset()
    assert not standing.confirm_pose()[0]  # nothing has been seen of the new pose yet
    standing.observe(SEATED)
    assert standing.arm() == (False, f"cannot arm: {UNCONFIRMED}")


def test_a_pose_cannot_be_confirmed_past_a_driver_s_fault(off):
    off.hear_drivers(Drivers(lost="lost its turns"))
    assert off.confirm_pose() == (
        False,
        "cannot confirm the pose: lost its turns (then call reset)",
    )


def test_an_emergency_stop_keeps_the_confirmation_but_needs_reset_and_arm(standing):
    assert standing.estop() == (True, "damping until reset (emergency stop)")
    standing.observe(SEATED)
    assert standing.arm() == (False, "cannot arm in mode fault (emergency stop)")
    assert standing.confirm_pose() == (
        False,
        "cannot confirm the pose in mode fault (emergency stop)",
    )
    assert standing.rest() == (False, "cannot rest in mode fault (emergency stop)")
    assert (standing.reset(), standing.resets) == ((True, "cleared: emergency stop"), 1)
    assert standing.arm()[0]


def test_a_simulator_needs_no_confirmation_and_is_stood_up_like_any_other():
    supervisor = Supervisor(starts_standing=True)
    assert supervisor.reason == "starting"
    supervisor.observe(UP)
    assert supervisor.arm() == (False, "cannot arm in mode standing")
    supervisor.rest()
    supervisor.observe(replace(SEATED, rested=True))
    assert supervisor.reason == "rested: asked to rest"
    assert supervisor.arm()[0]
    supervisor.observe(SEATED)
    assert (supervisor.mode, supervisor.reason) == (Mode.ARMING, "standing up")


def test_a_simulator_that_is_switched_off_while_starting_stays_off():
    supervisor = Supervisor(starts_standing=True)
    supervisor.switch_off("inactive")
    supervisor.observe(UP)
    assert (supervisor.mode, supervisor.reason) == (Mode.OFF, "inactive")


@pytest.mark.parametrize(
    ("lifted", "waiting", "why"),
    [
        (False, "standing up", "he did not settle upright"),
        (True, "waiting to be lowered onto his feet", "his feet carry no weight"),
    ],
)
def test_arming_has_a_time_limit(off, lifted, waiting, why):
    off.arm()
    off.observe(Signs(time=129.98, lifted=lifted))
    assert (off.mode, off.reason) == (Mode.ARMING, waiting)
    off.observe(Signs(time=130, lifted=lifted))
    assert (off.mode, off.reason) == (Mode.RESTING, f"could not stand up in 30 s: {why}")


def test_a_stand_up_that_goes_wrong_sits_him_down_again(off):
    off.arm()
    off.observe(Signs(bad_pose="askew"))
    assert (off.mode, off.reason) == (Mode.RESTING, "could not stand up: askew")


def test_a_stop_does_not_outlast_a_rest(standing):
    assert standing.stop() == (True, "stopped; send a zero velocity before walking again")
    standing.rest()
    standing.observe(replace(SEATED, rested=True))
    standing.arm()
    standing.observe(replace(UP, asked_to_walk=True))
    assert standing.may_walk


def test_after_being_lifted_a_held_command_does_not_walk_him(standing):
    held = replace(UP, asked_to_walk=True)
    for signs in (held, UP, held):  # even one that was let go and given again in the air
        standing.observe(replace(signs, lifted=True))
        assert (standing.may_walk, standing.reason) == (False, "lifted: his feet carry no weight")
    standing.observe(held)
    assert not standing.may_walk
    standing.observe(UP)
    assert standing.may_walk


def test_dropped_actuators_are_named_and_he_carries_on(standing):
    standing.hear_drivers(Drivers(dropped=("jaw: overload", "eyelid: silent")))
    standing.observe(UP)
    assert standing.reason == "dropped out: jaw: overload; dropped out: eyelid: silent"
    assert standing.may_walk
    assert not standing.reset()[0]


@pytest.mark.parametrize(
    "drivers", [Drivers(lost="a; b"), Drivers(impaired="a; b"), Drivers(dropped=("a", "b"))]
)
def test_while_off_a_reset_reaches_a_driver_that_needs_it(off, drivers):
    off.hear_drivers(drivers)
    assert [(off.reset(), off.resets) for _ in "12"] == [
        ((True, "cleared: a; b"), n) for n in (1, 2)
    ]


def test_the_torso_s_limits_are_exact(standing):
    standing.observe(Signs(tilt=math.radians(49.9), height=0.601))
    assert standing.mode == Mode.STANDING
    for signs in (Signs(tilt=math.radians(50)), Signs(height=0.6)):
        supervisor = Supervisor(starts_standing=True)
        supervisor.observe(signs)
        assert supervisor.mode == Mode.FAULT


NEWS = [SEATED, UP, replace(SEATED, rested=True), replace(UP, lifted=True), Signs(tilt=1.0)]
EVENTS = [("observe", signs) for signs in NEWS]
EVENTS += [("hear_drivers", drivers) for drivers in (Drivers(), Drivers(lost="dead"))]
EVENTS += [(name,) for name in ("stop", "rest", "estop", "reset", "driver_restarted")]
EVENTS += [("states_lost", 0.1), ("switch_off", "inactive")]
STEPS = st.sampled_from([[event] for event in EVENTS] + [[("confirm_pose",)], [("arm",)]])
# Left to chance, few histories would ever get him up.
READY = [("reset",), ("hear_drivers", Drivers()), ("observe", SEATED)]
GET_UP = st.sampled_from([[*READY, ("arm",)], [*READY, ("confirm_pose",), ("arm",)]])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(STEPS | GET_UP, max_size=25))
def test_only_arm_starts_driving_and_only_in_a_pose_confirmed_since_the_last_loss(history):
    supervisor, confirmed = Supervisor(starts_standing=False), False
    for event, *arguments in (event for step in history for event in step):
        drove, before = supervisor.may_drive, supervisor.mode
        reply = getattr(supervisor, event)(*arguments)
        confirmed |= event == "confirm_pose" and reply[0]
        confirmed &= event != "driver_restarted" and arguments != [Drivers(lost="dead")]
        assert confirmed or not supervisor.may_drive
        assert drove or not supervisor.may_drive or (event, before) == ("arm", Mode.OFF)
        assert before != Mode.FAULT or supervisor.mode == Mode.FAULT or event == "reset"

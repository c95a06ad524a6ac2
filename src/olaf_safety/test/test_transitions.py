"""Every pair of state and event, against one table."""

from dataclasses import replace

import pytest

from olaf_safety.signs import Drivers, Signs, Source
from olaf_safety.supervisor import Mode, Supervisor

SEATED = Signs(height=0.58, time=100, can_rise=True)
LYING = replace(SEATED, tilt=1.6, height=0.2)
UP = Signs(armed=True, time=105)


def off():
    supervisor = Supervisor(starts_standing=False, pose_confirmed=True, rising_limit=30)
    supervisor.observe(SEATED)
    return supervisor


def after(state, *steps):
    def make():
        supervisor = state()
        for step in steps:
            getattr(supervisor, step)() if isinstance(step, str) else supervisor.observe(step)
        return supervisor

    return make


arming = after(off, "arm", SEATED)
standing = after(arming, UP)
STATES = {
    "starting": lambda: Supervisor(starts_standing=True),
    "off": off,
    "rising": after(off, LYING, "rise", LYING),
    "arming": arming,
    "standing": standing,
    "walking": after(standing, replace(UP, walking=True, asked_to_walk=True)),
    "resting": after(standing, "rest"),
    "fault": after(standing, "estop"),
}

EVENTS = {
    "seated": SEATED,
    "up": UP,
    "stepping": replace(UP, walking=True),
    "rested": replace(SEATED, rested=True),
    "lifted": replace(UP, lifted=True),
    "toppled": replace(UP, tilt=1.0),
    "lying": LYING,
    "lying_hot": replace(LYING, overheated="hot"),
    "gave_up": replace(LYING, can_rise=False),
    "crouched": replace(SEATED, risen=True),
    "no_imu": replace(UP, silent=frozenset({Source.IMU})),
    "no_policy": Signs(silent=frozenset({Source.POLICY})),
    "no_teleop": replace(UP, silent=frozenset({Source.TELEOP})),
    "hot": replace(UP, overheated="hot"),
    "warm": replace(UP, cautions=("warm",)),
    "drained": replace(UP, drained="flat"),
    "bad_pose": Signs(bad_pose="askew"),
    "much_later": Signs(time=1000),
    "body_lost": Drivers(lost="dead"),
    "show_lost": Drivers(impaired="dead"),
    "eye_dropped": Drivers(dropped=("eye",)),
    "unready": Drivers(unready=("slow",)),
    "states_lost": (0.1,),
    "switch_off": ("inactive",),
}

# A dot is no change, and "no" is a refusal, which changes nothing either. In a row with a plus,
# the drivers' report is followed by a tick.
TABLE = """
                  starting  off       rising    arming    standing  walking   resting   fault
confirm_pose      no        .         no        no        no        no        no        no
arm               no        arming    no        no        no        no        no        no
rise              no        arming    no        no        no        no        no        no
stop              no        no        off       resting   .         .         no        no
rest              no        no        off       resting   resting   resting   .         no
operator_lost     no        no        .         .         .         .         .         no
estop             fault     fault     fault     fault     fault     fault     fault     .
reset             no        no        no        no        no        no        no        off
seated            fault     .         .         .         fault     fault     .         .
up                standing  .         standing  standing  .         standing  .         .
stepping          walking   .         walking   walking   walking   .         .         .
rested            fault     .         .         .         fault     fault     off       .
lifted            standing  .         standing  standing  .         standing  .         .
toppled           fault     .         fault     fault     fault     fault     fault     .
lying             fault     .         .         fault     fault     fault     fault     .
lying_hot         fault     .         off       fault     fault     fault     fault     .
gave_up           fault     .         off       fault     fault     fault     fault     .
crouched          fault     .         .         .         fault     fault     .         .
no_imu            .         .         fault     fault     fault     fault     fault     .
no_policy         .         .         fault     fault     fault     fault     fault     .
no_teleop         .         .         standing  standing  .         standing  .         .
hot               resting   .         resting   resting   resting   resting   .         .
warm              standing  .         standing  standing  .         standing  .         .
drained           resting   .         resting   resting   resting   resting   .         .
bad_pose          standing  .         off       resting   .         standing  .         .
much_later        standing  .         fault     resting   .         standing  .         .
body_lost         .         .         fault     fault     fault     fault     fault     .
body_lost+        fault     .         fault     fault     fault     fault     fault     .
show_lost         .         .         .         .         .         .         .         .
show_lost+        resting   .         resting   resting   resting   resting   .         .
eye_dropped+      standing  .         standing  standing  .         standing  .         .
unready+          standing  .         standing  standing  .         standing  .         .
driver_restarted  .         .         fault     fault     fault     fault     fault     .
states_lost       .         .         fault     fault     fault     fault     fault     .
switch_off        .         .         off       off       off       off       off       .
"""
COLUMNS, *ROWS = (line.split() for line in TABLE.strip().splitlines())


def happen(supervisor, name):
    event = EVENTS.get(name.rstrip("+"), ())
    if isinstance(event, Signs):
        return supervisor.observe(event)
    if isinstance(event, Drivers):
        supervisor.hear_drivers(event)
        return supervisor.observe(UP) if name.endswith("+") else None
    return getattr(supervisor, name)(*event)


def test_the_table_has_every_mode_and_every_method():
    assert {STATES[state]().mode for state in COLUMNS} == set(Mode)
    methods = {name for name, it in vars(Supervisor).items() if callable(it) and name[0] != "_"}
    assert methods - {row[0] for row in ROWS} == {"observe", "hear_drivers"}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_each_event_in_each_state(row):
    event, *outcomes = row
    for state, outcome in zip(COLUMNS, outcomes, strict=True):
        supervisor = STATES[state]()
        before = dict(vars(supervisor))
        reply = happen(supervisor, event)
        mode = before["mode"] if outcome in (".", "no") else outcome
        assert supervisor.mode == mode, state
        assert supervisor.may_drive == (mode in ("arming", "standing", "walking", "resting")), state
        assert mode in ("standing", "walking") or not supervisor.may_walk, state
        assert supervisor.may_walk or supervisor.reason, state
        if reply:
            assert reply[0] == (outcome != "no") and reply[1], state
        if outcome == "no":
            assert vars(supervisor) == before, state
            assert state == "starting" or f"in mode {before['mode']}" in reply[1]
        if state == "fault" and outcome != "off":
            assert supervisor.reason == "emergency stop"

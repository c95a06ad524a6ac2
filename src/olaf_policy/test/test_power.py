"""Every pair of state and event of the power's state machine, against one table."""

import numpy as np

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_policy.power.machine import Event, Power, State

# A dot is no change.
TABLE = """
             LIMP         RISING       STANDING_UP   BALANCING     LIFTED        SITTING_DOWN SEATED
RELEASED     .            LIMP         LIMP          LIMP          LIMP          LIMP         LIMP
ARMED        STANDING_UP  .            .             .             .             .            .
RISE_DUE     RISING       .            .             .             .             .            .
RISEN        .            STANDING_UP  .             .             .             .            .
GIVEN_UP     .            LIMP         .             .             .             .            .
HANDED_OVER  .            .            BALANCING     .             BALANCING     .            .
FLOOR_LOST   .            .            .             LIFTED        .             .            .
REST_DUE     .            .            SITTING_DOWN  SITTING_DOWN  SITTING_DOWN  .            .
FADED        .            .            .             .             .             SEATED       .
"""
COLUMNS, *ROWS = (line.split() for line in TABLE.strip().splitlines())


def test_each_event_in_each_state():
    power = Power(load_character(OLAF), len(State))
    assert (COLUMNS, [row[0] for row in ROWS]) == (list(State.__members__), list(Event.__members__))
    for event, *outcomes in ROWS:
        power.state[:] = list(State)
        power._happen(Event[event], np.ones(len(State), dtype=bool))
        expected = [old if new == "." else new for old, new in zip(COLUMNS, outcomes, strict=True)]
        assert [State(state).name for state in power.state] == expected


def test_stepping_puts_a_rest_off_for_ten_seconds_at_most():
    power, allowed = Power(load_character(OLAF), 1), []
    for _ in range(520):
        power.permit(drive=True, arm=False, rest=True)
        allowed.append(power.may_step[0])
    assert all(allowed[:490]) and not any(allowed[510:]) and not power.commanded.any()

"""The shared phase, in which every gait sample has its four contact events at the same place.

Phase 0 is the right foot's touch-down. The left lifts at 0.1 and lands at 0.5, and the right lifts
at 0.6. A sample's own timing is a piecewise-linear map from this phase to seconds.
"""

import numpy as np

from olaf_core import Array

EVENTS = np.array([0.0, 0.1, 0.5, 0.6, 1.0])
TOUCH_DOWN = np.array([0.5, 0.0])  # left, right
STANCE = 0.6  # share of the phase that a foot spends on the floor
DOUBLE_SUPPORT = 0.1  # share of each of the two double supports
_SPANS = np.diff(EVENTS)


def foot_phase(phase: Array) -> Array:
    """The phase since each foot's own touch-down: [..., 2]."""
    return (phase[..., None] - TOUCH_DOWN) % 1


def in_contact(phase: Array) -> Array:
    """Whether the left and the right foot are planned to be on the floor: [..., 2]."""
    return foot_phase(phase) < STANCE


def to_seconds(phase: Array, durations: Array) -> Array:
    """Time since phase 0, given the `durations` [..., 4] between the events."""
    done = ((phase[..., None] - EVENTS[:-1]) / _SPANS).clip(0, 1)
    return (done * durations).sum(-1)


def advance(phase: Array, durations: Array, seconds: Array | float) -> Array:
    """The phase some seconds later."""
    ends = durations.cumsum(-1)
    time = (to_seconds(phase, durations) + seconds) % ends[..., -1]
    done = ((time[..., None] - ends) / durations + 1).clip(0, 1)
    return done @ _SPANS % 1


def smoothstep(x: Array, start: float = 0.0, end: float = 1.0) -> Array:
    """3s² − 2s³, where s goes from 0 at `start` to 1 at `end`. Its slope is zero at both."""
    share = np.clip((x - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)

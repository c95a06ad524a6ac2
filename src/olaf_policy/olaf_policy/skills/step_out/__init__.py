"""Stepping out with the walking policy, for a character that has no policy for `recover`."""

from typing import TYPE_CHECKING

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Command
from olaf_motion.phase import DOUBLE_SUPPORT
from olaf_policy.skills.skill import Situation
from olaf_policy.skills.walk import LEFT_FIRST, RIGHT_FIRST, Walk

if TYPE_CHECKING:
    from olaf_policy.reference import Motions

# Of the capture point, from the middle of the feet to their edge. Olaf's wildest poses come close.
LIMIT = 0.8
HOLD = 1.0  # s for which he steps at least


def toppling(capture_offset: Array) -> Array:
    """Whether standing cannot hold him, after a shove, on a slope or under a load."""
    return np.asarray(np.abs(capture_offset).max(1) > LIMIT)


def first_phase(capture_offset: Array) -> Array:
    """The gait begins at once, with the swing of the foot on the side to which he topples."""
    return np.where(capture_offset[:, 1] > 0, LEFT_FIRST, RIGHT_FIRST) + DOUBLE_SUPPORT


class StepOut(Walk):
    name = "step_out"
    required = False
    interrupts = True
    borrows = "walk"
    replaced_by = "recover"
    remark = "stepping to keep his balance"

    def __init__(self, motions: "Motions", count: int) -> None:
        super().__init__(motions, count)
        self._time = np.zeros(count)  # s since he was taken over
        self._offset = np.zeros((count, 2))  # of the capture point

    def asked(self, command: Command) -> Array:
        return np.zeros_like(command.walk)

    def needed(self, now: Situation, in_charge: Array) -> Array:
        self._time = (self._time + TICK) * in_charge
        if not now.stepping.all():
            self._offset = now.estimator.capture_offset()
        unsteady = now.troubled | (~now.stepping & toppling(self._offset))
        return unsteady | (in_charge & (self._time < HOLD))

    def may_leave(self, now: Situation) -> Array:
        return now.command.walk | super().may_leave(now)

    def enter(self, now: Situation, robots: Array) -> Array:
        return np.where(now.stepping, now.phase, first_phase(self._offset))


SKILL = StepOut

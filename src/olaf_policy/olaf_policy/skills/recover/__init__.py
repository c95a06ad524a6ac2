"""Recovery: he steps when standing cannot hold him, after a shove, on a slope or under a load."""

from typing import TYPE_CHECKING

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Command
from olaf_motion.phase import DOUBLE_SUPPORT
from olaf_policy.skills.skill import Situation
from olaf_policy.skills.walk import LEFT_FIRST, RIGHT_FIRST, Walk

if TYPE_CHECKING:
    from olaf_policy.reference import Motions

# Of the capture point, from the middle of the feet to their edge. Olaf's wildest poses reach 0.7.
LIMIT = 0.8
HOLD = 1.0  # s for which he steps at least


class Recover(Walk):
    """The gait, begun at once with the swing of the foot on the side to which he topples."""

    name = "recover"
    required = False
    interrupts = True
    stand_in = "walk"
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
        toppling = ~now.stepping & (np.abs(self._offset).max(1) > LIMIT)
        return toppling | (in_charge & (self._time < HOLD))

    def may_leave(self, now: Situation) -> Array:
        return now.command.walk | super().may_leave(now)

    def enter(self, now: Situation, robots: Array) -> Array:
        return np.where(self._offset[:, 1] > 0, LEFT_FIRST, RIGHT_FIRST) + DOUBLE_SUPPORT


SKILL = Recover

"""THOR's force loop: feed-forward, PID, and a disturbance observer on the open-loop plant.

    u = F_d + Kp (F_d − F) + Ki ∫(F_d − F) − Kd Ḟ − d
    d = Q(s) [F / P(s) − u]

P is the plant from motor to spring with the joint locked, as the character describes it, so the
observer does not depend on the PID gains. Q is a second-order Butterworth low-pass.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from olaf_core import Array
from olaf_core.elastic import Elastic

_ROUNDING = 1e-9  # N·m


class ForceLoops:
    """In each `period`, call `ask` and then `observe`. Forces are in N·m at the joint."""

    def __init__(
        self,
        elastics: Sequence[Elastic],
        armature: Array,
        viscous_friction: ArrayLike,
        count: int,
        period: float,
    ) -> None:
        loops = [each.force_loop for each in elastics]
        self._proportional = np.array([each.proportional for each in loops])
        self._integral_step = period * np.array([each.integral for each in loops])
        self._derivative = np.array(list(map(Elastic.derivative, elastics, armature)))
        stiffness, damping, housing = np.array([each.spring for each in elastics]).T
        cut_off = math.tau * np.array([each.observer_hz for each in loops])
        low_pass = _bilinear(1.0, math.sqrt(2) * cut_off, cut_off**2, period)
        inverse = _bilinear(armature + housing, damping + viscous_friction, stiffness, period)
        self._of_estimate = low_pass / low_pass[0]
        self._of_force = inverse / stiffness * cut_off**2 / low_pass[0]
        # The motor holds u for a period, so the observer takes the mean of the last two.
        self._of_motor = 2 * cut_off**2 / low_pass[0]
        shape = (count, len(loops))
        self._memory = np.zeros((2, *shape))  # of the observer's filter, in transposed direct form
        self._integral, self._error = np.zeros(shape), np.zeros(shape)
        self.disturbance = np.zeros(shape)  # d

    def reset(self, ids: Array) -> None:
        self._memory[:, ids] = self._integral[ids] = 0

    def ask(self, demand: Array, force: Array, force_rate: Array) -> Array:
        """u, for the motor."""
        self._error = demand - force
        self.disturbance = self._of_force[0] * force + self._memory[0]
        pid = self._proportional * self._error + self._integral - self._derivative * force_rate
        return demand + pid - self.disturbance

    def observe(self, force: Array, asked: Array, applied: Array) -> None:
        """`applied` is what the motor's limits left of `asked`. Neither memory winds up on it."""
        winding_up = (asked - applied) * np.sign(self._error) > _ROUNDING
        self._integral += np.where(winding_up, 0.0, self._integral_step * self._error)
        motor, memory, estimate = self._of_motor * applied, self._memory, self.disturbance
        memory[0] = self._of_force[1] * force - motor - self._of_estimate[1] * estimate + memory[1]
        memory[1] = self._of_force[2] * force - motor - self._of_estimate[2] * estimate


def _bilinear(a: Array | float, b: Array, c: Array, period: float) -> Array:
    """The coefficients of 1, 1/z and 1/z² in (a s² + b s + c)(1 + 1/z)², by Tustin's rule."""
    a, b = a * (2 / period) ** 2, b * (2 / period)
    return np.array([a + b + c, 2 * (c - a), a - b + c])

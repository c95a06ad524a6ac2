"""One joint's targets and motion, however they were come by."""

import math
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Targets
from olaf_hardware.gate import Gate

LEAST_TRAVEL = 0.03  # rad of the target; 20 steps of a 12-bit encoder
LEAST_SHARE = 0.6  # of the target's travel, that a free joint makes
DECIMALS = 6  # of a saved sweep

_PARTS = 4  # of a row's time, at which the gate is read


class Unclear(Exception):
    """The sweep cannot tell what the actuator is like."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind  # blocked, too_small, overloaded or unexplained


@dataclass(frozen=True)
class Sweep:
    """Rows with no gap, under power. Each has a reading, and the target that was sent in answer."""

    time: Array  # s, rising
    target: Array  # rad
    position: Array  # rad
    kp: Array  # N·m/rad
    kd: Array  # N·m·s/rad
    torque: Array | None  # N·m, if the drive measures it
    gated: bool  # the targets went through the gate; if not, the drive held each until the next
    bus_delay: float = 0.0  # s of the delay that are not the actuator's own
    torque_limit: float = math.inf  # N·m
    rehearsal: bool = False  # of an emulated actuator, so it says nothing of the robot

    def set_point(self, time: Array) -> Array:
        """What was on its way to the drive at these times."""
        return np.interp(time, *self._set_points)

    @cached_property
    def _set_points(self) -> tuple[Array, Array]:
        if not self.gated:
            # Each step is a short ramp, so that what follows is smooth in the delay.
            half = min(TICK / 10, np.diff(self.time).min() / 3)
            times = (self.time[:, None] + [-half, half]).ravel()
            return times[1:], self.target.repeat(2)[:-1]
        free, zero = np.full(1, np.inf), np.zeros(1)
        limits = {"lower": -free, "upper": free, "max_torque": free, "max_speed": free}
        gate = Gate(SimpleNamespace(names=("joint",), home=self.target[:1], kd=zero, **limits))
        steps, points = np.diff(self.time) / _PARTS, [self.target[0]]
        for target, step in zip(self.target[:-1, None, None], steps.tolist(), strict=True):
            gate.accept(Targets(target, zero[None], zero[None]))
            points += [gate.advance(step)[0, 0] for _ in range(_PARTS)]
        return self.time[0] + np.cumsum(np.r_[0, steps.repeat(_PARTS)]), np.array(points)


def check_travel(target: Array, position: Array, kp: float, friction: float) -> None:
    """Raise `Unclear` unless the joint went far enough. `friction` is what is expected, in N·m."""
    asked, moved = np.ptp(target), np.ptp(position)
    # Friction takes up 2 friction / kp at each turn, and may be twice what is expected.
    needed = max(LEAST_TRAVEL, 4 * friction / kp / (1 - LEAST_SHARE))
    if asked < LEAST_TRAVEL or (asked < needed and moved < LEAST_SHARE * asked):
        raise Unclear(
            "too_small",
            f"the sweep is too small to tell: the target moved {asked:.3f} rad and the joint "
            f"{moved:.3f}; sweep over at least {needed:.2f} rad",
        )
    if moved < LEAST_SHARE * asked:
        raise Unclear(
            "blocked",
            f"it is blocked: it moved {moved:.3f} of {asked:.3f} rad; free it, take its weight, "
            "or raise --torque",
        )

"""The one gate to the motors: it holds, filters and limits the 50 Hz targets."""

import math
from collections.abc import Iterable
from itertools import cycle
from typing import Protocol

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Targets

CUT_OFF = 37.5  # Hz, of the paper's low-pass

_LAG = 1 / (2 * math.pi * CUT_OFF)  # s


class Limits(Protocol):
    """What the gate needs of a `JointGroup`."""

    names: tuple[str, ...]
    lower: Array  # no mutation: only a type
    upper: Array  # no mutation: only a type
    home: Array
    kd: Array
    max_torque: Array
    max_speed: Array


class Gate:
    """Turns targets into set points at any faster rate. It starts in damping."""

    def __init__(self, joints: Limits, count: int = 1) -> None:
        self._joints = joints
        self.kp = np.zeros((count, len(joints.names)))
        self.kd = np.tile(joints.kd, (count, 1))
        self._held = np.tile(joints.home, (count, 1))
        self._filtered = self._held.copy()
        self._slope = np.zeros_like(self._held)
        self._ramp_left = 0.0  # s  # no mutation: the slope is zero until the first targets

    def reset(self, ids: Array, position: Array) -> None:
        """Start again from the measured position, so that the first set point is no jump."""
        self._held[ids] = self._filtered[ids] = position
        self._slope[ids] = 0

    def accept(self, targets: Targets) -> None:
        """Begin a first-order hold to new targets. Bad ones raise, and change nothing."""
        for field, values in vars(targets).items():
            bad = (
                ~np.isfinite(values) if field == "position" else ~np.isfinite(values) | (values < 0)
            )
            if bad.any():
                joint = self._joints.names[np.nonzero(bad)[-1][0]]
                raise ValueError(f"{field} of {joint} is {values[bad][0]}")
        joints = self._joints
        slope = (np.clip(targets.position, joints.lower, joints.upper) - self._held) / TICK
        self._slope = np.clip(slope, -joints.max_speed, joints.max_speed)
        self._ramp_left = TICK
        self.kp[:], self.kd[:] = targets.kp, targets.kd

    def advance(self, seconds: float) -> Array:
        """The set point some time later. The filter is solved exactly, so any rate agrees."""
        ramp = min(seconds, self._ramp_left)
        self._ramp_left -= ramp
        behind = (self._held - self._filtered) * math.exp(-ramp / _LAG)
        behind -= self._slope * (_LAG * math.expm1(-ramp / _LAG))
        self._held += self._slope * ramp
        self._filtered = self._held - behind * math.exp((ramp - seconds) / _LAG)
        return self._filtered

    def limit(self, set_point: Array, position: Array, velocity: Array) -> Array:
        """The nearest set point whose PD torque is within the limit; drives enforce none."""
        compliance = 1 / np.maximum(self.kp, 1e-9)
        no_torque = position + self.kd * velocity * compliance
        reach = self._joints.max_torque * compliance
        limited = np.minimum(np.maximum(set_point, no_torque - reach), no_torque + reach)
        return np.where(self.kp > 0, limited, position)

    def frame(self, seconds: float, position: Array, velocity: Array) -> Targets:
        """`advance` and `limit` for a real drive, where even damping alone could pass the limit."""
        shape = self.kp.shape
        measured = (np.broadcast_to(each, shape).ravel().tolist() for each in (position, velocity))
        return Targets(*np.array(self.flat_frame(seconds, *measured)).T.reshape(3, *shape))

    def flat_frame(
        self, seconds: float, position: Iterable[float], velocity: Iterable[float]
    ) -> list[tuple[float, float, float]]:
        """`frame` in plain floats, which a bus waits less for: each joint's position, kp and kd."""
        wanted = self.advance(seconds).ravel().tolist()
        gains = self.kp.ravel().tolist(), self.kd.ravel().tolist()
        limits = cycle(self._joints.max_torque.tolist())
        return list(map(_within_limit, wanted, *gains, position, velocity, limits))


def _within_limit(
    set_point: float, kp: float, kd: float, position: float, velocity: float, max_torque: float
) -> tuple[float, float, float]:
    kd = min(kd, max_torque / max(abs(velocity), 1e-9))
    compliance = 1 / max(kp, 1e-9)
    no_torque, reach = position + kd * velocity * compliance, max_torque * compliance
    # In this order, a reading of NaN gives NaN, which no driver sends, and not the set point.
    limited = min(max(no_torque - reach, set_point), no_torque + reach)
    return limited if kp > 0 else position, kp, kd

"""The one gate to the motors, shared by the drivers, the simulator and training.

Targets arrive at 50 Hz, and set points leave at any faster rate, in three stages:

1. `accept` turns each target's velocity and feed-forward torque into a lead of its position,
   (kd velocity + torque) / kp. It clips the sum to the joint's range, and starts a ramp to it
   (a first-order hold) that lasts one tick and keeps to the joint's speed limit.
2. `advance` passes that ramp through a first-order low-pass filter.
3. `limit` keeps the drive's PD torque within the joint's torque limit.

Every limit therefore covers the feed-forward, and any drive with a position loop can apply it.
"""

import math
from typing import Protocol

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Targets

CUT_OFF = 37.5  # Hz, of the paper's low-pass

_LAG = 1 / (2 * math.pi * CUT_OFF)  # s, the filter's time constant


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
    """Turns targets into set points for `count` robots. It starts in damping.

    Arrays are [robot, joint], in rad, rad/s, N·m/rad (`kp`) and N·m·s/rad (`kd`).
    """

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
            bad = ~np.isfinite(values)
            if field in ("kp", "kd"):
                bad |= values < 0
            if bad.any():
                joint = self._joints.names[np.nonzero(bad)[-1][0]]
                raise ValueError(f"{field} of {joint} is {values[bad][0]}")
        joints = self._joints
        slope = (np.clip(targets.set_point, joints.lower, joints.upper) - self._held) / TICK
        self._slope = np.clip(slope, -joints.max_speed, joints.max_speed)
        self._ramp_left = TICK
        self.kp[:], self.kd[:] = targets.kp, targets.kd

    def advance(self, seconds: float) -> Array:
        """The filtered set point, `seconds` after the last call. Without new targets it holds.

        The filter y' = (u - y) / T is solved exactly, so that every rate gives the same curve.
        While the input u ramps at slope s, the lag e = u - y follows
        e(t) = e(0) exp(-t/T) + s T (1 - exp(-t/T)). After the ramp it only decays.
        """
        ramp = min(seconds, self._ramp_left)
        self._ramp_left -= ramp
        behind = (self._held - self._filtered) * math.exp(-ramp / _LAG)
        behind -= self._slope * (_LAG * math.expm1(-ramp / _LAG))
        self._held += self._slope * ramp
        self._filtered = self._held - behind * math.exp((ramp - seconds) / _LAG)
        return self._filtered

    def limit(self, set_point: Array, position: Array, velocity: Array) -> Targets:
        """What to send to a drive so that its torque keeps to `max_torque`, which it cannot do.

        A drive applies τ = kp (set_point - position) - kd velocity. The result makes that
        clip(τ, ±max_torque), by moving the set point towards the measured position. Where damping
        alone would pass the limit, kd is lowered as well, since a set point that made up for it
        would lie far away at a small kp. A measurement of NaN gives NaN, which no driver sends.
        """
        max_torque, compliance = self._joints.max_torque, 1 / np.maximum(self.kp, 1e-9)
        kd = np.minimum(self.kd, max_torque / np.maximum(np.abs(velocity), 1e-9))
        same_torque = set_point - (self.kd - kd) * velocity * compliance
        no_torque, reach = position + kd * velocity * compliance, max_torque * compliance
        limited = np.minimum(np.maximum(same_torque, no_torque - reach), no_torque + reach)
        return Targets(np.where(self.kp > 0, limited, position), self.kp, kd)

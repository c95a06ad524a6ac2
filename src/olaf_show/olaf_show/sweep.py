"""The jaw's calibration sweep: slowly open and shut, noting the torque that holds each angle."""

import math

import numpy as np

from olaf_core import Array
from olaf_core.character import JointGroup
from olaf_core.errors import OlafError
from olaf_show.jaw import Feedforward, fit_feedforward

PERIOD = 8.0  # s, to open and shut once
LEAD_IN = 1.0  # s, from wherever the jaw is to the sweep's start

_MARGIN = 0.07  # share of the range left out at each end, since a hard stop would carry the load
_INTEGRAL = 4.0  # 1/s; stable with up to about 0.3 s round the loop
_LONGEST_STEP = 0.1  # s that one reading counts for, however many were lost before it
_STEADY = 1.0  # rad/s; any faster, the torque is not a holding torque
_BINS = 8  # along the sweep, of which each must be met in both directions


class JawSweep:
    """Give it each reading, and send the target that it returns, until it is `done`.

    It finds its own way against the load, and so owes nothing to an earlier calibration.
    """

    def __init__(self, joints: JointGroup, jaw: int, cycles: int) -> None:
        self.name = joints.names[jaw]
        self.length = LEAD_IN + cycles * PERIOD  # s
        self.done = False
        margin = _MARGIN * (joints.upper[jaw] - joints.lower[jaw])
        self._low, self._high = joints.lower[jaw] + margin, joints.upper[jaw] - margin
        self._kp, self._max_torque = joints.kp[jaw], joints.max_torque[jaw]
        self._start: tuple[float, float] | None = None  # s and rad
        self._last = 0.0  # s
        self._push = 0.0  # rad, of the target beyond the angle that is wanted
        self._readings: list[tuple[float, float, float]] = []  # angle, torque, direction

    def step(self, time: float, angle: float, velocity: float, torque: float) -> float:
        """The actuator's next target, in rad. A jaw that will not follow raises an `OlafError`."""
        if self._start is None:
            self._start, self._last, self._push = (time, angle), time, torque / self._kp
        elapsed = time - self._start[0]
        if elapsed < LEAD_IN:
            wanted = _eased(self._start[1], self._low, math.pi * elapsed / LEAD_IN)
        else:
            phase = 2 * math.pi * (elapsed - LEAD_IN) / PERIOD
            wanted = _eased(self._low, self._high, phase)
            if abs(velocity) < _STEADY:
                self._readings.append((angle, torque, math.copysign(1, math.sin(phase))))
        self._push += _INTEGRAL * (wanted - angle) * min(time - self._last, _LONGEST_STEP)
        self._last, self.done = time, elapsed >= self.length
        if abs(self._push) * self._kp > self._max_torque:
            raise OlafError(
                f"{self.name} stuck at {angle:.2f} rad on its way to {wanted:.2f}, within its "
                f"max_torque of {self._max_torque:g} N·m: is it blocked, or without power?"
            )
        return float(wanted + self._push)

    def fit(self) -> tuple[Feedforward, dict[str, float]]:
        """The feedforward, and figures that tell how far to trust it."""
        angle, torque, direction = np.reshape(self._readings, (-1, 3)).T
        if not (self._covers(angle[direction > 0]) and self._covers(angle[direction < 0])):
            raise OlafError(
                f"the {len(angle)} steady readings of {self.name} do not cover {self._low:.2f} to "
                f"{self._high:.2f} rad both ways: it did not follow, or too many were lost"
            )
        feedforward, friction, residual = fit_feedforward(self.name, angle, torque, direction)
        return feedforward, {
            "friction": friction,
            "residual": residual,
            "peak_torque": float(np.abs(feedforward.torque(angle)).max()),
            "readings": len(angle),
        }

    def _covers(self, angles: Array) -> bool:
        return bool(np.histogram(angles, _BINS, (self._low, self._high))[0].all())


def _eased(start: float, end: float, phase: float) -> float:
    return start + (end - start) * (1 - math.cos(phase)) / 2

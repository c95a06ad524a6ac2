"""The motion of a sweep: one slow swing, then a chirp at each of three pairs of gains."""

import math
from dataclasses import dataclass

from olaf_core.schema import Actuator

SPEED = 1.2  # rad/s at most
PROBE = 1.8  # s of the slow swing, or more if it is wide
PASS = 3.6  # s of each chirp
# Shares of the joint's kp and kd. A delay lags alike at all three, and friction and damping do not.
GAINS = ((1.0, 1.0), (1.0, 0.5), (0.5, 0.5))

_SLOWEST, _FASTEST = 0.5, 7.0  # Hz
_FADE = 0.3  # s, at the end of a chirp
_FOR_DRAG, _FOR_INERTIA = 0.4, 0.25  # shares of the torque limit; the rest is for the load


@dataclass(frozen=True)
class SweepPlan:
    amplitude: float  # rad
    speed: float  # rad/s
    acceleration: float  # rad/s²
    takes_kd: bool = True

    @classmethod
    def within(
        cls, amplitude: float, torque: float, kd: float, actuator: Actuator, link: float
    ) -> "SweepPlan":
        """One that needs less than `torque`, with a `link` of so many kg·m² on the shaft."""
        drag = kd + actuator.viscous_friction
        speed = min(SPEED, actuator.top_speed / 3, _FOR_DRAG * torque / drag)
        return cls(amplitude, speed, _FOR_INERTIA * torque / (actuator.armature + link))

    @property
    def probe(self) -> float:
        """s"""
        by_inertia = math.sqrt(self.amplitude / self.acceleration)
        return max(PROBE, math.tau * max(self.amplitude / self.speed, by_inertia))

    def swing(self, time: float) -> float:
        """rad from the centre, in the slow swing."""
        return self.amplitude * math.sin(math.tau * min(time / self.probe, 1))

    def chirp(self, time: float) -> tuple[float, float, float]:
        """rad from the centre and the shares of kp and kd, so long after the first chirp began."""
        index = min(int(time / PASS), len(GAINS) - 1)
        time -= index * PASS
        growth = math.log(_FASTEST / _SLOWEST) / PASS
        omega = math.tau * _SLOWEST * math.exp(growth * time)
        phase = (omega - math.tau * _SLOWEST) / growth
        size = min(self.amplitude, self.speed / omega, self.acceleration / omega**2)
        size *= min(max((PASS - time) / _FADE, 0), 1)
        kp, kd = GAINS[index]
        return size * math.sin(phase), kp, kd if self.takes_kd else 1.0

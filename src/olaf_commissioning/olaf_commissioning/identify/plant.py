"""An actuator on a bench, for an emulated drive to turn. It is not the model that is fitted.

The fit knows nothing of its elastic gears, its higher friction at rest, its cogging, its lever's
cosine or its noise, nor of the steps in which a drive takes its set points and gives its readings.
"""

import math
import random
from collections import deque
from dataclasses import dataclass

from olaf_core.schema import Actuator
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import Shaft

_STEP, _STEPS = 0.00025, 4  # s, and so many in a period
_GEARS = math.tau * 150  # rad/s at which rotor and link ring against each other
_BREAKAWAY, _STRIBECK = 0.25, 0.05  # more friction at rest, as a share; gone at about this rad/s
_BEARING = 0.05  # share of the friction that is at the link
_COGGING, _COGS = 0.1, 60  # share of the friction; periods in a rad, times 2π
_POSITION_NOISE, _TORQUE_NOISE = 2e-4, 0.005  # rad; share of the peak torque
_HELD = 0.4  # s of power, before a hand lets go of the link


@dataclass(frozen=True)
class Truth:
    actuator: Actuator
    link: float  # kg·m²
    load: float  # N·m of gravity, with the lever level as it is at the start
    encoder_at_output: bool

    @classmethod
    def draw(cls, like: Actuator, link: float, load: float, at_output: bool, seed: int) -> "Truth":
        between = random.Random(seed).uniform
        hidden = {
            "delay": round(between(0, 0.025) / _STEP) * _STEP,
            "gain": between(0.6, 1.4),
            "damping_gain": between(0.6, 1.4),
            "static_friction": like.static_friction * between(0.5, 2.5),
            "viscous_friction": like.viscous_friction * between(0.5, 2),
            "backlash": (between(0, 0.02),) * 2,
            "armature": like.armature * between(0.6, 1.6),
        }
        return cls(like.model_copy(update=hidden), max(link, 1e-5), load, at_output)


class Plant:
    """The mechanics of a rig with one shaft. `stops` are in rad from where it starts."""

    period = round(_STEP * _STEPS * SECOND)

    def __init__(
        self, shaft: Shaft, truth: Truth, stops: tuple[float, float] = (-math.inf, math.inf)
    ) -> None:
        self._shaft, self._truth, self._stops = shaft, truth, stops
        self._zero = shaft.position
        self._state = (0.0, 0.0, 0.0, 0.0)  # the rotor's angle and speed, then the link's
        self._powered = 0.0  # s
        self._laws = deque([self._law()] * (round(truth.actuator.delay / _STEP) + 1))
        self._random = random.Random(0)

    def _law(self) -> tuple[float, ...]:
        shaft = self._shaft
        return shaft.target - self._zero, shaft.kp, shaft.kd, shaft.feedforward, shaft.max_torque

    def step(self) -> None:
        truth, actuator, shaft, newest = self._truth, self._truth.actuator, self._shaft, self._law()
        rotor, speed, link, link_speed = self._state
        armature, friction = actuator.armature, actuator.static_friction
        half_play, mass = actuator.backlash[0] / 2, 1 / (1 / armature + 1 / truth.link)
        self._powered = self._powered + _STEP * _STEPS if shaft.kp else 0.0
        low, high = self._stops if self._powered > _HELD else (link, link)
        for _ in range(_STEPS):
            self._laws.append(newest)
            self._laws.popleft()
            target, kp, kd, feedforward, limit = self._laws[0]
            read, rate = (link, link_speed) if truth.encoder_at_output else (rotor, speed)
            torque = actuator.gain * kp * (target - read) - actuator.damping_gain * kd * rate
            torque = min(max(torque + feedforward, -limit), limit)
            bent = rotor - link - min(max(rotor - link, -half_play), half_play)
            passed = mass * _GEARS * (_GEARS * bent + speed - link_speed)
            passed = passed if passed * bent > 0 else 0.0  # teeth only push
            drag = actuator.viscous_friction * speed + _COGGING * friction * math.sin(_COGS * rotor)
            dry = friction * (1 - _BEARING + _BREAKAWAY * math.exp(-abs(speed) / _STRIBECK))
            speed = _slid(speed, torque - passed - drag, dry, armature)
            weight = truth.load * math.cos(link)
            link_speed = _slid(link_speed, passed - weight, _BEARING * friction, truth.link)
            rotor, link = rotor + speed * _STEP, link + link_speed * _STEP
            if not low <= link <= high:
                link, link_speed = min(max(link, low), high), 0.0
        self._state = rotor, speed, link, link_speed
        read, shaft.velocity = (link, link_speed) if truth.encoder_at_output else (rotor, speed)
        # Noise begins with the power, so that it owes nothing to how long the host took to start.
        noise = self._random.gauss if self._powered else lambda mean, _: mean
        shaft.position = self._zero + read + noise(0, _POSITION_NOISE)
        shaft.torque = torque + noise(0, _TORQUE_NOISE * actuator.peak_torque)


def _slid(speed: float, torque: float, friction: float, inertia: float) -> float:
    """The speed after a step. Dry friction may stop it, and never turns it back."""
    free, most = speed + torque / inertia * _STEP, friction / inertia * _STEP
    return free - min(max(free, -most), most)

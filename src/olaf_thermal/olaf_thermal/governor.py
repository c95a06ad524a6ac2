"""The thermal barrier at run time: it eases the command, so the limits hold with any policy.

An actuator that warms faster than gain × (limit - temperature) is asking too much. A neck actuator
is relieved by bringing its own angle back to zero. A leg actuator, or a neck that this does not
relieve, is relieved by walking slower, standing straighter and, in the end, not walking.
"""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Command, Measurement
from olaf_thermal.estimator import Estimator
from olaf_thermal.model import ThermalModel

COOL = 10.0  # °C below an actuator's limit; any cooler, it is never a reason to act

_RESERVE = 1.5  # °C kept below the limit, for the ripple of a stride and the estimate's error
_BARRIER_GAIN = 0.25  # 1/s
_TICKS = 5  # between updates
_TORQUE_MEMORY = 0.5  # s, about a stride
# Share of the command given up each second, per unit of excess heating. One unit is the heating
# that the actuator can shed at its limit.
_NECK_RATE, _PACE_RATE = 0.4, 0.1
_LARGEST_RECOVERY = 0.5  # units, so that the command comes back gently
_NECK_SPENT = 0.2  # share of a neck command below which there is little left to gain there
_STOP, _GO = 0.05, 0.3  # shares of the pace at which walking ends, and may begin again


class Governor:
    def __init__(self, character: Character, count: int = 1) -> None:
        body = character.body
        self._names, self._legs = body.names, len(character.legs)
        self._shape = (count, len(body))
        self._model = ThermalModel.of(body.thermal * count)
        self._limit = np.array([thermal.hold_below for thermal in body.thermal * count])
        self.reset()

    def reset(self) -> None:
        count, joints = self._shape
        self._estimator: Estimator | None = None
        self._ticks = 0
        self._squares = np.zeros(count * joints)  # (N·m)², summed since the last update
        self._mean_square = np.zeros(count * joints)
        self._cause = np.zeros(count, dtype=int)  # the joint that last lowered the pace
        self._halted = np.zeros(count, dtype=bool)
        self.neck = np.ones((count, joints - self._legs))  # share of each angle let through
        self.pace = np.ones(count)  # share of the velocity and the torso pose let through

    def govern(self, measured: Measurement, command: Command) -> Command:
        """Once a tick, with the body's joints."""
        self._squares += np.square(measured.torque).ravel()
        self._ticks += 1
        if self._ticks == _TICKS:
            self._update(measured.temperature.ravel())
        return self.ease(command)

    def ease(self, command: Command) -> Command:
        """The command, at the present shares."""
        pace = self.pace[:, None]
        return Command(
            walk=command.walk & ~self._halted,
            velocity=command.velocity * pace,
            neck=command.neck * self.neck,
            torso=command.torso * pace,
        )

    def ceiling(self) -> Array:
        """°C for each actuator. If all read less, the next `govern` leaves the shares alone."""
        if self._ticks + 1 < _TICKS:
            return np.full_like(self._limit, np.inf)
        easing = (self.neck < 1).any() or (self.pace < 1).any()
        return self._limit - (np.inf if easing else COOL + 1)  # an estimate is within 0.5 °C

    def action(self, robot: int = 0) -> str:
        """What it is doing, and why; empty while it does nothing."""
        if self._estimator is None:
            return ""
        temperature = self._estimator.temperature.reshape(self._shape)[robot]
        eased = [
            (f"{self._names[joint]} eased to {int(100 * share)}%", joint)
            for joint, share in enumerate(self.neck[robot], start=self._legs)
            if share < 1
        ]
        if self.pace[robot] < 1:
            slowed = f"speed and posture eased to {int(100 * self.pace[robot])}%"
            eased.append(("walking stopped" if self._halted[robot] else slowed, self._cause[robot]))
        return "; ".join(
            f"{what}, as {self._names[j]} is at {temperature[j]:.0f} °C" for what, j in eased
        )

    def _update(self, reading: Array) -> None:
        seconds, squares = _TICKS * TICK, self._squares / _TICKS
        self._ticks, self._squares = 0, np.zeros_like(squares)
        if not np.isfinite(reading + squares).all():
            return  # one bad reading must not poison the estimate
        self._estimator = self._estimator or Estimator(reading)
        self._estimator.update(self._model, np.sqrt(squares), seconds, reading)
        self._mean_square += (squares - self._mean_square) * seconds / _TORQUE_MEMORY

        temperature, model = self._estimator.temperature, self._estimator.corrected(self._model)
        rate = model.rate(temperature, np.sqrt(self._mean_square))
        allowed = _BARRIER_GAIN * (self._limit - _RESERVE - temperature)
        excess = (rate - allowed) / (self._model.cooling * (self._limit - self._model.ambient))
        excess = np.where(temperature > self._limit - COOL, excess, -np.inf).reshape(self._shape)
        excess = np.maximum(excess, -_LARGEST_RECOVERY)

        neck = excess[:, self._legs :]
        self.neck = np.clip(self.neck - _NECK_RATE * seconds * neck, 0, 1)
        neck[self.neck > _NECK_SPENT] = -_LARGEST_RECOVERY
        worst = excess.max(1)
        self._cause = np.where(worst > 0, excess.argmax(1), self._cause)
        self.pace = np.clip(self.pace - _PACE_RATE * seconds * worst, 0, 1)
        self._halted = self.pace < np.where(self._halted, _GO, _STOP)

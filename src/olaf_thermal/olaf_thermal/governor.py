"""The thermal barrier at run time: it eases the command, so the limits hold with any policy.

For each actuator at temperature T, a control barrier function allows the heating rate

    dT/dt ≤ gain × (limit − reserve − T)

where dT/dt comes from the thermal model, at the RMS torque of about the last stride. The excess
over that rate is integrated into the shares of the command that get through. A neck actuator is
relieved by bringing its own angle back to zero. A leg actuator, or a neck that this does not
relieve, is relieved by walking slower, standing straighter and, in the end, not walking.
"""

from dataclasses import replace

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Command, Measurement
from olaf_thermal.estimator import TemperatureFilter
from olaf_thermal.model import ThermalModel
from olaf_thermal.monitor import Monitor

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
    """`temperature` is the °C that it acts on, for [robot, joint]: see `Monitor.trusted`."""

    temperature: Array

    def __init__(self, character: Character, count: int = 1) -> None:
        body = character.body
        self._actuators = body.thermal * count
        self._names, self._legs = body.names, len(character.legs)
        self._shape = (count, len(body))
        self._model = ThermalModel.of(body.thermal * count)
        self._limit = np.array([thermal.hold_below for thermal in body.thermal * count])
        self.reset()

    def reset(self) -> None:
        count, joints = self._shape
        self._monitor: Monitor | None = None
        self._suspect = np.zeros(count * joints, dtype=bool)  # sensors, at the last update
        self._estimator: TemperatureFilter | None = None
        self._ticks = 0
        self._squares = np.zeros(count * joints)  # (N·m)², summed since the last update
        self._mean_square = np.zeros(count * joints)
        self._cause = np.zeros(count, dtype=int)  # the joint that last lowered the pace
        self._halted = np.zeros(count, dtype=bool)
        self.neck = np.ones((count, joints - self._legs))  # share of each angle let through
        self.pace = np.ones(count)  # share of the velocity and the torso pose let through

    def govern(self, measured: Measurement, command: Command) -> Command:
        """Once a tick, with the body's joints. Returns the command at the present shares."""
        torque, speed, reading = (
            each.ravel() for each in (measured.torque, measured.velocity, measured.temperature)
        )
        self._monitor = monitor = self._monitor or Monitor(self._actuators, 0.0, reading)
        self._ticks += 1
        monitor.observe(self._ticks * TICK, torque, speed, reading)
        self.temperature = monitor.trusted.reshape(self._shape)
        self._squares += np.square(torque)
        if self._ticks % _TICKS == 0:
            self._update(self.temperature.ravel(), monitor.suspect)
        pace = self.pace[:, None]
        return replace(
            command,
            walk=command.walk & ~self._halted,
            velocity=command.velocity * pace,
            neck=command.neck * self.neck,
            torso=command.torso * pace,
        )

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

    def _update(self, reading: Array, suspect: Array) -> None:
        seconds, squares = _TICKS * TICK, self._squares / _TICKS
        self._squares = np.zeros_like(squares)
        if not np.isfinite(reading + squares).all():
            return  # one bad reading must not poison the estimate
        self._estimator = self._estimator or TemperatureFilter(reading)
        # What the filter learnt from a sensor says nothing of the model that replaces it.
        self._estimator.restart(suspect != self._suspect, reading)
        self._suspect = suspect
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

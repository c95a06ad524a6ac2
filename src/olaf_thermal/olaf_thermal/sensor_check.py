"""Whether a sensor's readings are possible at all, for an actuator roughly like its model."""

from enum import StrEnum

import numpy as np

from olaf_core import Array
from olaf_thermal.model import ThermalModel

_WEAK, _STRONG = 0.6, 1.6  # factors on the model's heating that count as healthy
_COLDER, _WARMER = 25.0, 15.0  # °C, by which the surroundings may differ from its ambient
_CHILL = 0.5 / 60  # °C/s, at which the surroundings may get colder
_RAISE, _CLEAR = 4.0, 1.5  # °C out of bounds
_STILL = 3.0  # s without a change, from which a wrong reading is called stuck


class Sensor(StrEnum):
    OK = "ok"
    STUCK = "stuck"
    LOW = "reads low"
    HIGH = "reads high"


class SensorCheck:
    """Runs the coolest and the hottest plausible actuator beside each real one.

    A bound is drawn along by a reading on its permitted side, so that slack never piles up, and
    is left alone by one beyond it, so that a lasting fault does.
    """

    def __init__(self, reading: Array, doubt: Array) -> None:
        """`doubt` is how much colder than assumed each housing may be at the start, in °C."""
        self._reading = self._lowest = self._highest = self._strong = reading
        self._unchanged = np.zeros(len(reading))  # s
        self._settled = np.zeros(len(reading))  # from 0 to 1: how far the start is forgotten
        self._offset = self._coldest = -_COLDER - doubt  # °C, of the coldest plausible ambient
        self._holding = np.zeros(len(reading))  # °C/s, the mean heat since the reading changed
        self._swing = np.zeros(len(reading))  # °C, that departures from that mean should cause
        self.suspect = np.zeros(len(reading), dtype=bool)

    def restart(self, which: Array, reading: Array, doubt: Array) -> None:
        """Forget the past of some actuators."""
        for name, fresh in vars(SensorCheck(reading, doubt)).items():
            setattr(self, name, np.where(which, fresh, getattr(self, name)))

    @property
    def verdicts(self) -> list[Sensor]:
        stuck, low = self._unchanged >= _STILL, self._reading < self._lowest
        wrong = np.select([stuck, low], [Sensor.STUCK, Sensor.LOW], Sensor.HIGH)
        return [Sensor(verdict) for verdict in np.where(self.suspect, wrong, Sensor.OK)]

    def update(self, model: ThermalModel, torque: Array, seconds: float, reading: Array) -> None:
        def advance(temperature: Array, gain: float, offset: Array | float) -> Array:
            variant = ThermalModel(model.cooling, model.heating * gain, model.ambient + offset)
            return variant.advance(temperature, torque, seconds)

        # An actuator that stays warm with little load shows that its surroundings are not cold.
        self._strong = advance(self._strong, _STRONG, 0.0)
        self._settled -= (1 - self._settled) * np.expm1(-model.cooling * seconds)
        shown = np.where(self.suspect, -np.inf, (reading - 1 - self._strong) / self._settled)
        self._offset = np.clip(np.maximum(self._offset - _CHILL * seconds, shown), self._coldest, 0)

        lowest = advance(self._lowest, _WEAK, self._offset)
        highest = advance(self._highest, _STRONG, _WARMER)
        beyond = np.maximum(lowest - reading, reading - highest)
        # A stuck sensor is right whenever the truth passes by, and is not cleared by that.
        still = reading == self._reading
        self._unchanged = np.where(still, self._unchanged + seconds, 0.0)
        ignored = self._ignores_load(model, torque, seconds, still)
        self.suspect = ignored | (beyond > _RAISE) | (self.suspect & (still | (beyond > _CLEAR)))
        self._lowest = np.maximum(lowest, np.minimum(reading, highest))
        self._highest = np.minimum(highest, np.maximum(reading, lowest))
        self._reading = reading

    def _ignores_load(
        self, model: ThermalModel, torque: Array, seconds: float, still: Array
    ) -> Array:
        """A level temperature needs a level load, however wrong the model's numbers are."""
        heat = model.heating * torque**2
        self._holding += (heat - self._holding) * seconds / np.maximum(self._unchanged, seconds)
        departure = ThermalModel(model.cooling, model.heating, -self._holding / model.cooling)
        self._swing = np.where(still, departure.advance(self._swing, torque, seconds), 0.0)
        return (abs(self._swing) > _RAISE) & (self._unchanged >= _STILL)

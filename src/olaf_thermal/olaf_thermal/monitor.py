"""The thermal monitor: from a driver's states to the health of each actuator."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from olaf_core import Array
from olaf_core.schema import Thermal
from olaf_thermal.estimator import TemperatureFilter
from olaf_thermal.forecast import time_to_limit, time_to_limit_with_housing
from olaf_thermal.health import Health
from olaf_thermal.housing import Housing
from olaf_thermal.model import ThermalModel
from olaf_thermal.sensor_check import Sensor, SensorCheck
from olaf_thermal.spikes import MAX_STEP, WINDOW, SpikeFilter

PERIOD = 0.5  # s, between estimates; in between, the load is only summed
MAX_GAP = 2.0  # s without a state, after which the load is unknown and the monitor starts afresh
_STALL = 3.0  # °C by which a temperature should have risen, while its reading stood still
_FLICKER = 1.0  # °C; a stuck sensor's last digit may still change
_NEAR_LIMIT = 10.0  # °C
_LOAD_MEMORY = 3.0  # s: several strides, so that a forecast does not swing with the gait


class Monitor:
    """Watches the actuators of one driver, from their first readings.

    An actuator whose reading is NaN is missing from that state, which leaves the others alone.
    """

    _time: float  # s, of the last state
    _estimated: float  # s, of the last estimate
    _state: Array  # rows of squared torque, speed and reading, as each actuator was last heard

    def __init__(self, actuators: Sequence[Thermal], time: float, reading: Array) -> None:
        self._actuators = actuators
        self._model, self._housing = ThermalModel.of(actuators), Housing.of(actuators)
        self._limit = np.array([actuator.hold_below for actuator in actuators])
        self._start(time, reading)

    @property
    def temperature(self) -> Array:
        """°C. For a suspect sensor, the higher of its reading and the model's own figure."""
        return self._estimator.temperature

    @property
    def trusted(self) -> Array:
        """°C to act on, as of the last state: the reading, unless it was garbled or is suspect.

        A suspect sensor is believed only while it reads more than the model predicts.
        """
        reading = self._state[2]
        return np.where(self.suspect, np.maximum(reading, self._predicted), reading)

    @property
    def suspect(self) -> Array:
        """Which sensors are stuck, or disagree with the model."""
        return self._check.suspect | self._stalled

    @property
    def variance(self) -> Array:
        """°C²; zero, which `sensor_msgs` reads as unknown, for a suspect sensor."""
        return np.where(self.suspect, 0.0, self._estimator.variance)

    @property
    def known(self) -> Array:
        """Which actuators have been heard of late. The others' figures mean nothing."""
        return self._time - self._heard <= MAX_GAP

    def observe(self, time: float, torque: Array, speed: Array, reading: Array) -> bool:
        """Take one state, and say whether the estimates are new."""
        step = time - self._time
        if not 0 <= step <= MAX_GAP:
            self._start(time, reading)
            return True
        reading = self._without_spikes(reading)
        present = ~np.isnan(reading)
        self._state = np.where(present, [torque**2, abs(speed), reading], self._state)
        load, reading = self._state[:2], self._state[2]
        if (returned := present & ~self.known).any():
            self._restart(returned, reading)
        self._time, self._heard[present] = time, time
        self._states += 1
        if self._states == WINDOW // 2:  # the first reading had no neighbours to be judged by
            self._restart(np.abs(reading - self._reading) > MAX_STEP, reading)
        self._sums += load * step
        seconds = time - self._estimated
        if seconds < PERIOD - 1e-3:
            return False
        self._estimate(self._sums / seconds, seconds, reading)
        self._estimated = time
        self._sums[:] = 0
        return True

    def health(self) -> list[Health]:
        columns = (self.temperature, self._reading, self._forecast())
        verdicts = np.where(self._stalled, Sensor.STUCK, self._check.verdicts)
        rows = zip(self._actuators, np.transpose(columns), map(Sensor, verdicts), strict=True)
        return [
            Health(limits, t, reading, left, sensor) for limits, (t, reading, left), sensor in rows
        ]

    def _start(self, time: float, reading: Array) -> None:
        self._time = self._estimated = time
        self._without_spikes, self._states = SpikeFilter(reading), 0
        self._heard = np.where(np.isnan(reading), -np.inf, time)  # s
        reading = np.where(np.isnan(reading), self._model.ambient, reading)
        self._state = np.array([0 * reading, 0 * reading, reading])
        self._sums: Array = np.zeros((2, len(reading)))  # of squared torque and of speed, over time
        self._recent = np.zeros_like(self._sums)  # their means
        self._reading = self._modelled = self._projected = self._predicted = reading
        self._learnt = np.array([1 + 0 * reading, 0 * reading])  # the filter's gain and offset
        self._anchor = reading  # where each reading last moved to
        self._stalled = np.zeros(len(reading), dtype=bool)
        self._housing_temperature = self._housing.settled(self._model, reading)
        self._estimator, self._check = (
            TemperatureFilter(reading),
            SensorCheck(reading, self._doubt()),
        )

    def _restart(self, which: Array, reading: Array) -> None:
        self._sums[:, which] = self._recent[:, which] = 0
        self._reading = np.where(which, reading, self._reading)
        self._modelled = np.where(which, reading, self._modelled)
        self._projected = np.where(which, reading, self._projected)
        settled = self._housing.settled(self._model, reading)
        self._housing_temperature = np.where(which, settled, self._housing_temperature)
        self._estimator.restart(which, reading)
        self._check.restart(which, reading, self._doubt())

    def _doubt(self) -> Array:
        return np.maximum(self._housing_temperature - self._model.ambient, 0)

    def _estimate(self, means: Array, seconds: float, reading: Array) -> None:
        torque, speed = np.sqrt(means[0]), means[1]
        model = self._housing.around(self._model, self._housing_temperature, speed)
        self._check.update(model, torque, seconds, reading)
        self._estimator.update(model, torque, seconds, reading)
        self._modelled = model.advance(self._modelled, torque, seconds)
        self._project(model, torque, seconds, reading)
        self._predicted = np.where(self._check.suspect, self._modelled, self._projected)
        suspect = self.suspect
        self._estimator.restart(suspect, np.maximum(reading, self._predicted))
        # A wrong reading must not warm the housing, or the model would come to agree with it.
        inside = np.where(suspect, self._predicted, self.temperature)
        self._housing_temperature = self._housing.advance(
            self._model, self._housing_temperature, inside, seconds
        )
        self._recent -= (means - self._recent) * math.expm1(-seconds / _LOAD_MEMORY)
        self._reading = reading

    def _project(self, model: ThermalModel, torque: Array, seconds: float, reading: Array) -> None:
        """Run the model on from each reading's last change, with what had been learnt by then.

        A sensor that sticks under a steady load passes for an actuator that heats less than its
        model. Near the limit that is too dangerous to believe. If the reading is right after all,
        easing the load makes it change, which clears it.
        """
        moved = np.abs(reading - self._anchor) > _FLICKER
        self._anchor = np.where(moved, reading, self._anchor)
        self._learnt = np.where(moved, self._estimator.corrections, self._learnt)
        gain, offset = self._learnt
        learnt = ThermalModel(model.cooling, model.heating * gain, model.ambient + offset)
        self._projected = np.where(moved, reading, learnt.advance(self._projected, torque, seconds))
        doubt = self._projected > np.maximum(reading + _STALL, self._limit - _NEAR_LIMIT)
        self._stalled = (self._stalled | doubt) & ~moved

    def _forecast(self) -> Array:
        torque, speed = np.sqrt(self._recent[0]), self._recent[1]

        def around(housing: Array) -> ThermalModel:
            return self._estimator.corrected(self._housing.around(self._model, housing, speed))

        housing, temperature = self._housing_temperature, self.temperature
        if not self._housing.share.any():
            return time_to_limit(around(housing), temperature, torque, self._limit)
        warm = partial(self._housing.advance, self._model)
        return time_to_limit_with_housing(around, warm, housing, temperature, torque, self._limit)

"""Temperatures finer than a degree, and how far each actuator is from its model."""

import numpy as np

from olaf_core import Array
from olaf_thermal.model import ThermalModel

# For temperature (°C), heating as a factor on the model's, and ambient as an offset (°C):
_START = np.diag([0.3, 0.3, 8.0]) ** 2  # the doubt at the first reading
_DRIFT = np.diag([0.05, 0.005, 0.15]) ** 2  # what each second adds to it
_ROUNDING = 0.1  # °C²·s: a variance of 1/12 °C², which lasts for about a second
_HALF_DEGREE = 0.5


class TemperatureFilter:
    """A Kalman filter for each actuator, on its temperature T and the errors of its model.

        dT/dt = −cooling (T − ambient − offset) + gain × heating τ²

    `gain` and `offset` are random walks, and the reading is T rounded to a whole degree.
    """

    def __init__(self, reading: Array) -> None:
        self._state = np.zeros((len(reading), 3))
        self._covariance = np.zeros((len(reading), 3, 3))
        self.restart(np.ones(len(reading), dtype=bool), reading)

    @property
    def temperature(self) -> Array:
        return self._state[:, 0].copy()

    @property
    def variance(self) -> Array:
        return self._covariance[:, 0, 0].copy()

    @property
    def corrections(self) -> Array:
        """Rows of the gain, and of the offset in °C."""
        return self._state[:, 1:].T

    def corrected(self, model: ThermalModel) -> ThermalModel:
        """The model with the heating and the ambient that the readings have shown."""
        gain, offset = self.corrections
        return ThermalModel(model.cooling, model.heating * gain, model.ambient + offset)

    def restart(self, which: Array, temperature: Array) -> None:
        """Forget what was learned of some actuators."""
        self._state[which] = (0.0, 1.0, 0.0)
        self._state[which, 0] = temperature[which]
        self._covariance[which] = _START

    def update(self, model: ThermalModel, torque: Array, seconds: float, reading: Array) -> None:
        """Take a reading that follows `seconds` at an RMS torque."""
        state = self._state
        settled = -np.expm1(-model.cooling * seconds)
        jacobian = np.tile(np.eye(3), (len(reading), 1, 1))
        rise = model.heating * torque**2 / model.cooling
        jacobian[:, 0] = np.column_stack([1 - settled, settled * rise, settled])
        state[:, 0] = self.corrected(model).advance(state[:, 0], torque, seconds)
        covariance = jacobian @ self._covariance @ jacobian.transpose(0, 2, 1) + _DRIFT * seconds

        gain = covariance[:, :, 0] / (covariance[:, :1, 0] + _ROUNDING / seconds)
        state += gain * (reading - state[:, 0])[:, None]
        self._covariance = covariance - gain[:, :, None] * covariance[:, None, 0]
        state[:, 0] = np.clip(state[:, 0], reading - _HALF_DEGREE, reading + _HALF_DEGREE)
        state[:, 1] = np.maximum(state[:, 1], 0.1)

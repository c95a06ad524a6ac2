"""The paper's thermal model of an actuator."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.schema import Thermal


@dataclass(frozen=True)
class ThermalModel:
    """First-order heating of several actuators: dT/dt = -cooling (T - ambient) + heating τ²."""

    cooling: Array  # 1/s
    heating: Array  # °C/s per (N·m)²
    ambient: Array  # °C

    @classmethod
    def of(cls, actuators: Sequence[Thermal]) -> "ThermalModel":
        """A housing is taken to have settled, so the steady state is exact. See `Housing`."""
        return cls(
            cooling=np.array([a.cooling * (1 - a.housing_share) for a in actuators]),
            heating=np.array([actuator.heating for actuator in actuators]),
            ambient=np.array([actuator.ambient for actuator in actuators]),
        )

    def rate(self, temperature: Array, torque: Array) -> Array:
        """°C/s, for an RMS torque."""
        return -self.cooling * (temperature - self.ambient) + self.heating * torque**2

    def advance(self, temperature: Array, torque: Array, seconds: float) -> Array:
        """The temperature after holding an RMS torque; exact for any duration."""
        effective_seconds = -np.expm1(-self.cooling * seconds) / self.cooling
        return temperature + self.rate(temperature, torque) * effective_seconds

    def sustainable_torque(self, limit: Array) -> Array:
        """The RMS torque that settles at `limit`."""
        return np.sqrt(self.cooling * (limit - self.ambient) / self.heating)

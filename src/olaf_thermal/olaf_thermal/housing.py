"""The paper's open problem: friction heat, and the slow warming of the housing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.schema import Thermal
from olaf_thermal.model import ThermalModel


@dataclass(frozen=True)
class Housing:
    """A second mass, at temperature H, between each actuator's sensor and the air.

    dT/dt = -α (T - H) + β τ² + friction |ω|
    dH/dt = (ambient + share (T - ambient) - H) / time

    Its methods take the settled model that `ThermalModel.of` gives.
    """

    share: Array  # of the sensor's rise above ambient, once the housing has settled
    time: Array  # s
    friction: Array  # °C/s per rad/s

    @classmethod
    def of(cls, actuators: Sequence[Thermal]) -> "Housing":
        return cls(
            share=np.array([actuator.housing_share for actuator in actuators]),
            time=np.array([actuator.housing_time or np.inf for actuator in actuators]),
            friction=np.array([actuator.friction for actuator in actuators]),
        )

    @property
    def matters(self) -> bool:
        """False if the paper's model says everything."""
        return bool(self.share.any() or self.friction.any())

    def settled(self, model: ThermalModel, temperature: Array) -> Array:
        """The housing's temperature after a long time with the sensor at `temperature`."""
        return model.ambient + self.share * (temperature - model.ambient)

    def around(self, model: ThermalModel, housing: Array, speed: Array) -> ThermalModel:
        """The first-order model that holds while the housing and the speed stay as they are."""
        cooling = model.cooling / (1 - self.share)
        return ThermalModel(cooling, model.heating, housing + self.friction * abs(speed) / cooling)

    def advance(
        self, model: ThermalModel, housing: Array, temperature: Array, seconds: float
    ) -> Array:
        """The housing's temperature after the sensor has stayed at `temperature`."""
        return housing - (self.settled(model, temperature) - housing) * np.expm1(
            -seconds / self.time
        )

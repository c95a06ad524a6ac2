"""A monitor for one driver's states, which name their actuators and may leave some out."""

from collections.abc import Sequence
from itertools import compress
from typing import Protocol

import numpy as np

from olaf_core.character import JointGroup
from olaf_thermal.monitor import Monitor

LARGEST = 1e4  # of any value in a state; the square of a far larger one would ruin the filter


class States(Protocol):
    """The fields of `ActuatorStates`."""

    epoch: int
    name: Sequence[str]
    velocity: Sequence[float]
    effort: Sequence[float]
    temperature: Sequence[float]


class Thermometer:
    """`monitor` is None until the first state, and starts afresh when the driver does."""

    def __init__(self, joints: JointGroup) -> None:
        self.joints = joints
        self.monitor: Monitor | None = None
        self.unusable: list[str] = []  # actuators with a wrong value in the last state
        self._epoch = 0

    def read(self, states: States, time: float) -> bool:
        """Take one state, at `time` in s, and say whether the monitor's estimates are new.

        An actuator with a value that is absent, not finite or beyond `LARGEST` counts as missing.
        """
        fields = zip(states.effort, states.velocity, states.temperature, strict=False)
        found = dict(zip(states.name, fields, strict=False))
        missing = (np.nan,) * 3
        values = np.array([found.get(name, missing) for name in self.joints.names]).reshape(-1, 3)
        wrong = ~(np.abs(values) <= LARGEST).all(1)
        self.unusable = [name for name in compress(self.joints.names, wrong) if name in states.name]
        values[wrong] = np.nan
        torque, speed, reading = values.T
        if self.monitor and states.epoch == self._epoch:
            return self.monitor.observe(time, torque, speed, reading)
        self.monitor, self._epoch = Monitor(self.joints.thermal, time, reading), states.epoch
        return True

    def temperatures(self) -> list[tuple[str, float]]:
        """The name and the trusted °C of each actuator that has been heard of late."""
        if self.monitor is None:
            return []
        rows = zip(
            self.joints.names, self.monitor.trusted.tolist(), self.monitor.known, strict=True
        )
        return [(name, celsius) for name, celsius, known in rows if known]

"""What turns the emulated drives' shafts. `olaf_sim` offers a whole robot; these are a bench."""

from collections.abc import Iterable
from typing import Protocol

from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import Shaft


class Mechanics(Protocol):
    period: int  # ns

    def step(self) -> None:
        """Move on by one period under the shafts' control laws, and write the shafts' states."""


class HeldShafts:
    """Shafts in a vice. They report their torque, and stay where a test puts them."""

    def __init__(self, shafts: Iterable[Shaft] = (), period: int = SECOND // 200) -> None:
        self.shafts, self.period = list(shafts), period

    def step(self) -> None:
        for shaft in self.shafts:
            shaft.torque = _limited(shaft, _demand(shaft))


class FreeShafts:
    """Shafts that each turn a flywheel (kg·m²) against viscous friction (N·m·s/rad)."""

    def __init__(
        self,
        shafts: Iterable[Shaft],
        period: int = SECOND // 500,
        inertia: float = 0.01,
        friction: float = 0.02,
    ) -> None:
        self.shafts, self.period = list(shafts), period
        self._inertia, self._friction = inertia, friction

    def step(self) -> None:
        seconds = self.period / SECOND
        for shaft in self.shafts:
            # The control law as it will be at the end of the step, which is stable at any gains.
            stiffness = (shaft.kd + shaft.kp * seconds) * seconds / self._inertia
            demand = _demand(shaft) - shaft.kp * shaft.velocity * seconds
            drag = self._friction * shaft.velocity
            shaft.torque = _limited(shaft, (demand + stiffness * drag) / (1 + stiffness))
            shaft.velocity += (shaft.torque - drag) / self._inertia * seconds
            shaft.position += shaft.velocity * seconds


def _demand(shaft: Shaft) -> float:
    error = shaft.target - shaft.position
    return shaft.kp * error - shaft.kd * shaft.velocity + shaft.feedforward


def _limited(shaft: Shaft, torque: float) -> float:
    return min(max(torque, -shaft.max_torque), shaft.max_torque)

"""A stand under the torso, for a robot whose legs do not fold far enough to sit on the floor."""

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.signals import TorsoState
from olaf_sim.emulation.hand import Hand
from olaf_sim.physics import Physics

_FREQUENCY = 60.0  # rad/s, of the robot's mass on it
_FIRM = 0.25  # share of his weight on it, from which it also keeps him upright and in place


class SupportStand:
    """It never pulls, and steadies him only while it carries him, so he must rise by himself."""

    def __init__(self, physics: Physics, height: float) -> None:
        self._physics, self._mass = physics, physics.model.body_mass.sum()
        self.top = height + GRAVITY / _FREQUENCY**2  # m; his whole weight presses it to `height`
        self._grip: Hand | None = None

    def wrench(self, torso: TorsoState) -> Array:
        """As a `Hand`'s."""
        depth, sinking = self.top - torso.position[0, 2], -torso.velocity[0, 2]
        force = self._mass * _FREQUENCY * (_FREQUENCY * depth + sinking)
        if depth <= 0 or force <= 0:
            self._grip = None
            return np.zeros(6)
        self._grip = self._grip or Hand(self._physics, torso, 0.0)
        wrench = self._grip.wrench(torso) * min(force / (_FIRM * self._mass * GRAVITY), 1)
        wrench[2] = force
        return wrench

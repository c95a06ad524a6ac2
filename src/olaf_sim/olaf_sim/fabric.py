"""The costume's pull on the jaw. It is a table, with kinks that no feedforward's form has."""

import numpy as np

from olaf_core import Array
from olaf_core.character import JointGroup
from olaf_show.schema import Jaw

_POINTS = 400  # along the jaw's range


class FabricSpring:
    def __init__(self, jaw: Jaw, joints: JointGroup) -> None:
        self.joint = at = joints.names.index(jaw.joint)
        self._angles = angles = np.linspace(joints.lower[at], joints.upper[at], _POINTS)
        upper_lip = jaw.upper.loop().motor(np.zeros_like(angles), angles) if jaw.upper else 0.0
        opening = angles - upper_lip
        # It pulls on both lips, and by virtual work the jaw's motor bears the upper one's share.
        self._torques = -np.interp(opening, *np.transpose(jaw.fabric)) * np.gradient(
            opening, angles
        )

    def torque(self, angle: Array) -> Array:
        """N·m on the jaw."""
        return np.interp(angle, self._angles, self._torques)

"""The spherical five-bar: two motors in the torso swing and pitch an arm.

All five hinges point at the shoulder's centre. The first motor turns the shoulder, and so is the
swing. The arm pitches on the shoulder, pushed through a crank and a coupler by the second motor.
"""

from typing import Self

import numpy as np
from pydantic import model_validator

from olaf_core import Array
from olaf_core.documents import Section
from olaf_show.four_bar import Coordinate
from olaf_show.loop import Loop, X, Z, circle

Direction = tuple[Coordinate, Coordinate, Coordinate]

_SHORTEST = 1e-6  # of a direction, and of the sine of a link's arc


class FiveBar(Section):
    """The hinges' directions from the shoulder's centre, as assembled with every angle at zero.

    The arm swings about z, and then pitches about x. A mirror image has the same numbers.
    """

    motor: Direction  # the second motor's axis
    crank: Direction  # the hinge between its crank and the coupler
    rocker: Direction  # the hinge between the coupler and the arm

    @model_validator(mode="after")
    def _links_have_length(self) -> Self:
        for name in ("motor", "crank", "rocker"):
            if np.linalg.norm(getattr(self, name)) < _SHORTEST:
                raise ValueError(f"{name} is a direction, and cannot be zero")
        for name, sine in self._sines().items():
            if sine < _SHORTEST:
                raise ValueError(f"the {name} has no length: both its hinges are on one line")
        return self

    def loop(self) -> Loop:
        """The cosine between the coupler's two hinges, less that of its own arc."""
        motor, crank, rocker = self._hinges()
        arm = np.array([circle(row, Z) for row in circle(rocker, X)])  # [pitch, swing, xyz]
        form = np.einsum("jx,kix->ijk", circle(crank, motor), arm)
        form[0, 0, 0] -= crank @ rocker
        sine = self._sines()
        return Loop.assembled(form, [sine[name] * sine["coupler"] for name in ("crank", "rocker")])

    def _hinges(self) -> Array:
        hinges = np.array([self.motor, self.crank, self.rocker])
        return hinges / np.linalg.norm(hinges, axis=1, keepdims=True)

    def _sines(self) -> dict[str, float]:
        motor, crank, rocker = self._hinges()
        ends = {"crank": (motor, crank), "coupler": (crank, rocker), "rocker": (rocker, X)}
        return {name: float(np.linalg.norm(np.cross(*pair))) for name, pair in ends.items()}

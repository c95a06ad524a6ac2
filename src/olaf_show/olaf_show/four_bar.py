"""The planar four-bar: a motor's crank rocks a joint through a coupler."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from olaf_core.documents import Section
from olaf_show.loop import Loop, Z, circle

Coordinate = Annotated[float, Field(ge=-1e4, le=1e4)]
Point = tuple[Coordinate, Coordinate]

_SHORTEST = 1e-6  # of a link, in the unit of the points


class FourBar(Section):
    """Points in the linkage's plane, in any one unit, as assembled with both angles at zero.

    The joint turns about the origin. Both angles are positive from x towards y.
    """

    pivot: Point  # that the crank turns about
    crank: Point  # the pin between crank and coupler
    rocker: Point  # the pin between the coupler and the joint's link

    @model_validator(mode="after")
    def _links_have_length(self) -> Self:
        for name, length in self._lengths().items():
            if length < _SHORTEST:
                raise ValueError(f"the {name} has no length: both its ends are at one point")
        return self

    def loop(self) -> Loop:
        """Half of coupler² - |crank pin - rocker pin|², which is zero when it is closed."""
        pivot, pin, tip = (np.array([*p, 0.0]) for p in (self.pivot, self.crank, self.rocker))
        length = self._lengths()
        crank, rocker = circle(pin - pivot, Z), circle(tip, Z)
        form = np.zeros((3, 3, 3))  # nothing carries the joint, so the lead has no part
        form[0, :, 0] = -crank @ pivot
        crank[0] = pivot
        form[0] += crank @ rocker.T
        squares = pivot @ pivot + length["crank"] ** 2 + length["rocker"] ** 2
        form[0, 0, 0] += (length["coupler"] ** 2 - squares) / 2
        return Loop.assembled(form, [length[n] * length["coupler"] for n in ("crank", "rocker")])

    def _lengths(self) -> dict[str, float]:
        return {
            "crank": math.dist(self.pivot, self.crank),
            "coupler": math.dist(self.crank, self.rocker),
            "rocker": math.hypot(*self.rocker),
        }

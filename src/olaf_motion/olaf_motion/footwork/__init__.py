"""Footwork: what a whole-body clip asks of the feet and the pelvis.

`soles` places the feet, `planner` balances the body over them, `check` says whether the robot can
do it, and `frames` turns the result into what the tracking policy follows. All positions are in
the clip's frame: on the floor between the feet where the clip begins, with x forward and y left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from olaf_core import TICK, Array

Foot = Literal["left", "right"]
FEET: tuple[Foot, Foot] = ("left", "right")
PELVIS = ("pelvis_roll", "pelvis_pitch", "pelvis_yaw", "pelvis_height")
LEG_CHANNELS = PELVIS + tuple(
    f"{foot}_foot_{way}" for foot in FEET for way in ("forward", "left", "up", "pitch")
)


class Step(NamedTuple):
    """One foot is in the air from `at` to `until`, and lands as if he stood at `to` and `turn`.

    None keeps that foot's last value. Two steps at the same times are a hop.
    """

    foot: Foot
    at: float  # s
    until: float  # s
    to: tuple[float, float] | None = None  # m, forward and left
    turn: float | None = None  # rad, to the left
    lift: float | None = None  # m; by default a little over a tenth of his standing height


@dataclass(frozen=True)
class Footwork:
    steps: Sequence[Step]
    curves: Array  # [ticks, LEG_CHANNELS], in rad and m

    @property
    def times(self) -> Array:
        """s, of every tick."""
        return np.arange(len(self.curves)) * TICK

    def slowed(self, factor: float) -> "Footwork":
        """The same motion, taking `factor` times as long."""
        times = np.arange(round((len(self.curves) - 1) * factor) + 1) * TICK / factor
        rate = np.gradient(self.curves, TICK, axis=0)
        # Cubic, since straight lines between the ticks would have corners to accelerate at.
        at = np.minimum((times / TICK).astype(int), len(self.curves) - 2)
        u = (times / TICK - at)[:, None]
        curves = self.curves[at] + u * u * (3 - 2 * u) * (self.curves[at + 1] - self.curves[at])
        curves += TICK * u * (1 - u) * ((1 - u) * rate[at] - u * rate[at + 1])
        steps = [s._replace(at=s.at * factor, until=s.until * factor) for s in self.steps]
        return Footwork(steps, curves)


def is_angle(channel: str) -> bool:
    """Whether one of `LEG_CHANNELS` is in rad. The others are in m."""
    return channel.endswith(("roll", "pitch", "yaw"))


def landings(steps: Sequence[Step]) -> list[Step]:
    """The steps in order of time, each with its `to` and `turn` filled in."""
    last = dict.fromkeys(FEET, Step("left", 0, 0, (0.0, 0.0), 0.0))
    filled = []
    for step in sorted(steps, key=lambda step: step.at):
        before = last[step.foot]
        turn = before.turn if step.turn is None else step.turn
        last[step.foot] = step._replace(to=step.to or before.to, turn=turn)
        filled.append(last[step.foot])
    return filled

"""A plain walk, scaled by dynamic similarity: lengths with the leg, times with its square root."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_motion.footsteps import MIN_GAP

_CYCLE = 3.45  # in units of √(height / g)
_SHORTEST = 0.3  # s, of a cycle that 50 Hz can still shape
_FORWARD, _BACKWARD = 0.235, 0.14  # speeds in units of √(height × g)
_IN_PLACE = np.array([1, 0.04, 0.03, 0])  # pace, toe-off, heel strike and dip of the pelvis
_TURN = 0.16  # rad/s in units of √(g / height)


@dataclass(frozen=True)
class Proportions:
    height: float  # m, of the hips when standing
    width: float  # m, between the soles' centres
    sole: Array  # m, half length and half width
    slowness: float = 1.0  # factor on the cycle, for slow actuators
    lift: float = 1.0  # factor on the swing height and the heel-toe roll
    waddle: float = 0.0  # rad that the pelvis leans over the standing foot
    rise: float = 0.0  # m of the pelvis above `height`
    toe: float = 0.0  # rad more of heel lift, which spares an ankle that bends little
    lean: float = 0.0  # rad, forwards
    double_support: float = 0.1  # share of the cycle, twice in each
    bob: float = 0.007  # share of the height by which the pelvis rises over the standing foot
    pressure_offset: float = 0.0  # m outwards of a sole's middle, where it bears the weight

    @classmethod
    def plain(cls, height: float, width: float, sole: Array) -> "Proportions":
        """The wider the stance, the more he waddles."""
        return cls(height, width, sole, waddle=round(min(0.08 * width / height, 0.08), 3))

    @property
    def cycle(self) -> float:
        return max(_CYCLE * float(np.sqrt(self.height / GRAVITY)) * self.slowness, _SHORTEST)

    def easier_than(self, plain: "Proportions") -> str:
        """What it gives up, in words; empty if nothing."""
        shares = {
            "pace": plain.cycle / self.cycle,
            "swing height": self.lift / plain.lift,
            "stance width": self.width / plain.width,
        }
        return ", ".join(f"{share:.0%} of its {key}" for key, share in shares.items() if share < 1)


def velocity_ranges(body: Proportions) -> Array:
    """What such a robot might do, before its joints have their say."""
    speed = np.sqrt(body.height * GRAVITY)
    # A sidestep closes the gap between the feet, so wide hips allow a faster one.
    gap = body.width - 2 * body.sole[1] - MIN_GAP
    left = np.clip(1.5 * gap / body.cycle, 0.07 * speed, 0.16 * speed)
    turn = _TURN * speed / body.height
    return np.array([[-_BACKWARD * speed, _FORWARD * speed], [-left, left], [-turn, turn]])


def first_gait(body: Proportions, ranges: Array) -> dict[str, Any]:
    """A gait file's contents, with a sample at each end of each range.

    A range that was narrowed gets a sample that is that much nearer to stepping in place.
    """
    full = velocity_ranges(body)

    def lengths(*shares: float) -> list[float]:
        return [round(float(share * body.height), 4) for share in shares]

    def sample(
        velocity: tuple[float, ...], pace: float, toe: float, heel: float, dip: float
    ) -> dict[str, Any]:
        effort = min((np.array(velocity)[:, None] / full).max(), 1)
        pace, toe, heel, dip = _IN_PLACE + effort * (np.array([pace, toe, heel, dip]) - _IN_PLACE)
        shares = (body.double_support, 0.5, 0.5 + body.double_support, 1)
        times = [round(float(share * pace * body.cycle), 3) for share in shares]
        # A long foot rolls less, or its heel would lift the knee too far.
        roll = body.lift * min(1, 0.23 * body.height / body.sole[0])
        level = body.rise / body.height - dip
        return {
            "velocity": [float(value) for value in velocity],
            "events": dict(
                zip(("left_off", "left_on", "right_off", "right_on"), times, strict=True)
            ),
            "stance_width": body.width,
            **({"pressure_offset": body.pressure_offset} if body.pressure_offset else {}),
            "toe_off": round(float(toe * roll + body.toe), 3),
            "heel_strike": round(float(heel * roll), 3),
            "swing_height": lengths(*(body.lift * share for share in (0.06, 0.105, 0.055))),
            "pelvis_height": lengths(level - body.bob, level + body.bob) * 2,
            "pelvis_roll": [0.0, body.waddle, 0.0, 0.0 - body.waddle],
            "pelvis_pitch": [body.lean],
        }

    (back, forward), (right, left), (clockwise, turn) = ranges
    samples = {
        "in_place": sample((0, 0, 0), *_IN_PLACE),
        "forward": sample((forward, 0, 0), 0.95, 0.2, 0.16, 0.015),
        "back": sample((back, 0, 0), 1, -0.05, -0.08, 0.005),
        "strafe_left": sample((0, left, 0), 0.97, 0.04, 0.03, 0.01),
        "strafe_right": sample((0, right, 0), 0.97, 0.04, 0.03, 0.01),
        "turn_left": sample((0, 0, turn), *_IN_PLACE),
        "turn_right": sample((0, 0, clockwise), *_IN_PLACE),
    }
    return {"format": 1, "samples": samples}

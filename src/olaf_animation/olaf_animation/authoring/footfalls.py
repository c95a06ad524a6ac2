"""When an actor's feet are in the air, and where they land.

Lengths are in heights of the actor's hips, and places are measured from where the actor began.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_closing, find_objects, gaussian_filter1d, label

from olaf_animation.authoring.actor import Actor
from olaf_core import Array
from olaf_core.rotations import turn

_SMOOTHING = 0.025  # s, against the jitter of markers
_MOVING = 0.35  # hip heights a second, which a planted foot's heel or toe stays below
_RAISED = 0.15  # between the feet; the upper is then in the air and the lower not, at any speed
_BRIEF = 0.06  # s; a foot that stops for less has not landed
_FAR, _HIGH = 0.08, 0.04  # a foot that moves neither as far nor as high has only shuffled


class Footfall(NamedTuple):
    foot: int  # 0 is the left
    at: float  # s
    until: float  # s
    place: Array  # forward and left: where the actor would stand, with that foot under its hip
    heading: float  # rad
    peak: float  # share of the swing at which the foot is highest
    swing: Array  # at the peak: forward and left of its straight path, and above the other foot


def find_footfalls(actor: Actor) -> list[Footfall]:
    """In the order of their landings. A foot that pivots on its heel or toe stays on the floor."""
    size, period, heading = actor.hip_height, actor.period, actor.steady_heading
    if not size or len(heading) < 2:
        return []
    thighs, feet = zip(*actor.anatomy.legs, strict=True)
    # [feet, ankle and toe, frames, 3]
    points = np.array([[actor.position(b) for b in (f, (*f.children, f)[0])] for f in feet]) / size
    points = gaussian_filter1d(points, _SMOOTHING / period, axis=2, mode="nearest")
    lowest = points[..., 2].min(1)
    velocity = np.gradient(points, period, axis=2)
    # A walk that was exported "in place" is on a treadmill, whose speed the lower foot shows.
    belt = np.median(velocity[lowest.argmin(0), 1, np.arange(len(heading))], axis=0) * [1, 1, 0]
    hips = actor.position(actor.anatomy.hips) / size
    belt *= np.linalg.norm(hips[-1] - hips[0]) < np.linalg.norm(belt) * period * len(hips) / 4
    ankles = points[:, 0] - np.outer(np.arange(len(heading)) * period, belt)
    speeds = np.linalg.norm(velocity - belt, axis=-1).min(1)
    above = lowest - lowest[::-1]
    airborne = np.where(np.abs(above) > _RAISED, above > 0, speeds > _MOVING)

    apart = np.linalg.norm(actor.position(thighs[0])[0] - actor.position(thighs[1])[0]) / size
    leftward = np.column_stack([-np.sin(heading), np.cos(heading)])
    places = ankles[..., :2] - np.multiply.outer([apart / 2, -apart / 2], leftward)
    planted = places[~airborne[:, 0], 0]
    origin = (planted if len(planted) else places[:, 0]).mean(0)

    found, brief = [], np.ones(1 + round(_BRIEF / period))
    for foot, ankle in enumerate(ankles):
        swings, _ = label(airborne[foot] | binary_closing(airborne[foot], brief))
        for (swing,) in find_objects(swings):
            first, last = max(swing.start - 1, 0), min(swing.stop, len(heading) - 1)
            path = ankle[first : last + 1]
            away = path - np.linspace(path[0], path[-1], len(path))
            rise, peak = away[:, 2].max(), int(above[foot, first : last + 1].argmax())
            away[:, 2] = above[foot, first : last + 1]
            if np.linalg.norm(path[-1] - path[0]) > _FAR or rise > _HIGH:
                found.append(
                    Footfall(
                        foot,
                        at=first * period,
                        until=last * period,
                        place=turn(places[foot, last] - origin, -heading[0]),
                        heading=float(heading[last] - heading[0]),
                        peak=peak / (len(path) - 1),
                        swing=turn(away[peak], -heading[first + peak]),
                    )
                )
    return sorted(found, key=lambda footfall: footfall.until)

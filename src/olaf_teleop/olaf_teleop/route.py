"""A mark or a path on the floor, and the velocity that walks him along it.

A pose here is x and y in m, and the heading in rad. A velocity is forward and left in m/s, and turn
in rad/s. `ranges` hold the character's lowest and highest velocity on each of those axes.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from olaf_core import TICK, Array
from olaf_core.errors import OlafError
from olaf_core.rotations import turn, wrap

MOST_POINTS = 500  # reading a longer message would hold up the ticks
LONGEST = 100.0  # m
CRUISE = 0.75  # share of his top speed
SETTLE = 1.0  # s from the last command until he stands

# Lengths are at Olaf's size, and grow with the character's.
_LOOK_AHEAD = 0.2  # m, from him to the point of the path that he makes for
_NEAR = 0.3  # m from the end, within which he turns to the last heading and steps any way
_CLOSE = 0.02  # m from the end, which is there
_CLOSE_ANGLE = math.radians(2.5)
_SHUFFLE = 2.5  # s for which he tries to do better than three times those two
_SPACING = 0.02  # m, between the points that a path is cut into
_GAIN = 1.3  # 1/s, speed for each m that is left
_TURN_GAIN = 1.8  # 1/s
_SWAY = 0.35  # s, over which the measured pose is averaged
_LAG = 0.25  # s, by which he follows a change of velocity


@dataclass(frozen=True, eq=False)
class Route:
    """Points to walk through in turn, of which a mark has one. Raises `OlafError` if unusable."""

    points: Array  # [n, 2], m
    heading: float | None = None  # rad, to end with; None is the way that he arrives

    def __post_init__(self) -> None:
        points = np.array(self.points, dtype=float).reshape(-1, 2)
        object.__setattr__(self, "points", points)
        if not 0 < len(points) <= MOST_POINTS:
            raise OlafError(f"a route has 1 to {MOST_POINTS} points, and this has {len(points)}")
        if not (np.isfinite(points).all() and math.isfinite(self.heading or 0.0)):
            raise OlafError("a coordinate or the heading is not a finite number")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Route):
            return NotImplemented
        return self.heading == other.heading and np.array_equal(self.points, other.points)

    def seen_from(self, pose: ArrayLike) -> "Route":
        """This route is measured from `pose`. The result is in the frame that `pose` is in."""
        x, y, yaw = np.asarray(pose, dtype=float)
        heading = None if self.heading is None else float(wrap(self.heading + yaw))
        return Route(turn(self.points, yaw) + np.array([x, y]), heading)

    def distances(self, start: ArrayLike = (0, 0, 0)) -> Array:
        """m walked from the pose `start`: zero, and then to each point."""
        return np.r_[0, np.hypot(*self._legs(start).T).cumsum()]

    def duration(self, ranges: Array, start: ArrayLike = (0, 0, 0)) -> float:
        """s that he is likely to need from the pose `start`."""
        legs, length = self._legs(start), self.distances(start)[-1]
        facing = np.asarray(start, dtype=float)[2]
        bearings = np.arctan2(*legs[legs.any(1)].T[::-1]) if length > _NEAR else []
        first, last = (bearings[0], bearings[-1]) if len(bearings) else (facing, facing)
        turns = [first - facing, 0 if self.heading is None else self.heading - last]
        speed, _, rate = np.maximum(CRUISE * ranges[:, 1], 1e-3)
        return float(length / speed + np.abs(wrap(np.array(turns))).sum() / rate + SETTLE)

    def _legs(self, start: ArrayLike) -> Array:
        return np.diff(self.points, axis=0, prepend=np.asarray(start, dtype=float)[None, :2])


def inverse_pose(pose: ArrayLike) -> Array:
    """The pose of a frame's origin, as measured from `pose` in that frame."""
    pose = np.asarray(pose, dtype=float)
    return -turn(pose, -pose[2])


class Pursuit:
    """Follows a route from the pose `start`, by pure pursuit. `size` is his height over Olaf's.

    He faces a point that slides along the path ahead of him, and walks to it. Near the end he
    turns to the last heading, and closes the gap sideways or backwards if his ranges allow that.
    Otherwise he walks up to the end first, and turns there.
    """

    def __init__(self, route: Route, start: Array, ranges: Array, size: float = 1.0) -> None:
        distances = route.distances(start)
        if distances[-1] > LONGEST:
            raise OlafError(f"it is {distances[-1]:.3g} m to walk, and the most is {LONGEST:g} m")
        along = np.linspace(0, distances[-1], int(distances[-1] / (_SPACING * size)) + 2)
        corners = np.vstack([start[:2], route.points])
        self._points = np.column_stack([np.interp(along, distances, each) for each in corners.T])
        self._beyond = distances[-1] - along  # m, from each point to the end
        x, y = self._points[-1] - self._points[-round(_LOOK_AHEAD / _SPACING) :][0]
        arrival = math.atan2(y, x) if distances[-1] > _NEAR * size else start[2]
        self._heading = arrival if route.heading is None else route.heading
        self._limits, self._size = CRUISE * ranges, size
        self._sidesteps = bool((ranges[:2] * (-1, 1) > 0).all())
        self._pose, self._moving = start.copy(), np.zeros(3)
        self._target, self._near = 0, False
        self.remaining = float(distances[-1])  # m
        # s spent nearly there. He does not start walking for such a gap.
        self._shuffled = _SHUFFLE

    def velocity(self, measured: Array) -> Array:
        """The command for this tick, given his measured pose. It is zero once he is there."""
        pose, size = self._expected(measured), self._size
        last = len(self._points) - 1
        while self._target < last and (
            math.dist(self._points[self._target], pose[:2]) < _LOOK_AHEAD * size
        ):
            self._target += 1
        gap = turn(self._points[self._target] - pose[:2], -pose[2])
        distance, bearing = math.hypot(*gap), math.atan2(gap[1], gap[0])
        self.remaining = distance + self._beyond[self._target]
        self._near |= self.remaining < (_NEAR if self._sidesteps else 2 * _CLOSE) * size
        angle = float(wrap(self._heading - pose[2])) if self._near else bearing

        travel = gap / max(distance, 1e-9) * _GAIN * self.remaining
        if not self._sidesteps:
            travel *= (not self._near, 0)
        travel = self._within_limits(travel)
        if not self._near:  # he turns on the spot until the way is ahead of him
            travel *= max(math.cos(bearing), 0.0) ** 2
        away = 0.0 if self._near and not self._sidesteps else self.remaining
        miss = max(away / (_CLOSE * size), abs(angle) / _CLOSE_ANGLE)
        self._shuffled = self._shuffled + TICK if miss < 3 else 0.0
        command = np.array([*travel, np.clip(_TURN_GAIN * angle, *self._limits[2])])
        command *= miss >= 1 and self._shuffled < _SHUFFLE
        self._moving += (command - self._moving) * TICK / _LAG
        return command

    def _expected(self, measured: Array) -> Array:
        """His pose without the sway of each step: the commands predict it, the measure pulls it."""
        self._pose += turn(self._moving, self._pose[2]) * TICK
        error = measured - self._pose
        error[2] = wrap(error[2])
        self._pose += error * TICK / _SWAY
        return self._pose

    def _within_limits(self, travel: Array) -> Array:
        """Slowed to lie within the ellipse of his ranges, which keeps its direction."""
        reach = np.where(travel < 0, -self._limits[:2, 0], self._limits[:2, 1])
        return travel / max(math.hypot(*(travel / np.maximum(reach, 1e-9))), 1.0)

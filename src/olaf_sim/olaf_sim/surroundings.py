"""What each robot of a batch stands on, carries and may walk into.

The floor is always the plane z = 0. A slope tilts gravity instead, so every true position and
attitude is in the floor's frame, and only the IMU knows which way is up.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from olaf_core import GRAVITY, Array

WIDTH = 4.0  # m, of a sill or a wall: more than a robot drifts sideways on its way there

_SUNK = 0.005  # m by which a corner may press into a box's top, and still count as on it


class FixedBox(NamedTuple):
    """A fixed box of a scene, which is the same for every robot."""

    box: tuple[float, float, float, float, float, float]  # as a row of `Surroundings.box`
    friction: float
    softness: float  # s


@dataclass
class Surroundings:
    """A row for each robot. Indexing copies rows, and assigning to an index broadcasts."""

    gravity: Array  # [n, 3] m/s², see `gravity_on`
    friction: Array  # [n]
    softness: Array  # [n] s, the time constant of a contact
    load: Array  # [n] kg, a point mass fixed to the torso
    load_offset: Array  # [n, 3] m, in the torso's frame
    # [n, 6]: the centre's x and y (m), yaw (rad), then depth, width and height (m). See `box_at`.
    # A box with no height is not there.
    box: Array

    @classmethod
    def bare(cls, gravity: Array, friction: Array, softness: Array) -> Self:
        """Floors with no box, and robots with no load."""
        count = len(gravity)
        return cls(gravity, friction, softness, *(np.zeros((count, *n)) for n in ((), (3,), (6,))))

    def __getitem__(self, ids: Array | slice) -> Self:
        return type(self)(**{name: rows[ids].copy() for name, rows in vars(self).items()})

    def __setitem__(self, ids: Array | slice, other: Self) -> None:
        for name, rows in vars(self).items():
            rows[ids] = getattr(other, name)


def gravity_on(slope: ArrayLike, uphill: ArrayLike) -> Array:
    """[..., 3] m/s² on a floor that rises at `slope` rad towards the bearing `uphill`."""
    slope, uphill = np.broadcast_arrays(slope, uphill)
    along = np.sin(slope)
    return -GRAVITY * np.stack([along * np.cos(uphill), along * np.sin(uphill), np.cos(slope)], -1)


def box_at(
    distance: ArrayLike,
    height: ArrayLike,
    depth: ArrayLike,
    bearing: ArrayLike = 0.0,
    start: ArrayLike = (0.0, 0.0),
) -> Array:
    """[..., 6]: a sill or a wall whose near face is `distance` m from `start` along `bearing`."""
    reach, start = np.add(distance, np.divide(depth, 2)), np.asarray(start)
    x, y = start[..., 0] + reach * np.cos(bearing), start[..., 1] + reach * np.sin(bearing)
    return np.stack(np.broadcast_arrays(x, y, bearing, depth, WIDTH, height), -1)


def ground_under(corners: Array, boxes: Array) -> Array:
    """[n, 2, 4] m: the height of the surface that would stop each corner of each sole.

    `corners` is [n, 2, 4, 3], and `boxes` [n, k, 6]. A box counts if any of the sole is over it,
    so a foot that bridges a narrow sill is on it. It does not count for a corner that is lower
    than its top, such as a toe against a wall.
    """
    x, y, yaw, depth, width, top = boxes.T[..., None]  # each [k, n, 1]
    points = np.ascontiguousarray(corners.transpose(3, 2, 0, 1))[:, :, None]  # [3, 4, 1, n, 2]
    east, north, cos, sin = points[0] - x, points[1] - y, np.cos(yaw), np.sin(yaw)
    over = np.True_
    for along, size in ((cos * east + sin * north, depth), (cos * north - sin * east, width)):
        over = over & (along.min(0) < size / 2) & (along.max(0) > -size / 2)
    return (top * (over & (points[2] > top - _SUNK))).max(1).transpose(1, 2, 0)

"""What keeps him away from people and inside his area, whatever the model asks for.

Each person, and the edge of the area, is a barrier: with `room` metres left in the direction n,
his velocity v must satisfy v·n ≤ room / `_APPROACH_TIME`. He therefore slows as he comes near, and
edges back if he is too near.
"""

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError

KEEP_AWAY = 0.6  # m along the floor, from his torso to anybody's head
AREA = 2.0  # m, the default radius of the area that he keeps to
AREAS = (0.5, 100.0)  # m, the radii that may be set
SLOW_WITHIN = 1.5  # m from a person, where his top speed begins to fall
NEAR_SPEED = 0.15  # m/s, his top speed at `KEEP_AWAY`
RAMP = 0.5  # s, the least in which a velocity goes from zero to its greatest, or back

_APPROACH_TIME = 1.0  # s; about twice what his walk takes to follow a command
_MARGIN = 0.15  # m that the barriers stand short of the limits, for his sway and last steps
_WORTH_A_STEP = (0.08, 0.2)  # shares of his reach, under which he stops and over which he sets off


def check_area(radius: float) -> None:
    if not AREAS[0] <= radius <= AREAS[1]:
        raise OlafError(f"area must be a radius from {AREAS[0]} to {AREAS[1]:g} m, found {radius}")


class Guard:
    """`ranges` are the character's lowest and highest velocities, and `area` a radius in m."""

    def __init__(self, ranges: Array, area: float = AREA) -> None:
        check_area(area)
        self._ranges, self._area = ranges, area
        self._reach = np.maximum(np.abs(ranges).max(axis=1), 1e-9)
        self._velocity = np.zeros(3)
        self._held = False  # he is asked to walk, and made to stand

    def step(
        self, elapsed: float, wanted: Array | None, people: Array, centre: Array
    ) -> tuple[Array, bool]:
        """The velocity to command, and whether to walk, `elapsed` seconds after the last call.

        `wanted` is forward and left in m/s and turn in rad/s, or None to stand. `people` [n, 2]
        and the area's `centre` [2] are in m ahead of him and to his left.
        """
        target = None if wanted is None else self.permitted(wanted, people, centre)
        least = _WORTH_A_STEP[self._held] * self._reach
        if target is not None and (target != wanted).any() and (np.abs(target) < least).all():
            target = None  # a barrier has left next to nothing, so he would tread on the spot
        self._held = wanted is not None and target is None
        goal = np.zeros(3) if target is None else target
        change = goal - self._velocity
        needed = RAMP * np.abs(change / self._reach).max()  # s
        self._velocity = goal if needed <= elapsed else self._velocity + change * elapsed / needed
        return self._velocity, target is not None or bool(self._velocity.any())

    def permitted(self, wanted: Array, people: Array, centre: Array) -> Array | None:
        """A velocity near `wanted` that breaks no barrier, or None if he must stand."""
        if not all(np.isfinite(each).all() for each in (wanted, people, centre)):
            return None
        offsets = np.vstack([-centre, people])
        distances = np.hypot(*offsets.T)
        normals = offsets / np.maximum(distances, 1e-9)[:, None]
        room = np.append(self._area - distances[0], distances[1:] - KEEP_AWAY)
        limits = (room - _MARGIN) / _APPROACH_TIME

        lowest, highest = self._ranges.T
        velocity = np.clip(wanted, lowest, highest)
        linear = velocity[:2]  # a view
        for i in np.argsort(-limits):  # he slides along each barrier, the most pressing one last
            linear -= max(linear @ normals[i] - limits[i], 0) * normals[i]

        # Sliding along one barrier may have broken another. Slowing down breaks none.
        nearest, speed = distances[1:].min(initial=np.inf), np.hypot(*linear)
        top = np.hypot(*self._reach[:2])
        allowed = np.interp(nearest, (KEEP_AWAY, SLOW_WITHIN), (min(NEAR_SPEED, top), top))
        used = np.concatenate([normals @ linear, linear, -linear, [speed]])
        most = np.concatenate([np.maximum(limits, 0), highest[:2], -lowest[:2], [allowed]])
        over = used > most + 1e-9
        linear *= (most[over] / used[over]).min(initial=1.0)

        too_near = room[1:] < 0
        return None if (normals[1:][too_near] @ linear >= 0).any() else velocity

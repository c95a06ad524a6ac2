"""Who is around him, as far as a tracker's messages can be trusted."""

import math
from typing import NamedTuple

import numpy as np

from olaf_autonomy.frames import NOBODY, Person
from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.rotations import wrap

FRAMES = ("odom", "base_link")
MAX_PEOPLE = 100  # in one message
MAX_DISTANCE = 1e6  # m
SILENCE = 0.75  # s with no usable message, after which the tracker is stale
MEMORY = 10.0  # s for which he keeps clear of the place where somebody vanished
ATTENTION = 3.0  # s for which he goes on attending to them, while he sees nobody else

_FLICKER = 0.5  # s, the same while he does: a detector misses a face for a frame or two
_LEAVING = 5.0  # m, beyond which somebody who vanishes has simply left
_SAME_PERSON = 0.5  # m that somebody may move between two messages
_STEALS_ATTENTION = 0.5  # m by which another must be nearer than the one whom he attends to


class Whereabouts(NamedTuple):
    """Of the torso, in `odom`."""

    position: Array  # m
    rotation: Array  # matrix

    @property
    def heading(self) -> float:
        return math.atan2(self.rotation[1, 0], self.rotation[0, 0])

    def relative(self, places: Array) -> Array:
        """Places on the floor [n, 2], as m ahead of him and to his left."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return (places - self.position[:2]) @ np.array([[cos, -sin], [sin, cos]])


class People:
    """Heads in `odom`, so that they stay put between two messages as he moves. Times are in s."""

    def __init__(self) -> None:
        self._heard = -math.inf
        self._attended: tuple[Array, Array] | None = None  # a head, and where it faces
        self._attended_at = -math.inf  # when that head was last seen
        self._places, self._seen = np.zeros((0, 2)), np.zeros(0)

    def hear(self, time: float, heads: Array, facing: Array, frame: str, me: Whereabouts) -> None:
        """Take positions [n, 3] and the directions that they face in, which may be NaN.

        A message with one unusable head raises an `OlafError` and counts as silence, since
        somebody is then at an unknown place.
        """
        if frame not in FRAMES:
            raise OlafError(unknown_name("frame", frame[:80], FRAMES))
        if not (np.abs(heads) <= MAX_DISTANCE).all():
            raise OlafError(f"a position is not a number within {MAX_DISTANCE:g} m")
        if frame == "base_link":
            heads, facing = me.position + heads @ me.rotation.T, facing @ me.rotation.T
        self._heard = time
        gaps = np.linalg.norm(self._places[:, None] - heads[:, :2], axis=-1)
        vanished = (gaps > _SAME_PERSON).all(1) & (time - self._seen < MEMORY)
        self._places = np.vstack([heads[:, :2], self._places[vanished][:MAX_PEOPLE]])
        self._seen = np.append(np.full(len(heads), time), self._seen[vanished][:MAX_PEOPLE])
        self._attend(time, heads, facing, me)

    def fresh(self, time: float) -> bool:
        return time - self._heard < SILENCE

    def around(self, me: Whereabouts) -> Array:
        """Everybody who is seen or has lately vanished [n, 2], as m ahead and to his left."""
        return me.relative(self._places)

    def attended(self, me: Whereabouts) -> Person:
        """The nearest, unless he is already busy with somebody nearly as near."""
        if self._attended is None:
            return NOBODY
        head, facing = self._attended
        ahead, left = me.relative(head[:2])
        bearing = math.atan2(left, ahead)
        aside = math.atan2(facing[1], facing[0]) - me.heading - bearing - math.pi
        return Person(bearing, math.hypot(ahead, left), head[2], float(wrap(np.array(aside))))

    def _attend(self, time: float, heads: Array, facing: Array, me: Whereabouts) -> None:
        distances = np.linalg.norm(heads[:, :2] - me.position[:2], axis=1)
        if self._attended is not None:
            place = self._attended[0][:2]
            moved = np.linalg.norm(heads[:, :2] - place, axis=1)
            lately = time - self._attended_at < (_FLICKER if len(heads) else ATTENTION)
            if (moved < _SAME_PERSON).any():
                distances[moved.argmin()] -= _STEALS_ATTENTION
            elif lately and math.dist(place, me.position[:2]) < _LEAVING:
                return  # he turns to where they were, which brings them back into a camera's view
        self._attended, self._attended_at = None, time
        if len(heads):
            self._attended = heads[distances.argmin()], facing[distances.argmin()]

"""Looking at a point: the eyes get there first, the head follows, and the torso adds the rest."""

import math

import numpy as np

from olaf_animation.head import Head, bearing
from olaf_animation.inputs import Body
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_core.rotations import cross

FRAMES = ("odom", "base_link")
MAX_DISTANCE = 1e6  # m

_HEAD_TIME = 0.08  # s, by which the head trails the eyes, before the policy's own smoothing
_TORSO_TIME = 0.5  # s, in which the torso takes up what the neck cannot reach
_RELEASE_TIME = 0.1  # s, for the eyes to come back
_FORESIGHT = 0.05  # s of the torso's turning that the eyes allow for
_BEHIND = 2.6  # rad; further round, he keeps to the shoulder that he is looking over


class Gaze:
    def __init__(self, character: Character, head: Head) -> None:
        self._head = head
        self._torso_range = character.commands.torso[:3].T
        self._target: Array | None = None
        self._in_odom = True
        self._needed = np.zeros(3)  # rad, the turn that a neck with no limits would make
        self.eyes: Array = np.zeros(len(head.eyes))  # rad, of the eye joints from their homes
        self.turn: Array = np.zeros(3)  # rad: roll, pitch and yaw of the head on the torso
        self.torso: Array = np.zeros(3)  # rad, the same of the torso

    @property
    def held(self) -> bool:
        return self._target is not None

    def look_at(self, point: Array, frame: str) -> None:
        if frame not in FRAMES:
            raise OlafError(unknown_name("frame", frame[:80], FRAMES))
        if point.shape != (3,) or not (np.abs(point) <= MAX_DISTANCE).all():
            raise OlafError(f"a point is x, y and z within {MAX_DISTANCE:g} m, found {point}")
        self._target, self._in_odom = point, frame == "odom"

    def release(self) -> None:
        self._target = None

    def step(self, elapsed: float, body: Body | None) -> None:
        """Without the body's state, he keeps looking as he was."""
        head, wanted = self._head, np.zeros(3)
        if self._target is None:
            self.eyes = self.eyes * math.exp(-elapsed / _RELEASE_TIME)
        elif body is None:
            return
        else:
            if not self._in_odom:
                self._target, self._in_odom = body.position + body.rotation @ self._target, True
            point = (self._target - body.position) @ body.rotation
            face, facing = head.pose(body.neck)
            if abs(bearing(point)[2]) > _BEHIND and abs(self._needed[2]) > _BEHIND / 2:
                point[1] = math.copysign(point[1], self._needed[2])
            wanted = bearing(point - face) - head.ahead
            soon = point - _FORESIGHT * cross(body.angular_velocity, point)
            self.eyes = head.aim_eyes((soon - face) @ facing)
        share = -math.expm1(-elapsed / _HEAD_TIME)
        self._needed += share * (wanted - self._needed)
        self.turn = self.turn + share * (np.clip(wanted, head.lower, head.upper) - self.turn)
        # The turn is measured from the torso as it is now, so its share so far counts towards it.
        whole = self._needed + self.torso
        limited = np.clip(whole, head.lower, head.upper)
        beyond = whole - (head.neck.reached(limited) if self.held else limited)
        torso = self.torso + (beyond - self.torso) * -math.expm1(-elapsed / _TORSO_TIME)
        self.torso = np.clip(torso, *self._torso_range)

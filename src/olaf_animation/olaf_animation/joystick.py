"""The last layer: the operator's sticks, as offsets on whatever is playing."""

import math

import numpy as np

from olaf_animation.head import Head
from olaf_animation.inputs import Puppet
from olaf_animation.neck import Neck
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.rotations import from_euler, to_euler

_HEAD_LAG = 0.25  # s, about what the head takes to follow its command
_EYE_SHARE = 0.2  # of a turn, that the eyes keep ahead of the head once it has arrived


def _scale(shares: Array, lower: Array, upper: Array) -> Array:
    shares = np.clip(shares, -1, 1)
    return shares * np.where(shares < 0, -lower, upper)


class Joystick:
    def __init__(self, character: Character, head: Head) -> None:
        self._head = head
        self._lower, self._upper = character.commands.torso.T
        # The torso adds to the neck's reach in pitch and yaw.
        helps = np.array([0, 1, 1])
        self._reach = head.lower + helps * self._lower[:3], head.upper + helps * self._upper[:3]
        self._followed = np.zeros(3)
        self.eyes: Array = np.zeros(3)  # rad: roll, pitch and yaw of the eyes in the head
        self.turn: Array = np.zeros(3)  # rad, the same of the head on the torso
        self.torso: Array = np.zeros(4)  # the same of the torso, and its height in m

    def step(self, elapsed: float, puppet: Puppet, gaze_held: bool, lead: float = 0.0) -> None:
        """With `gaze_held`, a target already keeps the head still as the torso moves.

        `lead` is an angle to the left, in rad, by which he looks into a turn.
        """
        head, (left, up) = self._head, puppet.gaze
        look = _scale(np.array([puppet.head_roll, -up, left]), *self._reach)
        look[2] = np.clip(look[2] + lead, self._reach[0][2], self._reach[1][2])
        self._followed += (look - self._followed) * -math.expm1(-elapsed / _HEAD_LAG)
        self.eyes = look - (1 - _EYE_SHARE) * self._followed
        self.turn, self.torso = look, np.zeros(4)
        if puppet.walking:  # the walking policy takes no posture
            return
        self.torso = _scale(puppet.posture, self._lower, self._upper)
        posture = np.zeros(3) if gaze_held else self.torso[:3].copy()
        spill = look - posture - np.clip(look - posture, head.lower, head.upper)
        spill[0] = 0
        attitude = np.clip(self.torso[:3] + spill, self._lower[:3], self._upper[:3])
        # The head turns against the torso, so that the gaze holds.
        against = attitude - self.torso[:3] + posture
        self.torso[:3] = attitude
        if against.any():
            torso, face = from_euler(np.array([against, look]))
            self.turn = to_euler(torso.T @ face)


def gaze_sticks(character: Character) -> tuple[bool, bool, bool]:
    """Whether the sticks for left, up and roll do anything on this character."""
    neck = Neck(character, np.eye(3)[0])
    _, pitch, yaw = (neck.upper > neck.lower) | character.commands.torso[:3].any(axis=1)
    return bool(yaw), bool(pitch), bool(neck.upper[0] > neck.lower[0])

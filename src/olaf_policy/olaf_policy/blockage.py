"""Noticing that he is getting nowhere, so that he stops pressing against what is in his way."""

from dataclasses import replace

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import heading, turn
from olaf_core.signals import Command, TorsoState
from olaf_motion.size import speed_scale

REMARK = "blocked: he is getting nowhere; let go, or steer another way"

_MEMORY = 1.0  # s, over which his sway cancels
_PROGRESS = 0.4  # share of the commanded speed, below which he is getting nowhere
_TIMEOUT = 3.0  # s of that, which leaves him a few tries at a sill
_SLOWEST = 0.06  # m/s at Olaf's size; any slower, progress is lost in the estimate's error
_SHOVED = 0.8  # m/s at Olaf's size; losing ground to a shove is not being blocked
_SAME_WAY = 0.5  # cosine of 60°


class Blockage:
    """Compares the mean estimated velocity with the mean commanded one, both in `odom`."""

    def __init__(self, character: Character, count: int) -> None:
        self._scale = speed_scale(character)
        self.blocked = np.zeros(count, dtype=bool)
        self._wanted, self._made, self._way = np.zeros((3, count, 2))
        self._stuck = np.zeros(count)  # s

    def reset(self) -> None:
        self.blocked[:], self._wanted[:], self._made[:], self._stuck[:] = False, 0, 0, 0

    def allowed(self, command: Command, in_force: Array, torso: TorsoState) -> Command:
        """Once a tick: `command`, less any travel towards the obstacle. He may still turn.

        `in_force` is the velocity that the reference is moving at.
        """
        if not (command.walk.any() or self.blocked.any() or self._wanted.any()):
            return command
        yaw = heading(torso.rotation)
        self._watch(turn(in_force[:, :2], yaw), torso.velocity[:, :2], command.walk)
        asked = turn(command.velocity[:, :2], yaw) * command.walk[:, None]
        self.blocked &= (asked * self._way).sum(1) > _SAME_WAY * np.hypot(*asked.T)
        if not self.blocked.any():
            return command
        velocity = np.where(self.blocked[:, None], command.velocity * [0, 0, 1], command.velocity)
        walk = command.walk & ~(self.blocked & (velocity[:, 2] == 0))
        return replace(command, walk=walk, velocity=velocity)

    def _watch(self, wanted: Array, made: Array, walking: Array) -> None:
        counted = walking & ~self.blocked & (np.hypot(*made.T) < _SHOVED * self._scale)
        for mean, value in ((self._wanted, wanted), (self._made, made)):
            mean += (value - mean) * TICK / _MEMORY
            mean *= counted[:, None]
        speed = np.hypot(*self._wanted.T)
        slow = (self._made * self._wanted).sum(1) < _PROGRESS * speed**2
        self._stuck = (self._stuck + TICK) * (slow & (speed > _SLOWEST * self._scale))
        found = self._stuck >= _TIMEOUT
        self._way[found] = self._wanted[found] / speed[found, None]
        self.blocked |= found

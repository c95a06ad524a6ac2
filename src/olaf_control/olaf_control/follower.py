"""From another program's joint positions to targets, with a gentle start and a rest."""

import math
from collections.abc import Sequence

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import unknown_name
from olaf_core.signals import Targets
from olaf_policy.power.rest import Rest

HOLD = 1.0  # s at the measured pose, while the gains rise
APPROACH = 0.5  # rad/s, towards a command that was given while he had no power


class CommandFollower:
    """Positions are of all the character's joints. A command of NaN leaves a joint where it is."""

    armed: bool  # he has caught up with the commands

    def __init__(self, character: Character) -> None:
        self._joints, self._body = character.joints, character.body
        self._rest = Rest(character, 1)
        self._commanded = np.full(len(self._joints), math.nan)
        self.position = self._joints.home.copy()  # as last sent on
        self._let_go()

    @property
    def rested(self) -> bool:
        return self._resting and bool(self._rest.done[0])

    def command(self, names: Sequence[str], positions: Sequence[float]) -> None:
        """Bad ones raise `ValueError`, and change nothing."""
        if not 0 < len(names) == len(positions):
            raise ValueError(f"it has {len(positions)} positions for {len(names)} names")
        commanded, known = np.full(len(self._joints), math.nan), self._joints.names
        for name, position in zip(names, positions, strict=True):
            if name not in known:
                raise ValueError(unknown_name("joint", name, known))
            if math.isinf(position):
                raise ValueError(f"the position of {name} is {position}")
            commanded[known.index(name)] = position
        self._commanded = np.clip(commanded, self._joints.lower, self._joints.upper)

    def step(self, measured: Array, drive: bool, rest: bool) -> Targets:
        """One tick's body targets. The show functions' pose is the end of `position`."""
        if not (drive and self._ticks):
            self._let_go()
            self.position = np.where(np.isfinite(measured), measured, self.position)
        if not drive:
            return self._holding()
        self._ticks += 1
        if rest or self._resting:
            return self._sit()
        if self._ticks * TICK > HOLD:
            gap = np.nan_to_num(self._commanded - self.position)
            reach = math.inf if self.armed else APPROACH * TICK
            self.position = self.position + np.clip(gap, -reach, reach)
            self.armed = bool(np.abs(gap).max() <= reach)
        return self._holding()

    def _let_go(self) -> None:
        self._ticks = 0  # with power
        self.armed = self._resting = False

    def _holding(self) -> Targets:
        kp = self._rest.stiff_kp * min(self._ticks * TICK / HOLD, 1)
        return Targets(self.position[None, : len(self._body)], kp[None], self._body.kd[None])

    def _sit(self) -> Targets:
        hold, robot, rest = self._holding(), np.array([True]), self._rest
        if not self._resting:
            self._resting, self.armed = True, False
            nearest = np.linalg.norm(rest.path - hold.position, axis=1).argmin()
            rest.take_from_hold(robot, hold, np.array([nearest / max(len(rest.path) - 1, 1)]))
        rest.advance(robot)
        return rest.apply(robot, hold)

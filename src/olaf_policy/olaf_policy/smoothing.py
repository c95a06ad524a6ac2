"""Commands, kept within the ranges and rates that the policies were trained on."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character

_APPROACH = 5.5  # 1/s, closing speed per distance left
_RATE_SHARE = 0.4  # of a change in rate made each tick; with the above, it does not overshoot
_SWEEP_TIME = 0.7  # s to cross a whole range at the highest rate
_AT_REST = 0.05  # share of a range that counts as zero


class SmoothCommand:
    """Velocity, torso and neck commands that follow what is asked with a bounded rate."""

    def __init__(self, character: Character, count: int) -> None:
        commands = character.commands
        self._lower, self._upper = np.vstack([commands.velocity, commands.torso, commands.neck]).T
        self._span = self._upper - self._lower
        self._value, self._rate = np.zeros((2, count, len(self._span)))

    @property
    def velocity(self) -> Array:
        return self._value[:, :3]

    @property
    def torso(self) -> Array:
        return self._value[:, 3:7]

    @property
    def neck(self) -> Array:
        return self._value[:, 7:]

    def reset(self, ids: Array, velocity: Array, torso: Array, neck: Array) -> None:
        self._value[ids] = np.clip(np.hstack([velocity, torso, neck]), self._lower, self._upper)
        self._rate[ids] = 0

    def follow(self, velocity: Array, torso: Array, neck: Array) -> None:
        """Move one tick towards a command. A value that is not finite counts as zero."""
        asked = np.concatenate([velocity, torso, neck], 1)
        asked = np.clip(np.where(np.isfinite(asked), asked, 0), self._lower, self._upper)
        fastest = self._span / _SWEEP_TIME
        wanted = np.clip(_APPROACH * (asked - self._value), -fastest, fastest)
        self._rate += _RATE_SHARE * (wanted - self._rate)
        np.clip(self._value + self._rate * TICK, self._lower, self._upper, out=self._value)

    def gently(self, velocity: Array, acceleration: Array) -> Array:
        """A velocity to `follow` in place of this one, which is then approached no quicker."""
        change = np.nan_to_num(velocity, posinf=0, neginf=0) - self.velocity
        return self.velocity + np.clip(change, -acceleration / _APPROACH, acceleration / _APPROACH)

    def ahead(self, seconds: float) -> tuple[Array, Array]:
        """Torso and neck a moment from now."""
        value = np.clip(self._value + self._rate * seconds, self._lower, self._upper)
        return value[:, 3:7], value[:, 7:]

    @property
    def stopped(self) -> Array:
        """Whether the velocity has come to zero."""
        return (np.abs(self.velocity) <= _AT_REST * self._span[:3]).all(1)

    @property
    def upright(self) -> Array:
        """Whether the torso's pose has come to zero."""
        return (np.abs(self.torso) <= _AT_REST * self._span[3:7]).all(1)

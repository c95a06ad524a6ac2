"""Resting: a biped that goes limp falls, so he sits down before the power fades."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Targets
from olaf_motion.phase import smoothstep
from olaf_motion.sitting import sitting_path

# Seconds since he stood still. The policy balances him until the first.
_TAKE_OVER, _STIFF, _SEATED, _LIMP, _DONE = 0.8, 1.3, 3.5, 5.0, 6.0
_STIFFNESS = 2.0  # on the legs' gains: enough to stay up on PD alone
_DAMPING = 2.5  # on the neck's kd while the gains fade, so that the head sinks gently


class Rest:
    """Takes robots that are to rest over from the standing policy."""

    def __init__(self, character: Character, count: int) -> None:
        self._body, self._path = character.body, sitting_path(character)
        self._stiffness = np.where(np.arange(len(self._body)) < len(character.legs), _STIFFNESS, 1)
        self._time = np.zeros((count, 1))
        self._offset = np.zeros((count, len(self._body)))

    def reset(self) -> None:
        self._time[:] = 0

    @property
    def begun(self) -> Array:
        """Whether the policy has let go. From there on, the rest runs to its end."""
        return self._time[:, 0] > _TAKE_OVER

    @property
    def done(self) -> Array:
        return self._time[:, 0] >= _DONE

    def apply(self, ready: Array, balancing: Targets) -> Targets:
        """`ready` robots stand, and are to rest. The others keep the policy's targets."""
        self._time = np.where((ready | self.begun)[:, None], self._time + TICK, 0)
        time, begun, body = self._time, self.begun[:, None], self._body
        self._offset = np.where(begun, self._offset, balancing.position - self._path[0])
        if not begun.any():
            return balancing
        place = smoothstep(time[:, 0], _STIFF, _SEATED) * (len(self._path) - 1)
        path = np.column_stack([np.interp(place, range(len(self._path)), j) for j in self._path.T])
        taken, faded = smoothstep(time, _TAKE_OVER, _STIFF), smoothstep(time, _SEATED, _LIMP)
        stiffness = 1 + taken * (self._stiffness - 1)
        # The last balancing offset shrinks as the gain grows, so the torque does not jump.
        position = path + self._offset / stiffness * (1 - smoothstep(time, _STIFF, _SEATED))
        kp = body.kp * stiffness * (1 - faded) ** 3
        kd = body.kd * np.where(self._stiffness > 1, 1, 1 + faded * (_DAMPING - 1))
        return Targets(
            position=np.where(begun, position, balancing.position),
            kp=np.where(begun, kp, balancing.kp),
            kd=np.where(begun, kd, balancing.kd),
        )

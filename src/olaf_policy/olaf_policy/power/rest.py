"""Resting: a biped that goes limp falls, so he sits down before the power fades."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Targets
from olaf_motion.phase import smoothstep
from olaf_motion.sitting import sitting_path
from olaf_policy.power.stiffness import hold_stiffness

# Seconds since he stood still. The policy balances him until the first.
_TAKE_OVER, _STIFF, _SEATED, _LIMP, _DONE = 0.8, 1.3, 3.5, 5.0, 6.0
_DAMPING = 2.5  # on the neck's kd while the gains fade, so that the head sinks gently


class Rest:
    """The motion of a rest. `time` is each robot's s since it stood still."""

    def __init__(self, character: Character, count: int) -> None:
        self._body, self.path = character.body, sitting_path(character)
        self._stiffness = hold_stiffness(character, self.path)
        self._of_leg = np.arange(len(self._body)) < len(character.legs)
        self.stiff_kp = self._body.kp * self._stiffness
        self.time = np.zeros((count, 1))
        self._depth = np.zeros(count)  # where on the path he starts
        self._strength = np.ones((count, len(self._body)))  # share of the gains
        self._offset = np.zeros((count, len(self._body)))

    def reset(self) -> None:
        self.time[:], self._depth[:], self._strength[:] = 0, 0, 1

    def pose_at(self, depth: Array) -> Array:
        """Joint angles on the way down, from 0 standing to 1 seated."""
        place, steps = depth * (len(self.path) - 1), range(len(self.path))
        return np.column_stack([np.interp(place, steps, joint) for joint in self.path.T])

    def take_from_hold(self, robots: Array, hold: Targets, depth: Array) -> None:
        """Sit robots down that no policy balances, from where they are and at no higher gains."""
        self.time[robots], self._depth[robots] = _STIFF, depth[robots]
        self._offset[robots] = ((hold.position - self.pose_at(depth)) * self._stiffness)[robots]
        self._strength[robots] = (hold.kp / self.stiff_kp)[robots]

    def advance(self, running: Array) -> None:
        """One tick. The clocks of robots that are not `running` go back to zero."""
        self.time = np.where(running[:, None], self.time + TICK, 0)

    @property
    def due(self) -> Array:
        """Whether he has stood still for long enough to be taken over."""
        return self.time[:, 0] > _TAKE_OVER

    @property
    def done(self) -> Array:
        return self.time[:, 0] >= _DONE

    def apply(self, sitting: Array, balancing: Targets) -> Targets:
        """The way down for the `sitting` robots. The others keep the targets that they have."""
        time, begun, body = self.time, sitting[:, None], self._body
        self._offset = np.where(begun, self._offset, balancing.set_point - self.path[0])
        if not begun.any():
            return balancing
        sunk = smoothstep(time[:, 0], _STIFF, _SEATED)
        path = self.pose_at(self._depth + (1 - self._depth) * sunk)
        taken, faded = smoothstep(time, _TAKE_OVER, _STIFF), smoothstep(time, _SEATED, _LIMP)
        stiffness = 1 + taken * (self._stiffness - 1)
        # The last balancing offset shrinks as the gain grows, so the torque does not jump.
        position = path + self._offset / stiffness * (1 - smoothstep(time, _STIFF, _SEATED))
        kp = body.kp * self._strength * stiffness * (1 - faded) ** 3
        kd = body.kd * np.where(self._of_leg, 1, 1 + faded * (_DAMPING - 1))
        return Targets(
            position=np.where(begun, position, balancing.set_point),
            kp=np.where(begun, kp, balancing.kp),
            kd=np.where(begun, kd, balancing.kd),
        )

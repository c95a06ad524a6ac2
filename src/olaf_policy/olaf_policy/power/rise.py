"""Getting up from the floor, by keyframed motions that the direction of gravity chooses.

He first gathers himself into the *crouch*, the lowest pose of a rest. Held rigid, he can lie in
only a few ways, and each has its motion, which ends in the crouch again. It leaves him upright,
for the stand-up to take over, or lying another way, for the next motion.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Measurement, Targets, TorsoState
from olaf_motion.phase import smoothstep
from olaf_policy.power.rest import Rest
from olaf_policy.power.rise_file import Motion
from olaf_policy.power.stance import PoseCheck

MAX_MOTIONS = 5  # in one attempt
UPRIGHT = math.radians(12)  # of the torso, within which he has got up
CALM_SPIN = 0.3  # rad/s
GATHER = 1.2  # s
NEAR = math.radians(45)  # from the way of lying that a motion is for, within which it is played

_STIFFEN = 0.5  # s in which the gains rise
_CALM_FOR, _LONGEST_WAIT = 0.3, 2.0  # s
# A joint is blocked once it has been this far from its target, and this slow, for so long.
_LAG, _STILL, _BLOCKED_FOR = 0.4, 0.5, 0.5  # rad, rad/s and s


class Moves(NamedTuple):
    """A motion for each robot, in which every joint eases from one pose to the next."""

    poses: Array  # rad, [robot, move + 1, joint]
    ends: Array  # s, at which each move ends, [robot, move]

    @classmethod
    def through(cls, crouch: Array, keyframes: Array, seconds: Array) -> "Moves":
        """From the crouch through the keyframes and back, so there is one more of `seconds`."""
        both_ends = np.broadcast_to(crouch, (len(keyframes), 1, len(crouch)))
        return cls(np.concatenate([both_ends, keyframes, both_ends], 1), seconds.cumsum(1))

    def at(self, time: Array) -> Array:
        """The joints' targets, `time` s into each robot's motion. The last pose is held."""
        lengths = np.diff(self.ends, prepend=0.0)
        done = smoothstep((time[:, None] - self.ends) / np.maximum(lengths, TICK) + 1)
        return self.poses[:, 0] + np.einsum("nm,nmj->nj", done, np.diff(self.poses, axis=1))


class Rise:
    """The attempt of each robot of a batch. `Power` says which robots are making one."""

    def __init__(self, character: Character, rest: Rest, count: int) -> None:
        self.crouch, self._check = rest.path[-1], PoseCheck(character)
        self._kp, self._kd = rest.stiff_kp, np.tile(character.body.kd, (count, 1))
        self.played = np.zeros(count, dtype=int)  # motions, in this attempt
        self.objection = [""] * count  # why he cannot begin, or has given up
        self.given_up = np.zeros(count, dtype=bool)
        self._time = np.zeros(count)  # s into the motion
        self._calm = np.zeros(count)  # s
        self._joints, self._stalled = character.body.names, np.zeros(self._kd.shape)  # s
        self.learn(())

    def learn(self, motions: Sequence[Motion], lack: str = "he has no motions for it") -> None:
        """`lack` says why there are no motions, if so."""
        self._motions, self._lack = motions, "" if motions else lack
        self._ups = np.array([motion.up for motion in motions]).reshape(-1, 3)
        count, moves = len(self._time), 1 + max((len(m.keyframes) for m in motions), default=0)
        self._moves = Moves(np.tile(self.crouch, (count, moves + 1, 1)), np.zeros((count, moves)))
        self.reset()

    def reset(self) -> None:
        self.given_up[:] = False
        self.objection = [self._lack] * len(self.objection)

    def check(self, measured: Measurement, limp: Array) -> Array:
        """Returns those of the `limp` robots that may begin."""
        for robot in np.flatnonzero(limp & ~self.given_up).tolist():
            self.objection[robot] = (
                self._lack
                or self._check.out_of_range(measured, robot)
                or self._check.unsteady(measured, robot)
            )
        return limp & np.array([not objection for objection in self.objection])

    def begin(self, robots: Array, position: Array) -> None:
        """These robots gather themselves, from the angles that they are measured at."""
        poses, ends = self._moves
        poses[robots], ends[robots] = self.crouch, GATHER
        poses[robots, 0] = position[robots]
        self.played[robots] = self._time[robots] = self._calm[robots] = self._stalled[robots] = 0

    def advance(self, robots: Array, torso: TorsoState) -> Array:
        """One tick for these robots. Returns those that now crouch upright, and are still."""
        self._time += TICK * robots
        waited = self._time - self._moves.ends[:, -1]
        calm = np.linalg.norm(torso.angular_velocity, axis=1) < CALM_SPIN
        self._calm = (self._calm + TICK) * (calm & (waited > 0))
        settled = robots & ((self._calm >= _CALM_FOR) | (waited >= _LONGEST_WAIT))
        upright = torso.rotation[:, 2, 2] > math.cos(UPRIGHT)
        for robot in np.flatnonzero(settled & ~upright).tolist():
            self._choose(robot, torso.rotation[robot, 2])
        return settled & upright

    def watch(self, robots: Array, measured: Measurement) -> None:
        """Gives up for those of these robots that have a blocked joint, as by a hand or a cable."""
        lagging = np.abs(self._moves.at(self._time) - measured.position) > _LAG
        stalled = robots[:, None] & lagging & (np.abs(measured.velocity) < _STILL)
        self._stalled = (self._stalled + TICK) * stalled
        for robot, joint in np.argwhere(self._stalled > _BLOCKED_FOR).tolist():
            self._give_up(robot, f"{self._joints[joint]} is blocked")

    def targets(self) -> Targets:
        stiffness = np.where(self.played, 1, smoothstep(self._time, 0, _STIFFEN))
        return self.holding(self._moves.at(self._time), stiffness)

    def holding(self, position: Array, stiffness: Array) -> Targets:
        """At the stand-up's gains, times each robot's `stiffness`."""
        return Targets(position, stiffness[:, None] * self._kp, self._kd)

    def _choose(self, robot: int, up: Array) -> None:
        nearness = self._ups @ up
        if self.played[robot] >= MAX_MOTIONS:
            self._give_up(robot, f"he is still down after {MAX_MOTIONS} motions")
        elif not nearness.max(initial=-1) > math.cos(NEAR):
            self._give_up(robot, f"he lies on his {side_under(up)}, and has no motion for that")
        else:
            motion, (poses, ends) = self._motions[nearness.argmax()], self._moves
            angles = np.array([[keyframe.angles for keyframe in motion.keyframes]])
            seconds = [*(keyframe.seconds for keyframe in motion.keyframes), motion.return_seconds]
            own = Moves.through(self.crouch, angles, np.array([seconds]))
            poses[robot], ends[robot] = self.crouch, own.ends[0, -1]
            poses[robot, : len(seconds) + 1], ends[robot, : len(seconds)] = own.poses, own.ends
            self.played[robot] += 1
            self._time[robot] = self._calm[robot] = 0

    def _give_up(self, robot: int, why: str) -> None:
        self.given_up[robot], self.objection[robot] = True, why


def side_under(up: Array) -> str:
    """The side of the torso that faces the floor, given the vertical in the torso's frame."""
    axis = int(np.abs(up).argmax())
    sides = ("front", "back"), ("left side", "right side"), ("head", "seat")
    return sides[axis][int(up[axis] > 0)]

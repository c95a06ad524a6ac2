"""The swizzle: both skates stay down, and weave out and in like a pair of fish tails.

A wheel that does not slip goes the way that it points, so ẏ = v tan ψ for a skate that is turned
by ψ, and moves sideways at ẏ and forward at v. With

    tan ψ = k cos φ      y = y₀ + (v k / ω) sin φ      for the phase φ = ωt,

the legs can only follow the stroke at the speed v. A slower robot is pushed on, and a faster one
is braked. At rest, with φ = 0, this is the standing pose: toes out, and the feet a stance apart.
"""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.rotations import from_euler
from olaf_core.signals import Pose
from olaf_motion.inverse_kinematics import step_towards
from olaf_motion.kinematics import Kinematics, Soles
from olaf_motion.standing import StandingPoses

_OUTWARD = np.array([1.0, -1.0])  # of the left and the right foot
_STAGGER = 0.3  # of the wheelbase, by which the outer foot leads in a turn and the inner one trails
_BRISK_TURN = 0.5  # rad/s, at which the feet are mostly staggered
_TIGHTEST = 7.0  # wheelbases, of a turn's radius
_SLOW = 0.1  # m/s, below which a skate is no longer steered all the way along its curve
_STEPS = 2  # of inverse kinematics, from the standing pose


class Swizzle:
    def __init__(self, character: Character, standing: StandingPoses) -> None:
        assert character.file.skates
        self._skates, self._standing = character.file.skates, standing
        self._character, self._kinematics = character, Kinematics(character)
        self._rate = 2 * np.pi / self._skates.period

    def within_reach(self, velocity: Array, forward: Array) -> Array:
        """Wheels cannot pivot, so at the speed `forward` a turn has a least radius."""
        most = np.abs(forward) / (_TIGHTEST * self._skates.wheelbase)
        return np.column_stack([velocity[:, :2], np.clip(velocity[:, 2], -most, most)])

    def soles(self, velocity: Array, phase: Array) -> Soles:
        """In the path frame, for rows of forward, left and turn."""
        skates, angle = self._skates, 2 * np.pi * phase[:, None]
        forward, turning = velocity[:, :1], velocity[:, 2:]
        middle = _OUTWARD * self._character.file.stance.width / 2
        speed = forward - turning * middle
        # The faster he goes, the less the skates turn, so that the stroke stays within its limit.
        slope = 1 / np.hypot(1 / np.tan(skates.splay), forward / (self._rate * skates.stroke))
        sideways = middle + _OUTWARD * speed * slope / self._rate * np.sin(angle)
        # In a turn one foot leads. The first and the last wheel steer as a bicycle's do, and
        # have the leverage to make the two between them skid.
        lead = -_OUTWARD * np.tanh(turning / _BRISK_TURN) * skates.wheelbase
        ahead = _STAGGER * lead
        steering = turning * (ahead + lead / 2) * forward / (forward**2 + _SLOW**2)
        yaw = np.arctan(_OUTWARD * slope * np.cos(angle) + steering)
        level = np.zeros_like(yaw)
        return Soles(
            np.stack([ahead, sideways, level], -1), from_euler(np.stack([level, level, yaw], -1))
        )

    def pose(self, velocity: Array, phase: Array, neck: Array) -> Pose:
        """The torso stays as it stands, and the legs reach for the soles."""
        legs, soles = self._character.legs, self.soles(velocity, phase)
        pose = self._standing.pose(np.zeros((len(phase), 4)), neck)
        angles = pose.joints[:, : len(legs)]
        for _ in range(_STEPS):
            angles += step_towards(self._kinematics, pose, soles)[0]
        np.clip(angles, legs.lower, legs.upper, out=angles)
        return pose

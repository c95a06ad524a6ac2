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
_STAGGER = 0.12  # m per rad/s of turn, by which the outer foot leads and the inner one trails
_SLOW = 0.2  # m/s, below which a skate is no longer steered all the way along its curve
_STEPS = 2  # of inverse kinematics, from the standing pose


class Swizzle:
    def __init__(self, character: Character, standing: StandingPoses) -> None:
        assert character.file.skates
        self._skates, self._standing = character.file.skates, standing
        self._character, self._kinematics = character, Kinematics(character)
        self._rate = 2 * np.pi / self._skates.period

    def soles(self, velocity: Array, phase: Array) -> Soles:
        """In the path frame, for rows of forward, left and turn."""
        skates, angle = self._skates, 2 * np.pi * phase[:, None]
        forward, turning = velocity[:, :1], velocity[:, 2:]
        middle = _OUTWARD * self._character.file.stance.width / 2
        speed = forward - turning * middle
        # The faster he goes, the less the skates turn, so that the stroke stays within its limit.
        slope = 1 / np.hypot(1 / np.tan(skates.splay), forward / (self._rate * skates.stroke))
        sideways = middle + _OUTWARD * speed * slope / self._rate * np.sin(angle)
        # In a turn one foot leads, and steers like the front wheel of a bicycle.
        ahead = -_OUTWARD * _STAGGER * turning
        steering = turning * ahead * forward / (forward**2 + _SLOW**2)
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

"""What flows through the control loop. Every array has a leading axis of robots."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from olaf_core import Array

if TYPE_CHECKING:  # it loads MuJoCo, which a bus's process does without
    from olaf_core.character import Character

_ZEROS: Array = np.zeros(0)  # a default that stands for zeros of the right shape

# One tick of a whole-body clip, in its path frame. `olaf_motion.footwork.frames` makes them.
FRAME = np.dtype(
    [
        ("asked", float),  # 1, or 0 where no such clip plays
        ("standing", float),  # 1 at either end, where the pose is the standing one
        ("contact", float, 2),  # 1 for a foot that is on the floor
        ("phase", float),  # of a gait with the same foot in the air
        ("velocity", float, 3),  # of the path frame
        ("position", float, 3),  # m, of the torso
        ("attitude", float, 3),  # rad
        ("legs", float, 12),  # rad; legs of five joints leave the last two empty
        ("set_points", float, 12),  # rad
        ("preview", float, 41),  # what is coming, for the policy to observe
    ]
)


@dataclass
class Measurement:
    """All that a real robot can sense in one tick."""

    position: Array  # rad
    velocity: Array  # rad/s
    torque: Array  # N·m, as the drives report it
    temperature: Array  # °C
    orientation: Array  # rotation matrix of the IMU, in a level frame of any heading
    gyro: Array  # rad/s, IMU frame
    acceleration: Array  # m/s², IMU frame, mean over the tick; +g on z at rest

    def of(self, joints: slice) -> "Measurement":
        """The same, with only some of the joints."""
        return replace(
            self,
            position=self.position[:, joints],
            velocity=self.velocity[:, joints],
            torque=self.torque[:, joints],
            temperature=self.temperature[:, joints],
        )


@dataclass
class Targets:
    """They ask each drive for τ = kp (position − q) + kd (velocity − q̇) + torque.

    A `kp` of zero is damping, τ = −kd q̇, whatever `velocity` and `torque` hold.
    """

    position: Array  # rad
    kp: Array  # N·m/rad
    kd: Array  # N·m·s/rad
    velocity: Array = field(default_factory=lambda: _ZEROS)  # rad/s
    torque: Array = field(default_factory=lambda: _ZEROS)  # N·m of feed-forward

    def __post_init__(self) -> None:
        if self.velocity is _ZEROS:
            self.velocity = np.zeros(np.shape(self.position))
        if self.torque is _ZEROS:
            self.torque = np.zeros(np.shape(self.position))

    @property
    def set_point(self) -> Array:
        """The position that asks for the same torque with no `velocity` and no `torque`."""
        if not (self.velocity.any() or self.torque.any()):
            return self.position
        push = np.where(self.kp > 0, self.kd * self.velocity + self.torque, 0.0)
        return self.position + push / np.maximum(self.kp, 1e-9)

    def joined(self, other: "Targets") -> "Targets":
        """These joints and then the other's: the body's, then the show functions'."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Targets(*(np.hstack(pair) for pair in pairs))


@dataclass
class Command:
    """What the animation asks of the policies."""

    walk: Array  # bool
    velocity: Array  # forward and left in m/s, turn in rad/s; used while walking
    neck: Array  # rad
    torso: Array  # roll, pitch and yaw in rad, height offset in m; used while standing
    # 0 for the gait that he was started with, or 1 + its place among the character's gaits.
    gait: Array = field(default_factory=lambda: np.zeros(0, dtype=int))
    footwork: Array = field(default_factory=lambda: np.zeros(0, FRAME))

    def __post_init__(self) -> None:
        if not len(self.gait):
            self.gait = np.zeros(len(self.walk), dtype=int)
        if not len(self.footwork):
            self.footwork = np.zeros(len(self.walk), FRAME)

    def footwork_only_for(self, robots: Array) -> "Command":
        """The same, with no whole-body clip for the other robots."""
        return replace(self, footwork=np.where(robots, self.footwork, np.zeros(1, FRAME)))

    @classmethod
    def still(cls, character: "Character", count: int = 1) -> "Command":
        """Stand upright and look ahead."""
        return cls(
            walk=np.zeros(count, dtype=bool),
            velocity=np.zeros((count, 3)),
            neck=np.zeros((count, len(character.neck))),
            torso=np.zeros((count, 4)),
        )


@dataclass
class TorsoState:
    position: Array  # m
    rotation: Array  # matrix
    velocity: Array  # m/s, world frame
    angular_velocity: Array  # rad/s, torso frame


@dataclass
class Pose:
    """A configuration of the body."""

    position: Array  # m, of the torso
    attitude: Array  # roll, pitch and yaw of the torso, rad
    joints: Array  # rad, legs then neck


@dataclass(frozen=True)
class Permit:
    """What the supervisor allows, to every robot of a batch alike."""

    drive: bool = True  # the drives may follow targets; otherwise they damp
    walk: bool = True
    rest: bool = False  # he is to sit down
    arm: bool = False  # he is to stand up; it is held until he has
    rise: bool = False  # with `arm`: he is to get up from the floor first

"""Finding a reversed joint, a turned IMU or a scaled gyro before a policy relies on them.

All read true at rest. The stand-up gives them away: a loaded sole does not turn, so its
orientation in the world, which is the IMU's times the leg's forward kinematics, must stay constant.
"""

import math

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import inverse, to_rotation_vector
from olaf_core.signals import TorsoState
from olaf_motion.kinematics import Kinematics

_MAX_TIPPING = math.radians(4)  # by which a loaded sole's tilt may grow
_SWAY_AFTER, _SWAY_FOR = 0.2, 1.3  # s after the feet take his weight, and s
# The torso's twists: a shift to the left as a share of its height with a roll, and a yaw, rad.
_LATERAL, _YAW = np.array([0, 0.045, 0, 0.025, 0, 0]), np.array([0, 0, 0, 0, 0, 0.06])
# With no ankle roll, the hips roll only as far as the torso, so it must roll further. Flat soles
# would begin to tip sooner than those that stand on their edges anyway.
_MORE_IF_FLAT, _MORE_ON_EDGES = 1.5, 2.5
_ON_EDGE = 0.02  # rad of a sole's roll, beyond which it stands on its edge
_MAX_REACH = 0.35  # of the zero-moment point towards a foot; further, he would begin to rock
_MAX_JOINT_SWAY = 0.15  # rad
_MAX_RESPONSE = 0.015  # rad by which a sole may seem to turn with the sway, or the gyro miss it
# A reversed joint soon makes its sole pivot or roll, which hides most of the error. Between the
# two soles the IMU's own errors cancel, so the limit can be lower.
_MAX_SPLAY = 0.009  # rad by which one sole may seem to turn against the other
# Soles on their edges do roll as his weight shifts, but in opposite directions.
_MAX_ROLL_TOGETHER = 0.005  # rad

_DISAGREE = (
    "legs and IMU disagree: by them, {} under his weight. "
    "Is a joint reversed, or the IMU not mounted as declared? Run olaf verify"
)
_TIPS = _DISAGREE.format("the {side} sole tips {:.0f}°")
_TURNS = _DISAGREE.format("the {side} sole turns {:.1f}°")
_SPLAYS = _DISAGREE.format("the soles splay {:.1f}°")
_ROLLS = _DISAGREE.format("both soles roll {:.1f}°")
_MISSES = "the IMU's gyro and orientation differ by {:.1f}° as he sways: is the gyro in rad/s?"


class FootingCheck:
    """Watches the soles, and sways the torso once so that the roll and yaw joints move too.

    The sway follows w(s) = sin πs · sin 3πs for s from 0 to 1. A sole's *response* is the
    least-squares amplitude of w in its apparent rotation e, which is Σ w e / Σ w². Since w is even
    about its middle and has no mean, offsets and steady drift add nothing to it. The gyro's
    response is that of the torso's rotation minus the gyro's integral.
    """

    def __init__(self, character: Character, path: Array, count: int) -> None:
        """`path` has the joint angles from standing to seated."""
        self._kinematics = Kinematics(character)
        self._on_edges = np.abs(self._kinematics.soles(path[0]).rotation[:, 2, 1]).max() > _ON_EDGE
        self._sways = np.zeros_like(path)  # rad, for each pose of the path
        self._sways[:, : len(character.legs)] = [
            _sway_at(self._kinematics, pose, self._on_edges) for pose in path
        ]
        self.passed = np.zeros(count, dtype=bool)
        self.failure = [""] * count  # in words for the operator; it lasts until `reset`
        self._least_tilt = np.zeros((count, 2))  # rad, of each sole since it was loaded
        self._time = np.zeros(count)  # s since the feet took his weight
        self._interrupted = np.zeros(count, dtype=bool)  # they lost it during this sway
        self._first = np.tile(np.eye(3), (count, 3, 1, 1))  # soles and torso as the sway began
        self._swept = np.zeros((count, 3))  # rad, the gyro's integral since then
        self._response = np.zeros((count, 3, 3))  # rad, of each sole and of the gyro
        self.reset(np.arange(count))

    def reset(self, robots: Array) -> None:
        self.passed[robots], self._least_tilt[robots], self._time[robots] = False, np.pi, 0
        for robot in robots:
            self.failure[robot] = ""

    @property
    def failed(self) -> Array:
        return np.array([bool(failure) for failure in self.failure])

    def offset(self, depth: Array) -> Array:
        """What to add to the joints' targets, rad. `depth` is from 0 standing to 1 seated."""
        rows = np.round(depth * (len(self._sways) - 1)).astype(int)
        return self._wave[:, None] * self._sways[rows]

    @property
    def _wave(self) -> Array:
        phase = np.pi * np.clip((self._time - _SWAY_AFTER) / _SWAY_FOR, 0, 1)
        return np.sin(phase) * np.sin(3 * phase)

    def update(self, angles: Array, torso: TorsoState, loaded: Array) -> None:
        """Advance one tick. `loaded` robots are being stood up, with their weight on their feet."""
        rotation = torso.rotation[:, None]
        soles = rotation @ self._kinematics.soles(angles).rotation
        tilt = np.arccos(np.clip(soles[..., 2, 2], -1, 1))
        self._least_tilt = np.where(loaded[:, None], np.minimum(self._least_tilt, tilt), np.pi)
        self._judge(tilt - self._least_tilt, _MAX_TIPPING, _TIPS)

        waiting, frames = self._time <= _SWAY_AFTER, np.concatenate([soles, rotation], 1)
        self._first[waiting], self._response[waiting] = frames[waiting], 0
        self._swept = (self._swept + torso.angular_velocity * TICK) * ~waiting[:, None]
        self._interrupted = ~waiting & (self._interrupted | ~loaded)
        errors = to_rotation_vector(inverse(self._first) @ frames)
        errors[:, 2] -= self._swept
        self._response += self._wave[:, None, None] * errors * 4 * TICK / _SWAY_FOR  # mean w² is ¼
        # A sway that has begun runs to its end, so that the targets do not jump.
        self._time = (self._time + TICK) * (~waiting | (loaded & ~self.passed))
        over = self._time >= _SWAY_AFTER + _SWAY_FOR
        if (whole := over & ~self._interrupted).any():
            response = self._response * whole[:, None, None]
            if self._on_edges:
                together = np.abs(response[:, :2, 0].mean(1, keepdims=True))
                self._judge(together, _MAX_ROLL_TOGETHER, _ROLLS)
                response[:, :2, 0] = 0
            size = np.linalg.norm(response, axis=-1)
            splay = np.linalg.norm(response[:, :1] - response[:, 1:2], axis=-1)
            self._judge(size[:, 2:], _MAX_RESPONSE, _MISSES)
            self._judge(size[:, :2], _MAX_RESPONSE, _TURNS)
            self._judge(splay, _MAX_SPLAY, _SPLAYS)
        self.passed = (self.passed | whole) & ~self.failed
        self._time[over | self.failed] = 0

    def _judge(self, errors: Array, limit: float, words: str) -> None:
        """`errors` are in rad: a row for each robot, with one value, or one for each sole."""
        for robot in np.flatnonzero((errors.max(1) > limit) & ~self.failed):
            side = ("left", "right")[errors[robot].argmax()]
            self.failure[robot] = words.format(math.degrees(errors[robot].max()), side=side)


def _sway_at(kinematics: Kinematics, pose: Array, on_edges: bool) -> Array:
    """The legs' angles, as offsets from `pose`, that roll and yaw the torso over planted soles.

    The hips shift against the roll, which turns the ankles. Legs of five joints get the nearest
    motion that they can make, and a tall robot with a narrow stance sways less.
    """
    soles, jacobian = kinematics.soles_and_jacobian(pose)
    height = -soles.position[:, 2].mean()
    # In the torso's frame, its twist (v, ω) moves a planted sole at p by (-v - ω × p, -ω).
    to_soles = np.tile(-np.eye(6), (2, 1, 1))
    to_soles[:, :3, 3:] = np.cross(np.eye(3), soles.position[:, None])
    to_soles[..., :3] *= height  # so that v, in heights, is as large as ω
    legs = inverse(jacobian)  # the transpose: [2, 6, joints]
    to_joints = np.linalg.pinv(legs) @ to_soles
    unreachable = (to_soles - legs @ to_joints).reshape(-1, 6)
    _, sizes, directions = np.linalg.svd(unreachable)
    possible = directions[sizes < 0.01 * height]
    lateral, yaw = (possible.T @ possible @ twist for twist in (_LATERAL, _YAW))
    if kinematics.lacking_axis == 0:
        lateral *= _MORE_ON_EDGES if on_edges else _MORE_IF_FLAT

    # In a sway of y at a frequency ω, the zero-moment point moves by y (1 + ω² z / g).
    moved = pose.copy()
    moved[: to_joints.size // 6] += (to_joints @ lateral).ravel()
    before, after = kinematics.centre_of_mass(np.array([pose, moved]))
    shift = (after - before + height * lateral[:3] + np.cross(lateral[3:], before))[1]
    reach = abs(shift) * (1 + (3 * np.pi / _SWAY_FOR) ** 2 * (height + before[2]) / GRAVITY)
    allowed = _MAX_REACH * np.ptp(soles.position[:, 1]) / 2
    angles = (to_joints @ (lateral * allowed / max(reach, allowed) + yaw)).ravel()
    return angles * _MAX_JOINT_SWAY / max(np.abs(angles).max(), _MAX_JOINT_SWAY)

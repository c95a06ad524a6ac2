"""The messages of every tick, as bytes for `Publisher.publish`. Stamps are in ns."""

import math
from collections.abc import Sequence
from functools import lru_cache

import mujoco
import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from olaf_core import Array
from olaf_core.signals import Command, Measurement, Targets, TorsoState
from olaf_msgs import msg
from olaf_ros.cdr import Layout
from olaf_ros.stamps import SECOND, header_at

Names = tuple[str, ...]
_UNKNOWN = (0.0,) * 36  # a covariance


@lru_cache(maxsize=64)
def layout(kind: type, frame: str = "", **fields: str | Names | int) -> Layout:
    """For a stamped type, given its strings and the length of each sequence of numbers."""
    values = {k: [0.0] * value if isinstance(value, int) else value for k, value in fields.items()}
    return Layout(kind(header=header_at(0, frame), **values))


def pack(kind: type, stamp: int, *numbers: float, **fields: str | Names | int) -> bytes:
    """`numbers` are all those after the header, in order, and `fields` are as for `layout`."""
    return layout(kind, **fields).write(*divmod(stamp, SECOND), *numbers)


def targets_layout(joints: Names) -> Layout:
    count = len(joints)
    return layout(msg.JointTargets, name=joints, position=count, kp=count, kd=count)


def pack_targets(stamp: int, targets: Targets, joints: Names) -> bytes:
    numbers = _flat(targets.position, targets.kp, targets.kd)
    return targets_layout(joints).write(*divmod(stamp, SECOND), *numbers)


def pack_command(stamp: int, command: Command, neck: Names) -> bytes:
    numbers = _flat(command.walk, command.velocity, command.torso, command.neck)
    return pack(msg.PolicyCommand, stamp, *numbers, neck_name=neck, neck_position=len(neck))


def pack_states(stamp: int, epoch: int, measured: Measurement, joints: Names) -> bytes:
    numbers = _flat(measured.position, measured.velocity, measured.torque, measured.temperature)
    lengths = dict.fromkeys(("position", "velocity", "effort", "temperature"), len(joints))
    return pack(msg.ActuatorStates, stamp, epoch, *numbers, name=joints, **lengths)


def pack_imu(stamp: int, measured: Measurement) -> bytes:
    parts = (_quaternion(measured.orientation), _flat(measured.gyro), _flat(measured.acceleration))
    numbers = [number for part in parts for number in (*part, *_UNKNOWN[:9])]
    return pack(Imu, stamp, *numbers, frame="imu_link")


def pack_odometry(stamp: int, frame: str, torso: TorsoState) -> bytes:
    pose = (*_flat(torso.position), *_quaternion(torso.rotation), *_UNKNOWN)
    twist = (*_flat(torso.velocity @ torso.rotation[0], torso.angular_velocity), *_UNKNOWN)
    return pack(Odometry, stamp, *pose, *twist, frame=frame, child_frame_id="base_link")


def _flat(*arrays: Array) -> Sequence[float]:
    return [number for array in arrays for number in array.ravel().tolist()]


def _quaternion(rotation: Array) -> Sequence[float]:
    """x, y, z and w."""
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, np.array(rotation[0], dtype=float).ravel())
    w, x, y, z = quaternion.tolist()
    sign = math.copysign(1, w)
    return sign * x, sign * y, sign * z, sign * w

"""The messages of every tick, as bytes for `Publisher.publish`. Stamps are in ns."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from olaf_core import Array
from olaf_core.signals import Command, Measurement, Targets, TorsoState
from olaf_msgs import msg
from olaf_ros.cdr import encode
from olaf_ros.stamps import SECOND

Names = tuple[str, ...]


def pack(kind: type, stamp: int, /, frame: str = "", **fields: Any) -> bytes:
    """A message whose first field is its header. The other fields are as for `cdr.encode`."""
    seconds, nanoseconds = divmod(stamp, SECOND)
    fields["header"] = {"stamp": {"sec": seconds, "nanosec": nanoseconds}, "frame_id": frame}
    return encode(kind, fields)


def pack_targets(stamp: int, targets: Targets, joints: Names) -> bytes:
    return pack(
        msg.JointTargets,
        stamp,
        name=joints,
        position=targets.position,
        kp=targets.kp,
        kd=targets.kd,
        velocity=targets.velocity if targets.velocity.any() else (),
        effort=targets.torque if targets.torque.any() else (),
    )


def pack_command(stamp: int, command: Command, neck: Names, gaits: Sequence[str] = ()) -> bytes:
    """`gaits` names the values of `Command.gait`, from 1."""
    footwork = command.footwork[command.footwork["asked"] > 0]
    return pack(
        msg.PolicyCommand,
        stamp,
        walk=command.walk[0],
        velocity=command.velocity,
        torso=command.torso,
        neck_name=neck,
        neck_position=command.neck,
        gait=("", *gaits)[command.gait[0]],
        footwork=footwork.view(float),
    )


def pack_states(stamp: int, epoch: int, measured: Measurement, joints: Names) -> bytes:
    return pack(
        msg.ActuatorStates,
        stamp,
        epoch=epoch,
        name=joints,
        position=measured.position,
        velocity=measured.velocity,
        effort=measured.torque,
        temperature=measured.temperature,
    )


def pack_imu(stamp: int, measured: Measurement) -> bytes:
    return pack(
        Imu,
        stamp,
        frame="imu_link",
        orientation=_quaternion(measured.orientation),
        angular_velocity=_vector(measured.gyro),
        linear_acceleration=_vector(measured.acceleration),
    )


def pack_odometry(stamp: int, frame: str, torso: TorsoState) -> bytes:
    """The pose is in `frame`, and the twist in the torso's own frame."""
    pose = {"position": _vector(torso.position), "orientation": _quaternion(torso.rotation)}
    linear = _vector(torso.velocity @ torso.rotation[0])
    twist = {"linear": linear, "angular": _vector(torso.angular_velocity)}
    return pack(
        Odometry,
        stamp,
        frame=frame,
        child_frame_id="base_link",
        pose={"pose": pose},
        twist={"twist": twist},
    )


def _vector(values: Array) -> dict[str, float]:
    x, y, z = values[0].tolist()
    return {"x": x, "y": y, "z": z}


def _quaternion(rotation: Array) -> dict[str, float]:
    quaternion = np.empty(4)
    # For a single rotation, this is far quicker than `rotations.to_quaternion`.
    mujoco.mju_mat2Quat(quaternion, np.array(rotation[0], dtype=float).ravel())
    w, x, y, z = (-quaternion if quaternion[0] < 0 else quaternion).tolist()
    return {"x": x, "y": y, "z": z, "w": w}

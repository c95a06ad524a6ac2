"""Between sensor messages and the control loop's signals."""

import math

import mujoco
import numpy as np
from geometry_msgs.msg import Quaternion, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from olaf_core import Array, rotations
from olaf_core.signals import Measurement, TorsoState
from olaf_msgs.msg import ActuatorStates
from olaf_ros.joints import BadMessage, finite, in_order
from olaf_ros.stamps import header_at


def read_vector(field: str, vector: Vector3) -> Array:
    return finite(field, (vector.x, vector.y, vector.z))


def read_rotation(quaternion: Quaternion) -> Array:
    values = finite("orientation", (quaternion.w, quaternion.x, quaternion.y, quaternion.z))
    if not 0.5 < np.linalg.norm(values) < 2:
        raise BadMessage("orientation is not a unit quaternion")
    return rotations.from_quaternion(values)


def read_measurement(states: ActuatorStates, imu: Imu, joints: tuple[str, ...]) -> Measurement:
    position, velocity, torque, temperature = in_order(
        joints,
        states.name,
        position=states.position,
        velocity=states.velocity,
        effort=states.effort,
        temperature=states.temperature,
    )
    return Measurement(
        position,
        velocity,
        torque,
        temperature,
        orientation=read_rotation(imu.orientation),
        gyro=read_vector("angular_velocity", imu.angular_velocity),
        acceleration=read_vector("linear_acceleration", imu.linear_acceleration),
    )


def states_message(
    stamp: int, epoch: int, measurement: Measurement, joints: tuple[str, ...]
) -> ActuatorStates:
    return ActuatorStates(
        header=header_at(stamp),
        epoch=epoch,
        name=joints,
        position=measurement.position[0].tolist(),
        velocity=measurement.velocity[0].tolist(),
        effort=measurement.torque[0].tolist(),
        temperature=measurement.temperature[0].tolist(),
    )


def imu_message(stamp: int, measurement: Measurement) -> Imu:
    imu = Imu(header=header_at(stamp, "imu_link"))
    _write_rotation(imu.orientation, measurement.orientation)
    _write_vector(imu.angular_velocity, measurement.gyro)
    _write_vector(imu.linear_acceleration, measurement.acceleration)
    return imu


def odometry_message(stamp: int, frame: str, torso: TorsoState) -> Odometry:
    odometry = Odometry(header=header_at(stamp, frame), child_frame_id="base_link")
    pose, twist = odometry.pose.pose, odometry.twist.twist
    _write_vector(pose.position, torso.position)
    _write_rotation(pose.orientation, torso.rotation)
    _write_vector(twist.linear, rotations.unrotate(torso.rotation, torso.velocity))  # child frame
    _write_vector(twist.angular, torso.angular_velocity)
    return odometry


def read_odometry(odometry: Odometry) -> TorsoState:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    rotation = read_rotation(pose.orientation)
    return TorsoState(
        read_vector("position", pose.position),
        rotation,
        rotations.rotate(rotation, read_vector("linear", twist.linear)),
        read_vector("angular", twist.angular),
    )


def _write_vector(vector: Vector3, values: Array) -> None:
    vector.x, vector.y, vector.z = values[0].tolist()


def _write_rotation(into: Quaternion, rotation: Array) -> None:
    quaternion = np.empty(4)
    # For a single rotation, this is far quicker than `rotations.to_quaternion`.
    mujoco.mju_mat2Quat(quaternion, np.array(rotation[0], dtype=float).ravel())
    into.w, into.x, into.y, into.z = (quaternion * math.copysign(1, quaternion[0])).tolist()

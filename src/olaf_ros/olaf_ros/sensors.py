"""From sensor messages to the control loop's signals."""

import numpy as np
from geometry_msgs.msg import Quaternion, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from olaf_core import Array, rotations
from olaf_core.signals import Measurement, TorsoState
from olaf_msgs.msg import ActuatorStates
from olaf_ros.joints import BadMessage, finite, in_order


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


def read_odometry(odometry: Odometry) -> TorsoState:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    rotation = read_rotation(pose.orientation)
    return TorsoState(
        read_vector("position", pose.position),
        rotation,
        rotations.rotate(rotation, read_vector("linear", twist.linear)),
        read_vector("angular", twist.angular),
    )

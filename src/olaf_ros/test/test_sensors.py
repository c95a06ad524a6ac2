import numpy as np
import pytest
from geometry_msgs.msg import Quaternion
from nav_msgs.msg import Odometry
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu

from olaf_core.signals import Measurement, TorsoState
from olaf_msgs.msg import ActuatorStates
from olaf_ros.cdr import Reader
from olaf_ros.joints import BadMessage
from olaf_ros.packed import pack_imu, pack_odometry, pack_states
from olaf_ros.sensors import read_measurement, read_rotation


def test_a_measurement_survives_the_wire():
    random, joints = np.random.default_rng(0), ("a", "b")
    rotation = Rotation.from_euler("xyz", [[0.1, -0.2, 2.0]]).as_matrix()
    sent = Measurement(*random.normal(size=(4, 1, 2)), rotation, *random.normal(size=(2, 1, 3)))
    states = Reader(ActuatorStates)(pack_states(0, 0, sent, joints))
    read = read_measurement(states, Reader(Imu)(pack_imu(0, sent)), joints)
    for field, value in vars(sent).items():
        np.testing.assert_allclose(getattr(read, field), value, atol=1e-12)


def test_odometry_gives_velocity_in_the_torso_frame():
    facing_left = Rotation.from_rotvec([[0, 0, np.pi / 2]])
    torso = TorsoState(np.ones((1, 3)), facing_left.as_matrix(), np.eye(3)[[1]], np.zeros((1, 3)))
    odometry = Reader(Odometry)(pack_odometry(1_500_000_000, "odom", torso))
    linear, q = odometry.twist.twist.linear, odometry.pose.pose.orientation
    assert (linear.x, linear.y) == pytest.approx((1, 0))
    assert (q.x, q.y, q.z, q.w) == pytest.approx(facing_left.as_quat()[0])
    assert (odometry.header.stamp.sec, odometry.header.stamp.nanosec) == (1, 500_000_000)


@pytest.mark.parametrize("w", [0.0, np.nan, 1e9])
def test_a_quaternion_that_is_no_rotation_is_refused(w):
    with pytest.raises(BadMessage, match="orientation"):
        read_rotation(Quaternion(w=w))

"""`odom` to `base_link` to `base_footprint`, against MuJoCo's own kinematics."""

from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from nav_msgs.msg import Odometry
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState

from olaf_bringup.transforms import TransformsNode
from olaf_ros.stamps import SECOND, header_at

POSITION, TURN = [1.0, -2.0, 0.4], Rotation.from_euler("ZYX", [2.5, 0.2, -0.1])


class Overheard(TransformsNode):
    """Keeps what it would publish, since tf2_msgs has no wheel."""

    def __init__(self, **options):
        super().__init__(SimpleNamespace, **options)
        self.sent = []

    def publisher(self, kind, topic, *profile):
        if topic == "/tf":
            return SimpleNamespace(publish=lambda message: self.sent.append(message.transforms))
        return super().publisher(kind, topic, *profile)


@pytest.fixture
def node(probe):
    node = probe.host(Overheard)
    node.trigger_configure()
    node.trigger_activate()
    return node


def odometry(stamp, position=POSITION):
    message = Odometry(header=header_at(stamp))
    p, q = message.pose.pose.position, message.pose.pose.orientation
    (p.x, p.y, p.z), (q.x, q.y, q.z, q.w) = position, TURN.as_quat()
    return message


def pose(stamped):
    p, q = stamped.transform.translation, stamped.transform.rotation
    return np.array([p.x, p.y, p.z]), Rotation.from_quat([q.x, q.y, q.z, q.w])


def test_the_footprint_is_level_between_the_feet_and_needs_fresh_legs(node, probe):
    character = node.character
    model, data, legs = character.model, mujoco.MjData(character.model), character.legs
    angles = legs.home + np.random.default_rng(0).uniform(-0.3, 0.3, len(legs))
    data.qpos[:7] = *POSITION, *TURN.as_quat(scalar_first=True)
    for name, angle in zip(legs.names, angles, strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_kinematics(model, data)
    centres, lowest = [], []
    for leg in character.sides:
        sole, size = data.geom(leg.sole), model.geom(leg.sole).size
        axes = sole.xmat.reshape(3, 3)
        centres.append(sole.xpos - size[2] * axes[:, 2])
        lowest.append(centres[-1][2] - np.abs(axes[2, :2]) @ size[:2])

    joints, odom = probe.publisher(JointState, "joint_states"), probe.publisher(Odometry, "odom")
    header = header_at(SECOND)

    def both_frames():
        joints.publish(JointState(header=header, name=legs.names[::-1], position=angles[::-1]))
        joints.publish(JointState(header=header, name=["jaw"], position=[0.0]))
        odom.publish(odometry(SECOND))
        for _ in range(3):
            probe.executor.spin_once(timeout_sec=0.02)
        return node.sent and len(node.sent[-1]) == 2 and node.sent[-1]

    frames = probe.until(both_frames)
    assert [(f.header.frame_id, f.child_frame_id, f.header.stamp.sec) for f in frames] == [
        ("odom", "base_link", 1),
        ("base_link", "base_footprint", 1),
    ]
    (position, turn), (shift, twist) = map(pose, frames)
    expected = [*np.mean(centres, axis=0)[:2], min(lowest)]
    np.testing.assert_allclose(position + turn.apply(shift), expected, atol=1e-9)
    np.testing.assert_allclose((turn * twist).as_euler("ZYX"), [2.5, 0, 0], atol=1e-9)

    def alone():
        odom.publish(odometry(2 * SECOND, [np.nan, 0.0, 0.0]))
        odom.publish(odometry(3 * SECOND))
        return node.sent[-1][0].header.stamp.sec == 3

    probe.until(alone)
    assert len(node.sent[-1]) == 1
    assert 2 not in {frames[0].header.stamp.sec for frames in node.sent}

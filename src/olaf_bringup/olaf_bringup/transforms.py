"""The transforms that robot_state_publisher cannot know: `odom` to `base_link` to `base_footprint`.

tf2_msgs has no wheel, so only the launch files start this node.
"""

from collections import deque
from typing import Any

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState

from olaf_core import Array, rotations
from olaf_motion.footprint import footprint
from olaf_motion.kinematics import Kinematics
from olaf_ros import qos
from olaf_ros.joints import BadMessage, finite
from olaf_ros.lifecycle import OlafNode
from olaf_ros.sensors import read_rotation, read_vector
from olaf_ros.spinning import run
from olaf_ros.stamps import STALE_AFTER, header_at, stamp_of

TF = QoSProfile(depth=100)  # as tf2_ros has it


class TransformsNode(OlafNode):
    def __init__(self, message: type, **options: Any) -> None:
        super().__init__("transforms", **options)
        self._message = message

    def configure(self) -> None:
        self._kinematics = Kinematics(self.character)
        self._legs: deque[tuple[int, list[float]]] = deque(maxlen=16)  # stamps and angles
        self._tf = self.publisher(self._message, "/tf", TF)
        self.subscribe(JointState, "joint_states", self._on_joints, qos.SENSOR)
        self.subscribe(Odometry, "odom", self._on_odometry, qos.SENSOR)

    def _on_joints(self, joints: JointState) -> None:
        angles, names = (
            dict(zip(joints.name, joints.position, strict=False)),
            self.character.legs.names,
        )
        if all(name in angles for name in names):  # the show functions come apart
            self._legs.append((stamp_of(joints.header), [angles[name] for name in names]))

    def _on_odometry(self, odometry: Odometry) -> None:
        stamp, pose = stamp_of(odometry.header), odometry.pose.pose
        fresh = [angles for at, angles in self._legs if 0 <= stamp - at <= STALE_AFTER]
        try:
            position, torso = (
                read_vector("position", pose.position),
                read_rotation(pose.orientation),
            )
            frames = [_stamped(stamp, "odom", "base_link", position[0], torso[0])]
            if fresh:
                below = footprint(self._kinematics, finite("a leg", fresh[-1])[0], torso[0])
                frames.append(_stamped(stamp, "base_link", "base_footprint", *below))
        except BadMessage as error:
            self.complain("tf", f"skipped, because {error}")
        else:
            self._tf.publish(self._message(transforms=frames))


def _stamped(
    stamp: int, parent: str, child: str, position: Array, rotation: Array
) -> TransformStamped:
    transform = Transform()
    shift, turn = transform.translation, transform.rotation
    shift.x, shift.y, shift.z = position.tolist()
    turn.w, turn.x, turn.y, turn.z = np.ravel(rotations.to_quaternion(rotation)).tolist()
    return TransformStamped(
        header=header_at(stamp, parent), child_frame_id=child, transform=transform
    )


def main() -> None:
    from tf2_msgs.msg import TFMessage

    run(lambda: TransformsNode(TFMessage))

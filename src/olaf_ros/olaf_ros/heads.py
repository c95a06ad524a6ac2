"""People's heads as a `PoseArray`, in bytes for `Publisher.publish`."""

import math

from geometry_msgs.msg import PoseArray

from olaf_core import Array
from olaf_ros.packed import pack


def pack_heads(stamp: int, frame: str, heads: Array, facing: Array | None = None) -> bytes:
    """`heads` are positions [n, 3], and `facing` the directions [n, 3] that they face in."""
    yaws = [0.0] * len(heads) if facing is None else [math.atan2(y, x) for x, y, _ in facing]
    poses = [
        {
            "position": {"x": x, "y": y, "z": z},
            "orientation": {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)},
        }
        for (x, y, z), yaw in zip(heads.tolist(), yaws, strict=True)
    ]
    return pack(PoseArray, stamp, frame=frame, poses=poses)

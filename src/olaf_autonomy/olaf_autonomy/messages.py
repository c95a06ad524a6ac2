"""From the fields of ROS messages to arrays. It imports no ROS."""

from typing import Any

import numpy as np

from olaf_autonomy.people import MAX_PEOPLE, People, Whereabouts
from olaf_core.errors import OlafError
from olaf_core.rotations import from_quaternion


def hear_pose_array(people: People, time: float, message: Any, me: Whereabouts) -> None:
    """Give `people` a `PoseArray` of heads. Raises an `OlafError` if it is unusable.

    An orientation that is zero, or left at its default, says that the tracker cannot tell.
    """
    if len(message.poses) > MAX_PEOPLE:
        raise OlafError(f"it has {len(message.poses)} people, and the limit is {MAX_PEOPLE}")
    rows = [(p.x, p.y, p.z, q.w, q.x, q.y, q.z) for p, q in map(_fields, message.poses)]
    heads, quaternions = np.split(np.reshape(rows, (-1, 7)), [3], axis=1)
    known = quaternions[:, 1:].any(axis=1) & (np.abs(quaternions) < 2).all(axis=1)
    facing = np.full_like(heads, np.nan)
    with np.errstate(all="ignore"):  # a quaternion that is next to zero gives NaN, as it should
        facing[known] = from_quaternion(quaternions[known])[..., 0]
    # An empty list needs no frame, and trackers often give it none.
    frame = message.header.frame_id.removeprefix("/") if rows else "odom"
    people.hear(time, heads, np.where(np.isfinite(facing), facing, np.nan), frame, me)


def _fields(pose: Any) -> tuple[Any, Any]:
    return pose.position, pose.orientation

"""What is on the floor in the picture: the goal that he walks to, and the people around him.

In simulation the picture is in the true `world`, from which `odom` drifts away. The robot knows
only `odom`, so places are carried between the two through his own pose in each.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from olaf_console.posture import FARTHEST
from olaf_core import Array, rotations
from olaf_teleop.route import Route, inverse_pose

MOST_VISITORS = 100


def planar(pose: Any) -> Array:
    """x and y in m, and the heading in rad, of a `geometry_msgs/Pose`."""
    p, q = pose.position, pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    return np.array([p.x, p.y, yaw])


def compose(frame: Array, pose: Array) -> Array:
    """A planar `pose` that is measured from the pose `frame`, in the frame that this one is in."""
    return frame + rotations.turn(pose, frame[2])


def goal_view(goal: Any) -> dict[str, Any]:
    """A `GoalState` for the page, which draws it in `odom`."""
    return {
        "state": goal.state,
        "reason": goal.reason,
        "points": np.round(goal.points, 3).tolist(),
        "heading": round(goal.heading, 3) if math.isfinite(goal.heading) else None,
    }


class Floor:
    def __init__(self) -> None:
        # The origin of each frame, as a planar pose in the picture.
        self._frames = {name: np.zeros(3) for name in ("world", "odom", "base_link")}

    def locate(self, pictured: Array, in_odom: Array | None) -> None:
        """His planar pose in the picture, and that of the same moment in `odom`, if it is known."""
        if np.isfinite(pictured).all():
            self._frames["base_link"] = pictured
            if in_odom is not None and np.isfinite(in_odom).all():
                self._frames["odom"] = compose(pictured, inverse_pose(in_odom))

    def measured_in(self, frame: str, drawn: Route) -> Route:
        """A route that was drawn in the picture."""
        return drawn.seen_from(inverse_pose(self._frames[frame]))

    @property
    def odom(self) -> list[float]:
        """The planar pose of its origin in the picture."""
        x, y, yaw = self._frames["odom"].tolist()
        return [round(x, 2), round(y, 2), round(yaw, 3)]

    def visitors(self, frame: str, heads: Iterable[Any], height: float) -> list[list[float]]:
        """x, y, heading and height of each head that can be placed. `height` is his torso's."""
        if frame not in self._frames:
            return []
        above = height if frame == "base_link" else 0.0
        placed = (
            [*compose(self._frames[frame], pose), head.position.z + above]
            for head in list(heads)[:MOST_VISITORS]
            if np.isfinite(pose := planar(head)).all()
        )
        return [np.round(each, 2).tolist() for each in placed if math.hypot(*each) < FARTHEST]

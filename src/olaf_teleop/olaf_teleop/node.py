"""The teleop node: the operator's pad, velocities, gaze, goals and gait in, `puppet` out."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, get_args

import numpy as np
from geometry_msgs.msg import PoseStamped, Quaternion, Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry, Path
from rclpy.task import Future
from sensor_msgs.msg import Joy
from std_msgs.msg import String
from std_srvs.srv import Trigger

from olaf_core import rotations
from olaf_core.errors import OlafError
from olaf_msgs.msg import GoalState, Permit, PuppetInput, RobotStatus
from olaf_policy.controllers import DEFAULT
from olaf_ros import qos
from olaf_ros.cdr import stamp_in
from olaf_ros.joints import BadMessage
from olaf_ros.packed import pack
from olaf_ros.sensors import read_odometry
from olaf_ros.spinning import run
from olaf_ros.stamps import header_at, stamp_of
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick
from olaf_teleop.arbiter import OperatorInput
from olaf_teleop.route import MOST_POINTS, Route
from olaf_teleop.teleop import Service, Teleop

_LARGEST_PATH = 128 * MOST_POINTS  # bytes
_SAME_FRAME = {"": "odom", "base_footprint": "base_link"}


def path_message(route: Route | None, frame: str = "odom", stamp: int = 0) -> Path:
    """For `goal_path`, where None cancels. `goal_state` answers with this `stamp`, in ns."""
    path = Path(header=header_at(stamp, frame))
    if route:
        for x, y in route.points.tolist():
            path.poses.append(each := PoseStamped())
            each.pose.position.x, each.pose.position.y = x, y
        half = (route.heading or 0.0) / 2
        given = route.heading is not None
        each.pose.orientation = Quaternion(z=math.sin(half), w=math.cos(half) * given)
    return path


def read_route(poses: Sequence[Any]) -> Route:
    """The last pose gives the heading, unless its quaternion is all zero."""
    last = poses[-1].orientation
    quaternion = np.array([last.w, last.x, last.y, last.z])
    heading = None
    if largest := np.abs(quaternion).max():
        heading = float(rotations.heading(rotations.from_quaternion(quaternion / largest)))
    return Route(np.array([(each.position.x, each.position.y) for each in poses]), heading)


def read_puppet(message: Any) -> OperatorInput:
    return OperatorInput(
        velocity=np.array(message.velocity),
        walk=message.walk,
        posture=np.array(message.posture),
        gaze=np.array(message.gaze),
        head_roll=message.head_roll,
        presses=message.presses,
        clip=message.clip,
    )


class TeleopNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("teleop", **options)
        self._law = self.parameter("controller", DEFAULT, "The policy node's controller")

    def configure(self) -> None:
        teleop = self._teleop = Teleop(self.character, self.complain)
        self._puppet = self.publisher(PuppetInput, "puppet")
        self._triggers = {name: self.create_client(Trigger, name) for name in get_args(Service)}
        for client in self._triggers.values():
            self._configured.callback(self.destroy_client, client)
        self._permits = self.inbox(Permit, "permit")
        self._odom = self.inbox(Odometry, "odom")
        self._autonomy = self.inbox(PuppetInput, "autonomy/puppet")
        self._goal_state = self.publisher(GoalState, "goal_state", qos.LATCHED)
        self._goal_stamp, self._reported = 0, self._goal_news(0)
        teleop.gaits.load(self._law)
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(
            Joy,
            "joy",
            lambda joy: self._call(teleop.hear_joy(joy.axes, joy.buttons)),
            qos.SENSOR,
            overruled=lambda joy: self._call(teleop.hear_second_pad(joy.buttons)),
        )
        self.subscribe(Twist, "cmd_vel", self._on_twist, qos.NEWEST)
        self.subscribe(TwistStamped, "cmd_vel_stamped", self._on_stamped, qos.NEWEST)
        self.subscribe(Vector3, "cmd_gaze", self._on_gaze, qos.NEWEST)
        self.subscribe(String, "gait", lambda gait: teleop.hear_gait(gait.data), qos.NEWEST)
        self.subscribe(PoseStamped, "goal_pose", self._on_mark, qos.NEWEST)
        self._paths = self.polled(Path, "goal_path", depth=1)
        super().configure()

    def activate(self) -> None:
        namespace = self.get_namespace()
        option = "" if namespace == "/" else f" --namespace {namespace}"
        self.get_logger().info(f"for a gamepad or the keyboard, run `olaf teleop{option}` as well")

    def tick(self, tick: Tick) -> None:
        teleop, permit = self._teleop, self._permits.previous(tick)
        for data, _ in self._paths.take():
            self._on_path(data)
        if teleop.goal.walking and (odometry := self._odom.previous(tick)):
            with suppress(BadMessage):  # which counts as silence
                torso = read_odometry(odometry)
                teleop.hear_odometry(torso.position[0], torso.rotation[0])
        if asked := self._autonomy.previous(tick):
            teleop.hear_autonomy(read_puppet(asked))
        puppet = teleop.step(tick.time, tick.restarted, permit.walk if permit else None)
        self._puppet.publish(pack(PuppetInput, tick.stamp, **vars(puppet)))
        self._report_goal()

    def figures(self) -> dict[str, str]:
        teleop = self._teleop
        return {"gamepad": "connected" if teleop.pad.connected(teleop.time) else "silent"}

    def _on_status(self, status: RobotStatus) -> None:
        self._teleop.hear_status(status.mode, status.upright, status.reason)
        self._teleop.hear_stops(status.stops)
        self._teleop.hear_blocked(status.blocked)
        self._teleop.gaits.hear(status.gait)

    def _on_mark(self, mark: PoseStamped) -> None:
        self._on_goal(mark.header, [mark.pose])

    def _on_path(self, data: bytes) -> None:
        if len(data) > _LARGEST_PATH:
            self._goal_stamp = stamp_in(data)
            self._teleop.goal.refuse(f"the path has over {MOST_POINTS} poses")
        elif (path := self._paths.read(data)).poses:
            self._on_goal(path.header, [each.pose for each in path.poses])
        else:
            self._teleop.hear_goal(None)

    def _on_goal(self, header: Any, poses: Sequence[Any]) -> None:
        self._goal_stamp, frame = stamp_of(header), header.frame_id.removeprefix("/")
        try:
            self._teleop.hear_goal(read_route(poses), _SAME_FRAME.get(frame, frame[:100]))
        except OlafError as error:
            self._teleop.goal.refuse(str(error))

    def _goal_news(self, stamp: int) -> tuple[Any, ...]:
        goal = self._teleop.goal
        return stamp, goal.state, goal.reason, goal.route

    def _report_goal(self) -> None:
        goal, news = self._teleop.goal, self._goal_news(self._goal_stamp)
        if news == self._reported:
            return
        self._reported, route = news, goal.route
        if goal.state == "ended":
            self.complain("goal ended", goal.reason)
        state = pack(
            GoalState,
            self._goal_stamp,
            frame="odom",
            state=goal.state,
            reason=goal.reason,
            points=np.vstack([goal.start[:2], route.points]) if route else (),
            heading=math.nan if route is None or route.heading is None else route.heading,
        )
        self._goal_state.publish(state)

    def _on_gaze(self, gaze: Vector3) -> None:
        self._teleop.hear_gaze((gaze.x, gaze.y, gaze.z))

    def _on_stamped(self, message: TwistStamped) -> None:
        # It lasts from its arrival: senders often leave the stamp empty, or use another clock.
        self._on_twist(message.twist, "cmd_vel_stamped")

    def _on_twist(self, twist: Twist, topic: str = "cmd_vel") -> None:
        self._teleop.hear_velocity((twist.linear.x, twist.linear.y, twist.angular.z), topic)

    def _call(self, name: Service | None) -> None:
        if name and self._triggers[name].service_is_ready():
            answer = self._triggers[name].call_async(Trigger.Request())
            answer.add_done_callback(partial(self._on_answer, name))
        elif name:
            self.complain(f"{name} failed", "no node offers this service")

    def _on_answer(self, name: str, answer: Future) -> None:
        if not answer.result().success:
            self.complain(f"{name} refused", answer.result().message)


def main() -> None:
    run(TeleopNode)

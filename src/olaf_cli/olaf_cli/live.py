"""A show on a running robot, through its public topics and actions."""

import sys
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.duration import Duration

from olaf_animation.authoring.director import Director, Show
from olaf_cli.say import goal_of
from olaf_cli.watch import RobotWatch
from olaf_core import Array, rotations
from olaf_core.errors import OlafError, unknown_name
from olaf_msgs.action import PlayAnimation, Say
from olaf_msgs.msg import AnimationState
from olaf_ros import qos
from olaf_ros.client import Client, SentGoal
from olaf_ros.sensors import read_odometry

_DELIVERY = Duration(seconds=1)  # for the last messages, before the process ends


class LiveOutputs:
    """It waits until the robot is listening for everything that the show needs."""

    def __init__(self, client: Client, show: Show) -> None:
        self._client = client
        self._cmd_vel = client.publisher(Twist, "cmd_vel")
        self._look_at = client.publisher(PointStamped, "look_at")
        self._goals: dict[str, SentGoal] = {}
        self._looking = False
        client.action(PlayAnimation, "play_animation")
        if show.lines:
            client.action(Say, "say")

    def play(self, clip: str) -> None:
        request = PlayAnimation.Goal(name=clip)
        self._goals["clip"] = self._client.start(PlayAnimation, "play_animation", request)

    def say(self, sound: Array) -> None:
        self._goals["line"] = self._client.start(Say, "say", goal_of(sound))

    def look_at(self, point: Array, frame: str) -> None:
        message = PointStamped()
        message.header.frame_id, self._looking = frame, bool(frame)
        message.point.x, message.point.y, message.point.z = map(float, point)
        self._look_at.publish(message)

    def look_ahead(self) -> None:
        self.look_at(np.zeros(3), "")

    def drive(self, velocity: Array) -> None:
        twist = Twist()
        twist.linear.x, twist.linear.y, twist.angular.z = map(float, velocity)
        self._cmd_vel.publish(twist)

    @property
    def busy(self) -> bool:
        return any(goal.result is None and not goal.orphaned for goal in self._goals.values())

    def take_failures(self) -> list[str]:
        """Of the newest clip and line, since the show itself interrupts those before."""
        ended = {kind: goal.result for kind, goal in self._goals.items() if goal.result}
        self._goals = {kind: goal for kind, goal in self._goals.items() if kind not in ended}
        return [f"a {kind} failed: {end.reason}" for kind, end in ended.items() if not end.success]

    def halt(self) -> None:
        """The client cancels the clip and the line."""
        self.drive(np.zeros(3))
        if self._looking:
            self.look_ahead()
        for publisher in (self._cmd_vel, self._look_at):
            publisher.wait_for_all_acked(_DELIVERY)


def perform_live(client: Client, show: Show, timeout: float) -> bool:
    """Whether every cue was played. However this ends, he is told to stand still."""
    watch, cast = RobotWatch(client, timeout), LiveOutputs(client, show)
    clips = _newest(client, AnimationState, "animation_state", qos.LATCHED).clips
    for cue in show.script.cues:
        if cue.clip and cue.clip.lower() not in clips:
            mistake = unknown_name("clip", cue.clip, clips)
            raise OlafError(f"on the running robot: {mistake}; does --character name its folder?")
    if not watch.trouble:  # the estimator may not be running otherwise
        torso = read_odometry(_newest(client, Odometry, "odom", qos.NEWEST))
    if watch.trouble:
        raise OlafError(f"the show cannot start: {watch.trouble}")
    director = Director(show, cast, torso.position[0], float(rotations.heading(torso.rotation[0])))
    zero, now, whole = watch.time - show.start, show.start, True
    try:
        while not watch.trouble and (now < show.length or cast.busy):
            director.advance(now := watch.time - zero)
            for failure in cast.take_failures():
                print(f"olaf: at {now:.1f} s {failure}", file=sys.stderr)
                whole = False
            watch.next_tick()
    finally:
        cast.halt()
    if watch.trouble:
        print(f"olaf: the show stopped at {max(now, 0):.1f} s: {watch.trouble}", file=sys.stderr)
    return whole and not watch.trouble


def _newest(client: Client, kind: type, topic: str, profile: Any) -> Any:
    messages: list[Any] = []
    subscription = client.node.create_subscription(kind, topic, messages.append, profile)
    client.expect(topic, lambda: messages)
    client.node.destroy_subscription(subscription)
    return messages[-1]

"""A show's cues, sent to a running robot through its public topics and actions."""

import time
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped, Twist
from nav_msgs.msg import Path
from rclpy.duration import Duration
from std_msgs.msg import String

from olaf_core import TICK, Array
from olaf_core.errors import OlafError
from olaf_msgs.action import PlayAnimation, PlaySound, Say
from olaf_msgs.msg import GoalState
from olaf_ros import qos
from olaf_ros.client import Client
from olaf_ros.stamps import SECOND, header_at, stamp_of
from olaf_stage.director import Activity, Show
from olaf_teleop.node import path_message
from olaf_teleop.route import Route
from olaf_voice.sound import fingerprint, samples_of

_DELIVERY = Duration(seconds=1)  # for the last messages, before the process ends
_ANSWER_TIMEOUT = 5.0  # s of the robot's time, for the first word about a route
_GAIT_TIMEOUT = 3.0  # s of the robot's time, for `status` to name a new gait


class LiveOutputs:
    """It waits until the robot is listening for everything that the show needs, and has its music.

    Set `time` to the robot's, in s, before each `Director.advance`.
    """

    def __init__(self, client: Client, show: Show) -> None:
        self.time, self._client, cues = 0.0, client, show.script.cues
        topics = {"cmd_vel": Twist, "look_at": PointStamped}
        self._routes: dict[int, Any] = {}  # the newest `GoalState` for each stamp, in order
        if any(cue.route for cue in cues):
            topics["goal_path"] = Path
            client.node.create_subscription(GoalState, "goal_state", self._on_route, qos.LATCHED)
        if any(cue.gait for cue in cues):
            topics["gait"] = String
        self._publishers = {name: client.publisher(kind, name) for name, kind in topics.items()}
        self._looking = self._changed_gait = False
        self._awaited_gait, self._gait_deadline = "", 0.0
        self._route = 0  # the stamp of the last one that was sent
        client.action(PlayAnimation, "play_animation")
        if show.lines:
            client.action(Say, "say")
        self._names = {id(sound): fingerprint(sound) for sound in show.tracks.values()}
        for name, sound in show.tracks.items():
            request = PlaySound.Goal(sound=self._names[id(sound)], load=True, **samples_of(sound))
            if reason := client.run(PlaySound, "play_sound", request).reason:
                raise OlafError(f"the show cannot start: {name}: {reason}")

    def play(self, clip: str) -> Activity:
        return self._start(PlayAnimation, "play_animation", PlayAnimation.Goal(name=clip))

    def say(self, sound: Array) -> Activity:
        return self._start(Say, "say", Say.Goal(**samples_of(sound)))

    def play_track(
        self, sound: Array, delay: float, music: bool, volume: float, loop: bool
    ) -> Activity:
        header = header_at(round((self.time + TICK + delay) * SECOND))  # as late as a clip starts
        name = self._names[id(sound)]
        request = PlaySound.Goal(header=header, sound=name, music=music, volume=volume, loop=loop)
        return self._start(PlaySound, "play_sound", request)

    def look_at(self, point: Array, frame: str) -> None:
        message = PointStamped()
        message.header.frame_id, self._looking = frame, bool(frame)
        message.point.x, message.point.y, message.point.z = map(float, point)
        self._publishers["look_at"].publish(message)

    def look_ahead(self) -> None:
        self.look_at(np.zeros(3), "")

    def drive(self, velocity: Array) -> None:
        twist = Twist()
        twist.linear.x, twist.linear.y, twist.angular.z = map(float, velocity)
        self._publishers["cmd_vel"].publish(twist)

    def walk_to(self, route: Route, frame: str) -> Activity:
        stamp, deadline = time.time_ns(), self.time + _ANSWER_TIMEOUT
        self._publishers["goal_path"].publish(path_message(route, frame, stamp))

        def result() -> str | None:
            state = self._routes.get(stamp)
            if state is None:
                return "nothing answered on goal_state" if self.time > deadline else None
            if state.state != GoalState.WALKING:
                return str(state.reason)
            return None if next(reversed(self._routes)) == stamp else "another goal replaced it"

        self._route = stamp
        return Activity(result, self._cancel_route)

    def use_gait(self, name: str) -> None:
        self._changed_gait = True
        self._awaited_gait, self._gait_deadline = name, self.time + _GAIT_TIMEOUT
        self._publishers["gait"].publish(String(data=name))

    def gait_failures(self, gait: str) -> list[str]:
        """Call each tick with the gait in `status`. The topic has no answer, so only that tells."""
        wanted = self._awaited_gait
        if wanted.lower() == gait.lower():
            self._awaited_gait = ""
        elif wanted and self.time > self._gait_deadline:
            self._awaited_gait = ""
            return [f"he did not change to the gait {wanted}; has the running robot its policy?"]
        return []

    def halt(self, gait: str) -> None:
        """Stand still, look ahead, and go back to this gait. The client cancels its own goals."""
        self.drive(np.zeros(3))
        replaced = self._route in list(self._routes)[:-1]  # then the goal is another's
        if self._route and not replaced:
            self._cancel_route()
        if self._looking:
            self.look_ahead()
        if self._changed_gait:
            self.use_gait(gait)
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(_DELIVERY)

    def _start(self, kind: type, name: str, request: Any) -> Activity:
        goal = self._client.start(kind, name, request)

        def result() -> str | None:
            if goal.result is not None:
                return str(goal.result.reason)
            return f"the node that offered {name} has gone" if goal.orphaned else None

        return Activity(result, goal.cancel)

    def _cancel_route(self) -> None:
        self._publishers["goal_path"].publish(path_message(None))

    def _on_route(self, state: GoalState) -> None:
        self._routes[stamp_of(state.header)] = state

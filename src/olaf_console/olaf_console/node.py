"""The browser view's node."""

import math
import time
from typing import Any

import numpy as np
from action_msgs.srv import CancelGoal
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from olaf_animation.joystick import gaze_sticks
from olaf_console.acting import Acting, Cue
from olaf_console.calls import Calls
from olaf_console.panel import SERVICES, Panel
from olaf_console.reports import Reports
from olaf_console.scene import Scene
from olaf_console.server import Server
from olaf_core import rotations
from olaf_msgs.action import PlayAnimation, Say
from olaf_msgs.msg import AnimationState, RobotStatus
from olaf_ros import qos
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.spinning import run
from olaf_ros.streams import LATEST, Streams
from olaf_voice.library import list_sounds

FRAME = 0.04  # s, between two poses sent to the browser
HEAT_PERIOD = 0.5  # s, between two tables of temperatures


class ConsoleNode(OlafNode):
    """Serves the page while it is active, so that no button is ever shown that does nothing."""

    def __init__(self, **options: Any) -> None:
        super().__init__("console", **options)
        self._host = self.parameter("host", "127.0.0.1", "Address to serve on")
        self._secret = self.parameter(
            "secret", True, "Put a secret in the address; beyond loopback there is always one"
        )
        self._port = self.parameter(
            "port", 8080, "Port to serve on, or the next free one; 0 is any", (0, 65535)
        )
        self._picture = self.parameter("picture", True, "Start with him drawn between the panels")

    def configure(self) -> None:
        self._status, self._animation = RobotStatus(), AnimationState()
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(AnimationState, "animation_state", self._on_animation, qos.LATCHED)
        self._cmd_gaze = self.publisher(Vector3, "cmd_gaze")
        self._cmd_vel = self.publisher(Twist, "cmd_vel")
        self._push = self.publisher(Vector3, "sim/push")
        self._triggers = {name: self.create_client(Trigger, name) for name in SERVICES}
        self._cancel = self.create_client(Trigger, "cancel_animation")
        self._hush = self.create_client(CancelGoal, "say/_action/cancel_goal")
        for client in (*self._triggers.values(), self._cancel, self._hush):
            self._configured.callback(self.destroy_client, client)
        self._play = ActionClient(self, PlayAnimation, "play_animation")
        self._say = ActionClient(self, Say, "say")
        self._configured.callback(self._play.destroy)
        self._configured.callback(self._say.destroy)
        self._streams = Streams(
            self,
            (JointState, "joint_states", self._on_joints, qos.SENSOR),
            (Odometry, "sim/ground_truth", self._on_torso, LATEST),
            (Odometry, "odom", self._on_estimate, LATEST),
            (DiagnosticArray, "diagnostics", self._on_reports, QoSProfile(depth=100)),
        )
        self._configured.callback(self._streams.close)

    def activate(self) -> None:
        title = self.character.name.capitalize()
        self._server = Server(self._host, self._port, title, self._secret)
        self._scene = Scene(self._server, self.character, self._picture)
        self._panel = Panel(self._server.gui, self.character)
        sounds, sticks = list_sounds(self.character.folder), gaze_sticks(self.character)
        self._acting = Acting(self._server.gui, sounds, self._picture, sticks)
        self._reports = Reports(self.character.joints.names)
        self._calls = Calls(self._panel.show_answer, self._panel.show_asked)
        self._watching = False
        self._due = self._drawn = self._heat_drawn = -math.inf
        self._simulated = False
        moved = self._port not in (0, self._server.get_port())
        note = f" (port {self._port} is in use)" if moved else ""
        self.get_logger().info(f"the view is at {self._server.url}{note}")

    def deactivate(self) -> None:
        self._drive(allowed=False)
        self._streams.pause()
        self._server.stop()

    def figures(self) -> dict[str, str]:
        return {"url": self._server.url, "browsers": str(len(self._server.get_clients()))}

    def poll(self, now: float) -> float:
        self._call(now)
        if now >= self._due:
            self._watching = self._server.attended
            if self._watching:
                self._streams.read()
                self._show(now)
            else:
                self._streams.pause()
            self._drive(allowed=self._watching and self._current_status().upright)
            # One callback runs between two polls, so slow frames must leave them half the time.
            self._drawn, self._due = now, now + max(FRAME, 2 * (time.monotonic() - now))
        return max(self._due - time.monotonic(), 0.0) if self._watching else IDLE

    def _show(self, now: float) -> None:
        status = self._current_status()
        animation = self._animation if self._is_published("animation_state") else AnimationState()
        self._simulated = self._is_published("sim/ground_truth")
        self._panel.show_status(
            status.mode, status.reason, status.alarm, self._reports.notices(now)
        )
        restarts = self._triggers["sim/reset"].service_is_ready()
        self._panel.show_simulation(self._simulated, restarts)
        self._panel.show_pose_check(status.mode == RobotStatus.OFF and not restarts)
        self._acting.show_clips(animation.clips, animation.playing)
        if now - self._heat_drawn >= HEAT_PERIOD:
            self._heat_drawn = now
            self._panel.show_temperatures(*self._reports.temperatures(now))
        self._scene.show(self._acting.picture)
        if self._acting.picture:
            self._scene.draw(now - self._drawn)

    def _current_status(self) -> RobotStatus:
        # The last status of a supervisor that has gone would be a lie.
        return self._status if self._is_published("status") else RobotStatus()

    def _is_published(self, topic: str) -> bool:
        return bool(self.count_publishers(self.resolve_topic_name(topic)))

    def _drive(self, allowed: bool) -> None:
        drive, gaze = self._panel.drive, self._acting.gaze
        # A slider left up would have him walk off the moment he is back on his feet.
        if not allowed:
            if self._watching and (drive.moved or gaze.moved):
                mode = self._current_status().mode or "unknown"
                self._panel.show_answer("sliders", False, f"the mode is {mode}")
            drive.release()
            gaze.release()
        if (velocity := drive.command(self._server.answers)) is not None:
            twist = Twist()
            twist.linear.x, twist.linear.y, twist.angular.z = velocity.tolist()
            self._cmd_vel.publish(twist)
        if (shares := gaze.command(self._server.answers)) is not None:
            x, y, z = shares.tolist()
            self._cmd_gaze.publish(Vector3(x=x, y=y, z=z))
        while not self._panel.pushes.empty():
            x, y, z = rotations.turn(self._panel.pushes.get(), self._scene.heading).tolist()
            self._push.publish(Vector3(x=x, y=y, z=z))

    def _call(self, now: float) -> None:
        while not self._panel.calls.empty():
            name = self._panel.calls.get()
            self._calls.trigger(name, self._triggers[name], now)
        while not self._acting.cues.empty():
            self._cue(self._acting.cues.get(), now)
        self._calls.poll(now)

    def _cue(self, cue: Cue, now: float) -> None:
        if cue.kind == "cancel clip":
            self._calls.trigger(cue.kind, self._cancel, now)
        elif cue.kind == "cancel speech":
            if self._hush.service_is_ready():
                self._hush.call_async(CancelGoal.Request())  # no id: anyone's goal
        elif cue.kind == "clip":
            self._calls.start(cue.words, self._play, PlayAnimation.Goal(name=cue.words), now)
        elif cue.words:
            self._calls.start("say", self._say, Say.Goal(**{cue.kind: cue.words}), now)
        else:
            self._panel.show_answer("say", False, "type a line first")

    def _on_reports(self, reports: DiagnosticArray) -> None:
        for entry in reports.status:
            values = {pair.key: pair.value for pair in entry.values}
            level = ord(entry.level)
            self._reports.take(entry.name, level, entry.message, values, time.monotonic())

    def _on_animation(self, state: AnimationState) -> None:
        self._animation = state

    def _on_status(self, status: RobotStatus) -> None:
        self._status = status

    def _on_joints(self, state: JointState) -> None:
        self._scene.set_joints(state.name, state.position)

    def _on_torso(self, odometry: Odometry) -> None:
        p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        self._scene.set_torso(np.array([p.x, p.y, p.z]), np.array([q.w, q.x, q.y, q.z]))

    def _on_estimate(self, odometry: Odometry) -> None:
        if not self._simulated:
            self._on_torso(odometry)


def main() -> None:
    run(ConsoleNode)

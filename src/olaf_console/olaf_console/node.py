"""The console's node."""

import math
import time
from collections import defaultdict
from typing import Any, get_args

import numpy as np
from action_msgs.srv import CancelGoal
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from pydantic import ValidationError
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Float32, String
from std_srvs.srv import Trigger

from olaf_console.calls import Calls
from olaf_console.desk import Desk, page_settings
from olaf_console.guidance import Circumstances, advise, obstacles
from olaf_console.pages import KEPT_SOUNDS, TIMEOUT, Message, Pages, Service
from olaf_console.posture import Posture
from olaf_console.reports import Reports
from olaf_console.web import WebServer
from olaf_core import rotations
from olaf_msgs import msg
from olaf_msgs.action import PlayAnimation, Say
from olaf_ros import qos
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.spinning import run
from olaf_ros.stamps import stamp_of
from olaf_ros.streams import LATEST, Streams
from olaf_sim.scenes.schema import Scene

FRAME = 0.04  # s, between two frames sent to the pages
SURVEY = 0.25  # s, between two looks at the graph and at the temperatures
STEERING = ("joy", "cmd_vel", "cmd_vel_stamped")  # the topics on which others may drive him


class ConsoleNode(OlafNode):
    """Serves the page while it is active."""

    def __init__(self, **options: Any) -> None:
        super().__init__("console", **options)
        self._host = self.parameter("host", "127.0.0.1", "Address to serve on")
        self._secret = self.parameter(
            "secret", True, "Put a secret in the address; beyond loopback there is always one"
        )
        self._port = self.parameter(
            "port", 8080, "Port to serve on, or the next free one; 0 is any", (0, 65535)
        )
        self._picture = self.parameter("picture", True, "Start with him drawn")

    def configure(self) -> None:
        self._newest: dict[str, Any] = {}  # message, by topic
        self._heard: dict[str, float] = defaultdict(lambda: -math.inf)  # when, by topic
        self._scenery: list[dict[str, Any]] = []
        self.subscribe(msg.RobotStatus, "status", self._keeper("status"), qos.LATCHED)
        for kind, topic in (msg.AnimationState, "animation_state"), (msg.VoiceState, "voice_state"):
            self.subscribe(kind, topic, self._keeper(topic), qos.LATCHED)
        self.subscribe(String, "sim/scene", self._on_scene, qos.LATCHED)
        self._cmd_gaze = self.publisher(Vector3, "cmd_gaze")
        self._cmd_vel = self.publisher(Twist, "cmd_vel")
        self._push = self.publisher(Vector3, "sim/push")
        self._triggers = {name: self.create_client(Trigger, name) for name in get_args(Service)}
        self._triggers["cancel"] = self.create_client(Trigger, "cancel_animation")
        self._hush = self.create_client(CancelGoal, "say/_action/cancel_goal")
        for client in (*self._triggers.values(), self._hush):
            self._configured.callback(self.destroy_client, client)
        self._play = ActionClient(self, PlayAnimation, "play_animation")
        self._say = ActionClient(self, Say, "say")
        self._configured.callback(self._play.destroy)
        self._configured.callback(self._say.destroy)
        sampled = (
            (Odometry, "sim/ground_truth"),
            (Odometry, "odom"),
            (msg.PuppetInput, "puppet"),
            (msg.PolicyCommand, "policy_command"),
            (Float32, "animation_progress"),
        )
        self._streams = Streams(
            self,
            *((kind, topic, self._keeper(topic), LATEST) for kind, topic in sampled),
            (JointState, "joint_states", self._on_joints, qos.SENSOR),
            (msg.VoiceAudio, "voice_audio", self._on_audio, QoSProfile(depth=KEPT_SOUNDS)),
            (DiagnosticArray, "diagnostics", self._on_reports, QoSProfile(depth=100)),
        )
        self._configured.callback(self._streams.close)

    def activate(self) -> None:
        character, self._pages = self.character, Pages()
        self._desk, self._posture = Desk(character, self._pages), Posture(character)
        self._reports = Reports(character.joints.names)
        self._due = self._shown = self._surveyed = -math.inf
        self._watched = False
        self._server = WebServer(
            self._host,
            self._port,
            "console",
            character,
            page_settings(character) | {"picture": self._picture},
            self._pages.routes,
            self._pages.socket,
            self._secret,
        )
        note = "" if self._port in (0, self._server.port) else f" (port {self._port} is in use)"
        self.get_logger().info(f"the view is at {self._server.url}{note}")

    def deactivate(self) -> None:
        self._steer(time.monotonic(), walks=False, looks=False)
        self._streams.pause()
        self._server.stop()

    def figures(self) -> dict[str, str]:
        return {"url": self._server.url, "browsers": str(len(self._pages.open))}

    def poll(self, now: float) -> float:
        for message, calls in self._desk.commands():
            self._carry_out(message, calls, now)
        if now >= self._due:
            if self._pages.open:
                self._show(time.monotonic())
            elif self._watched:
                self._steer(now, walks=False, looks=False)
                self._streams.pause()
                self._reports = Reports(self.character.joints.names)
            self._watched = bool(self._pages.open)
            # One callback runs between two polls, so slow frames must leave them half the time.
            self._due = now + max(FRAME, 2 * (time.monotonic() - now))
        return max(self._due - time.monotonic(), 0.0) if self._watched else IDLE

    def _carry_out(self, message: Message, calls: Calls, now: float) -> None:
        command, words = message.command or "", message.words
        if command == "play":
            calls.start(command, self._play, PlayAnimation.Goal(name=words), now)
        elif command in ("say", "sound"):
            goal = Say.Goal(text=words) if command == "say" else Say.Goal(sound=words)
            calls.start(command, self._say, goal, now)
        elif command == "hush":
            if self._hush.service_is_ready():
                self._hush.call_async(CancelGoal.Request())  # no id: anyone's goal
        elif command == "push":
            x, y, _ = rotations.turn(np.array([*message.push, 0]), self._posture.heading).tolist()
            self._push.publish(Vector3(x=x, y=y))
        else:
            calls.trigger(command, self._triggers[command], now)

    def _steer(self, now: float, walks: bool, looks: bool) -> None:
        velocity, gaze = self._desk.steer(now, walks, looks)
        if velocity is not None:
            twist = Twist()
            twist.linear.x, twist.linear.y, twist.angular.z = velocity.tolist()
            self._cmd_vel.publish(twist)
        if gaze is not None:
            self._cmd_gaze.publish(Vector3(**dict(zip("xyz", gaze.tolist(), strict=True))))

    def _show(self, now: float) -> None:
        self._streams.read()
        if now - self._surveyed >= SURVEY:
            self._survey(now)
        self._follow_pose(now)
        status = self._latched("status", msg.RobotStatus)
        if self._reports.supervisor_is_silent(now):
            status = msg.RobotStatus()
        situation = Circumstances(
            status.mode,
            status.upright,
            status.alarm,
            status.blocked,
            status.awaits_confirmation,
            self._reports.objections,
            self._posture.lying and not status.upright,
            "sim/ground_truth" in self._published,
            "sim/reset" not in self._absent,
        )
        blocked = obstacles(situation) | self._absent
        self._steer(now, "walk" not in blocked, "gaze" not in blocked)
        animation = self._latched("animation_state", msg.AnimationState)
        progress = self._recent("animation_progress", now) if animation.playing else None
        voice = self._latched("voice_state", msg.VoiceState)
        frame = {
            "pose": self._posture.pose,
            "scenery": self._scenery if situation.simulated else [],
            "status": advise(situation)._asdict() | {"reason": status.reason},
            "obstacles": blocked,
            "offers": {"push": situation.simulated, "restart": situation.restarts},
            "notices": self._reports.notices(now),
            "heat": self._heat,
            "clips": list(animation.clips),
            "clip": {"name": animation.playing, "progress": _finite(progress and progress.data)},
            "audio": self._pages.sounds,
            "voice": {
                "sound": str(stamp_of(voice.header)),
                **{key: getattr(voice, key) for key in ("caption", "spoken", "loudspeaker")},
                **{key: _finite(getattr(voice, key)) for key in ("duration", "position")},
            },
        }
        self._desk.show(frame, status.mode, self._other_driver(now), now)
        self._shown = now

    def _survey(self, now: float) -> None:
        """Find out which topics and services exist."""
        topics = ("status", "animation_state", "voice_state", "sim/ground_truth")
        self._published = {t for t in topics if self.count_publishers(self.resolve_topic_name(t))}
        ready = {name: client.service_is_ready() for name, client in self._triggers.items()}
        ready |= {"play": self._play.server_is_ready(), "hush": self._hush.service_is_ready()}
        ready |= dict.fromkeys(("say", "sound"), self._say.server_is_ready())
        ready |= {"walk": self._cmd_vel.get_subscription_count() > 0}
        ready |= {"gaze": self._cmd_gaze.get_subscription_count() > 0, "estop": True}
        self._absent = {name: "No node offers this" for name, there in ready.items() if not there}
        self._heat, self._surveyed = self._reports.heat.report(now), now

    def _follow_pose(self, now: float) -> None:
        source = "sim/ground_truth" if "sim/ground_truth" in self._published else "odom"
        if odometry := self._newest.get(source):
            p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
            self._posture.set_torso((p.x, p.y, p.z), (q.w, q.x, q.y, q.z))
        if command := self._recent("policy_command", now):
            for joint, asked in zip(command.neck_name, command.neck_position, strict=False):
                held = self._posture.angles.get(joint, math.nan)
                self._reports.heat.compare(joint, asked, held, now - self._shown)

    def _other_driver(self, now: float) -> str:
        """Who makes him walk, if that is no page. Messages do not name their senders."""
        puppet = self._recent("puppet", now)
        walking = puppet and (puppet.walk or any(puppet.velocity))
        if not walking or self._desk.is_own(puppet.velocity, now):
            return ""
        senders = {
            f"{each.node_name} on {topic}"
            for topic in STEERING
            for each in self.get_publishers_info_by_topic(self.resolve_topic_name(topic))
            if each.node_name != self.get_name()
        }
        return " or ".join(sorted(senders)) or "another program"

    def _keeper(self, topic: str) -> Any:
        def keep(message: Any) -> None:
            self._newest[topic], self._heard[topic] = message, time.monotonic()

        return keep

    def _recent(self, topic: str, now: float) -> Any:
        return self._newest[topic] if now - self._heard[topic] < TIMEOUT else None

    def _latched(self, topic: str, kind: type) -> Any:
        """The last message of a node that has gone would be a lie."""
        return (topic in self._published and self._newest.get(topic)) or kind()

    def _on_joints(self, state: JointState) -> None:
        self._posture.set_joints(state.name, state.position)

    def _on_audio(self, audio: msg.VoiceAudio) -> None:
        if 0 < audio.rate < 2**30:
            self._pages.offer_sound(str(stamp_of(audio.header)), bytes(audio.samples), audio.rate)

    def _on_scene(self, scene: String) -> None:
        try:
            shapes = Scene.model_validate_json(scene.data).shapes()
        except ValidationError as error:
            self.complain("sim/scene", f"not drawn: {error.errors()[0]['msg']}")
        else:
            self._scenery = [shape._asdict() for shape in shapes]

    def _on_reports(self, reports: DiagnosticArray) -> None:
        for entry in reports.status:
            values = {pair.key: pair.value for pair in entry.values}
            level = ord(entry.level)
            self._reports.take(entry.name, level, entry.message, values, time.monotonic())


def _finite(value: float | None) -> float:
    return round(value, 3) if value and math.isfinite(value) else 0.0


def main() -> None:
    run(ConsoleNode)

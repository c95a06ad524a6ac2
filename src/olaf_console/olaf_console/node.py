"""The console's node."""

import math
import time
from collections import defaultdict, deque
from typing import Any, get_args

import numpy as np
from action_msgs.srv import CancelGoal
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseArray, Twist, Vector3
from nav_msgs.msg import Odometry, Path
from pydantic import ValidationError
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Float32, String
from std_srvs.srv import Trigger

from olaf_console.calls import Calls
from olaf_console.desk import Desk, page_settings
from olaf_console.floor import Floor, goal_view, planar
from olaf_console.guidance import Circumstances, advise, obstacles
from olaf_console.pages import KEPT_SOUNDS, TIMEOUT, FloorVerb, Message, Pages, Service
from olaf_console.posture import Posture
from olaf_console.reports import Reports
from olaf_console.route_saving import save_route, show_text
from olaf_console.tracks import TrackFiles
from olaf_console.web import WebServer
from olaf_core import rotations
from olaf_core.errors import OlafError
from olaf_msgs import msg
from olaf_msgs.action import PlayAnimation, Say
from olaf_ros import qos
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.spinning import run
from olaf_ros.stamps import header_at, stamp_of
from olaf_ros.streams import LATEST, Streams
from olaf_sim.scenes.schema import Scene
from olaf_stage.desk import ShowDesk
from olaf_teleop.gait_choice import GaitChoice
from olaf_teleop.node import path_message
from olaf_teleop.route import Route

FRAME = 0.04  # s, between two frames sent to the pages
SURVEY = 0.25  # s, between two looks at the graph and at the temperatures
STEERING = ("joy", "cmd_vel", "cmd_vel_stamped")  # the topics on which others may drive him
PEOPLE_SHOWN = 1.0  # s after their last message
LATCHED = {
    "status": msg.RobotStatus,
    "animation_state": msg.AnimationState,
    "voice_state": msg.VoiceState,
    "goal_state": msg.GoalState,
    "autonomy/state": msg.AutonomyState,
}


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
        self._gaits, self._shows = GaitChoice(self.character), ShowDesk(self, self.character)
        self._configured.callback(self._shows.close)
        self._gaits.load()
        self._tracks = TrackFiles()
        for topic, kind in LATCHED.items():
            self.subscribe(kind, topic, self._keeper(topic), qos.LATCHED)
        self.subscribe(String, "sim/scene", self._on_scene, qos.LATCHED)
        self._cmd_gaze = self.publisher(Vector3, "cmd_gaze")
        self._cmd_vel = self.publisher(Twist, "cmd_vel")
        self._push = self.publisher(Vector3, "sim/push")
        self._goal_path = self.publisher(Path, "goal_path")
        self._move_visitor = self.publisher(PointStamped, "sim/move_visitor")
        self._choices = {
            "gait": self.publisher(String, "gait"),
            "mood": self.publisher(String, "autonomy/mood"),
        }
        self._triggers = {name: self.create_client(Trigger, name) for name in get_args(Service)}
        self._triggers["cancel"] = self.create_client(Trigger, "cancel_animation")
        self._hushes = [
            self.create_client(CancelGoal, f"{action}/_action/cancel_goal")
            for action in ("say", "play_sound")
        ]
        for client in (*self._triggers.values(), *self._hushes):
            self._configured.callback(self.destroy_client, client)
        self._play = ActionClient(self, PlayAnimation, "play_animation")
        self._say = ActionClient(self, Say, "say")
        self._configured.callback(self._play.destroy)
        self._configured.callback(self._say.destroy)
        sampled = (
            (Odometry, "sim/ground_truth"),
            (PoseArray, "people"),
            (PoseArray, "sim/visitors"),
            (msg.PuppetInput, "puppet"),
            (msg.PolicyCommand, "policy_command"),
            (Float32, "animation_progress"),
        )
        self._streams = Streams(
            self,
            *((kind, topic, self._keeper(topic), LATEST) for kind, topic in sampled),
            (Odometry, "odom", self._on_odometry, qos.SENSOR),
            (JointState, "joint_states", self._on_joints, qos.SENSOR),
            (msg.VoiceAudio, "voice_audio", self._on_audio, QoSProfile(depth=KEPT_SOUNDS)),
            (msg.TrackAudio, "track_audio", self._tracks.offer, QoSProfile(depth=64)),
            (DiagnosticArray, "diagnostics", self._on_reports, QoSProfile(depth=100)),
        )
        self._configured.callback(self._streams.close)

    def activate(self) -> None:
        character, self._pages = self.character, Pages()
        self._desk, self._posture = Desk(character, self._pages), Posture(character)
        self._reports = Reports(character.joints.names)
        self._due = self._shown = self._surveyed = -math.inf
        self._watched = False
        self._floor = Floor()
        self._odometry: deque[Odometry] = deque(maxlen=10)
        self._drawn: Route | None = None  # the last mark or path, from where he stood
        self._drawn_show = self._saved = ""
        self._own_goal: int | None = None  # the stamp of a page's, until he is told to stop
        self._server = WebServer(
            self._host,
            self._port,
            "console",
            character,
            page_settings(character) | {"picture": self._picture},
            self._pages.routes + self._tracks.routes,
            self._pages.socket,
            self._secret,
        )
        note = "" if self._port in (0, self._server.port) else f" (port {self._port} is in use)"
        self.get_logger().info(f"the view is at {self._server.url}{note}")

    def deactivate(self) -> None:
        self._shows.stop()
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
            for client in self._hushes:
                if client.service_is_ready():
                    client.call_async(CancelGoal.Request())  # no id: anyone's goal
        elif command == "push":
            x, y, _ = rotations.turn(np.array([*message.push, 0]), self._posture.heading).tolist()
            self._push.publish(Vector3(x=x, y=y))
        elif command in self._choices:
            self._choices[command].publish(String(data=words))
        elif command == "run_show":
            calls.refused(command, self._shows.run(words))
        elif command in ("go", "stop_show"):
            calls.refused(command, self._shows.go() if command == "go" else self._shows.stop())
        elif command in get_args(FloorVerb):
            try:
                self._on_floor(message)
            except OlafError as error:
                calls.refused(command, str(error))
        else:
            calls.trigger(command, self._triggers[command], now)

    def _on_floor(self, message: Message) -> None:
        if message.command == "walk_to":
            route = Route(np.array(message.points), message.heading)
            self._own_goal = time.time_ns()
            in_odom = self._floor.measured_in("odom", route)
            self._goal_path.publish(path_message(in_odom, "odom", self._own_goal))
            self._drawn = self._floor.measured_in("base_link", route)
            self._drawn_show, self._saved = show_text(self._drawn), ""
        elif message.command == "cancel_walk":
            self._goal_path.publish(path_message(None))
        elif message.command == "move_visitor":
            place = PointStamped(header=header_at(0, "world"))
            place.point.x, place.point.y = map(float, message.points[0])
            self._move_visitor.publish(place)
        elif self._drawn:
            self._saved = save_route(self.character, message.words, self._drawn)

    def _steer(self, now: float, walks: bool, looks: bool) -> None:
        velocity, gaze = self._desk.steer(now, walks, looks)
        goal = self._newest.get("goal_state")
        own = goal and stamp_of(goal.header) == self._own_goal and goal.state == "walking"
        if own and (not walks or self._desk.abandoned(now)):
            self._own_goal = None
            self._goal_path.publish(path_message(None))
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
        status = self._latched("status")
        if self._reports.supervisor_is_silent(now):
            status = msg.RobotStatus()
        goal, autonomy = self._latched("goal_state"), self._latched("autonomy/state")
        shows = self._shows.state(now)
        self._gaits.hear(status.gait)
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
            goal.state == "walking",
            shows["playing"],
            shows["waiting"],
            self._reports.can_rise,
        )
        blocked = obstacles(situation) | self._absent
        self._steer(now, "walk" not in blocked, "gaze" not in blocked)
        animation = self._latched("animation_state")
        progress = self._recent("animation_progress", now) if animation.playing else None
        voice = self._latched("voice_state")
        frame = {
            "pose": self._posture.pose,
            "scenery": self._scenery if situation.simulated else [],
            "status": advise(situation)._asdict() | {"reason": status.reason},
            "obstacles": blocked,
            "offers": {
                "push": situation.simulated,
                "restart": situation.restarts,
                "rise": situation.can_rise,
                "visitors": "move_visitor" not in self._absent,
            },
            "gaits": self._gaits.names,
            "gait": status.gait,
            "goal": goal_view(goal),
            "odom": self._floor.odom,
            "drawn": self._drawn_show,
            "saved": self._saved,
            "visitors": self._visitors(now),
            "shows": shows,
            "autonomy": {key: getattr(autonomy, key) for key in ("moods", "mood", "remark")},
            "notices": self._reports.notices(now),
            "heat": self._heat,
            "clips": list(animation.clips),
            "clip": {"name": animation.playing, "progress": _finite(progress and progress.data)},
            "audio": self._pages.sounds,
            "tracks": self._tracks.frame(voice.tracks),
            "voice": {
                "sound": str(stamp_of(voice.header)),
                **{key: getattr(voice, key) for key in ("caption", "spoken", "loudspeaker")},
                **{key: _finite(getattr(voice, key)) for key in ("duration", "position")},
            },
        }
        leaders = {
            f"the show {situation.show}": situation.show,
            "a mark or a path": situation.on_his_way,
            "autonomy": autonomy.mood,
        }
        leader = next((name for name, leads in leaders.items() if leads), "")
        self._desk.show(frame, status.mode, self._other_driver(now, leader), now)
        self._shown = now

    def _survey(self, now: float) -> None:
        """Find out which topics and services exist."""
        topics = (*LATCHED, "sim/ground_truth")
        self._published = {t for t in topics if self.count_publishers(self.resolve_topic_name(t))}
        ready = {name: client.service_is_ready() for name, client in self._triggers.items()}
        ready |= {"play": self._play.server_is_ready(), "hush": self._hushes[0].service_is_ready()}
        ready |= dict.fromkeys(("say", "sound"), self._say.server_is_ready())
        sent = {"walk": self._cmd_vel, "gaze": self._cmd_gaze, "walk_to": self._goal_path}
        sent |= self._choices | {"move_visitor": self._move_visitor}
        ready |= {name: each.get_subscription_count() > 0 for name, each in sent.items()}
        ready |= {"estop": True}
        self._absent = {name: "No node offers this" for name, there in ready.items() if not there}
        self._heat, self._surveyed = self._reports.heat.report(now), now

    def _follow_pose(self, now: float) -> None:
        source = "sim/ground_truth" if "sim/ground_truth" in self._published else "odom"
        if odometry := self._newest.get(source):
            p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
            self._posture.set_torso((p.x, p.y, p.z), (q.w, q.x, q.y, q.z))
            same = (e for e in self._odometry if e.header.stamp == odometry.header.stamp)
            in_odom = odometry if source == "odom" else next(same, None)
            self._floor.locate(planar(odometry.pose.pose), in_odom and planar(in_odom.pose.pose))
        if command := self._recent("policy_command", now):
            for joint, asked in zip(command.neck_name, command.neck_position, strict=False):
                held = self._posture.angles.get(joint, math.nan)
                self._reports.heat.compare(joint, asked, held, now - self._shown)

    def _visitors(self, now: float) -> list[list[float]]:
        for topic in ("sim/visitors", "people"):  # the simulator's own do not sway with him
            if now - self._heard[topic] < PEOPLE_SHOWN:
                heads, height = self._newest[topic], self._posture.pose[2]
                return self._floor.visitors(heads.header.frame_id, heads.poses, height)
        return []

    def _other_driver(self, now: float, leader: str) -> str:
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
        return leader or " or ".join(sorted(senders)) or "another program"

    def _keeper(self, topic: str) -> Any:
        def keep(message: Any) -> None:
            self._newest[topic], self._heard[topic] = message, time.monotonic()

        return keep

    def _recent(self, topic: str, now: float) -> Any:
        return self._newest[topic] if now - self._heard[topic] < TIMEOUT else None

    def _latched(self, topic: str) -> Any:
        """The last message of a node that has gone would be a lie."""
        return (topic in self._published and self._newest.get(topic)) or LATCHED[topic]()

    def _on_odometry(self, odometry: Odometry) -> None:
        self._newest["odom"] = odometry
        self._odometry.append(odometry)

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

"""The animation node: `puppet`, `look_at` and `play_animation` in; command and show pose out."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile
from std_msgs.msg import Float32, String

from olaf_animation.clip import Cue
from olaf_animation.clip_file import MAX_CUES
from olaf_animation.engine import Engine, Performance
from olaf_animation.inputs import Body, Puppet, Stride
from olaf_animation.journal import JournalledEngine
from olaf_animation.presses import Presses
from olaf_animation.requests import Requests
from olaf_animation.vetting import Vetting
from olaf_core.errors import OlafError
from olaf_msgs import msg
from olaf_msgs.action import PlayAnimation
from olaf_ros import qos
from olaf_ros.actions import Goal, action_server
from olaf_ros.joints import BadMessage, finite, in_order
from olaf_ros.packed import pack, pack_command
from olaf_ros.parameters import SEEDS
from olaf_ros.sensors import read_odometry
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, header_at, stamp_of
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick

LOOK_PERIOD = SECOND // 2  # between two looks at the clips' folder
PROGRESS_PERIOD = SECOND // 10  # between two `animation_progress` while a clip plays
SWITCH_INTERVAL = 0.0005  # s that the thread which reads clips may keep a tick waiting at a time


def answer(
    engine: Engine,
    tick: Tick,
    message: Any,
    odometry: Any,
    policy: Any,
    complain: Callable[[str, str], None],
) -> Performance:
    """Step on one tick's `puppet`, `odom` and `policy_state`. Any may be missing or unusable."""
    puppet, body, stride, states = None, None, None, tick.states
    try:
        puppet = message and Puppet(
            velocity=finite("velocity", message.velocity)[0],
            walk=message.walk,
            posture=finite("posture", message.posture)[0],
            gaze=finite("gaze", message.gaze)[0],
            head_roll=finite("head_roll", [message.head_roll]).item(),
            gait=message.gait,
        )
    except BadMessage as error:
        complain("puppet", f"dropped, because {error}")
    try:
        if odometry and engine.looking:
            (neck,) = in_order(engine.character.neck.names, states.name, position=states.position)
            body = Body.of(read_odometry(odometry), neck)
    except BadMessage as error:
        complain("look_at", f"he cannot follow it, because {error}")
    try:
        if policy:
            finite("phase or velocity", [policy.phase, *policy.velocity])
            stride = Stride.of(policy)
    except BadMessage as error:
        complain("policy_state", f"dropped, because {error}")
    performance = engine.step(tick.time, puppet, body, stride)
    if performance.refused_gait:
        complain("gait refused", performance.refused_gait)
    return performance


class AnimationNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("animation", **options)
        self._seed = self.parameter("seed", 0, "Of the blinks and the idle eye movements", SEEDS)
        self._policies = self.parameter(
            "policies", "", "A folder with clip.onnx, as the policy has"
        )
        self._rehearsed_only = self.parameter(
            "rehearsed_only", True, "Refuse a whole-body clip that has not passed `olaf rehearse`"
        )
        self._whole_body = self.parameter(
            "whole_body", True, "The policy node's controller can do whole-body clips"
        )
        if self._seed < 0:
            raise OlafError(f"parameter 'seed' must be zero or more, found {self._seed}")

    def configure(self) -> None:
        self._engine = JournalledEngine(self.character, self._seed)
        policies = Path(self._policies) if self._policies else None
        self._engine.vet = Vetting(self.character, policies, self._rehearsed_only, self._whole_body)
        self._requests = Requests(self._engine)
        self._configured.callback(self._requests.close)
        self._stamp = self._looked = self._progressed = 0
        self._stops: int | None = None  # as `status` last counted them
        self._presses = Presses(self._engine)
        self._announced: tuple[list[str], str] | None = None
        self._command = self.publisher(msg.PolicyCommand, "policy_command")
        self._pose = self.publisher(msg.ShowPose, "show_pose")
        self._cues = self.publisher(msg.SoundCue, "sound_cues", QoSProfile(depth=MAX_CUES + 1))
        self._state = self.publisher(msg.AnimationState, "animation_state", qos.LATCHED)
        self._progress = self.publisher(Float32, "animation_progress")
        self._calls = self.publisher(String, "animation_calls")
        self._puppet = self.inbox(msg.PuppetInput, "puppet")
        self._odom = self.inbox(Odometry, "odom")
        self._policy = self.inbox(msg.PolicyState, "policy_state")
        self.subscribe(msg.RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(PointStamped, "look_at", self._on_look_at, qos.NEWEST)
        self.subscribe(msg.Speech, "speech", self._on_speech)
        self.serve("cancel_animation", self._cancel)
        server = action_server(self, PlayAnimation, "play_animation", self._on_goal)
        self._configured.callback(server.destroy)
        super().configure()

    def activate(self) -> None:
        for name, problem in self._engine.gaits.broken.items():
            self.complain(f"gait {name} moves no arms or face", problem)
        self._announce()

    def deactivate(self) -> None:
        self._requests.end_all("the animation node was stopped")
        self._send_cues(self._engine.step(self._stamp / SECOND).cues)
        self._announce()

    def figures(self) -> dict[str, str]:
        broken = {"clip": self._engine.library.broken, "gait": self._engine.gaits.broken}
        return {f"broken {kind} {n}": why for kind in broken for n, why in broken[kind].items()}

    def tick(self, tick: Tick) -> None:
        self._stamp, neck, gaits = tick.stamp, self.character.neck.names, self._engine.gaits.names
        if tick.restarted:
            self._engine.reset()
        self._requests.start()
        if puppet := self._puppet.previous(tick):
            try:
                self._presses.hear(puppet.presses, puppet.clip)
            except OlafError as error:
                self.complain("clip refused", str(error))
        if calls := self._engine.take_journal(tick.stamp):
            self._calls.publish(String(data=calls))
        odometry, policy = self._odom.previous(tick), self._policy.previous(tick)
        performance = answer(self._engine, tick, puppet, odometry, policy, self.complain)
        self._send_cues(performance.cues)
        self._command.publish(pack_command(tick.stamp, performance.command, neck, gaits))
        # The pose goes after them, since it lets the simulator start the tick that reads them.
        names, pose = self._engine.pose_names, performance.pose
        self._pose.publish(pack(msg.ShowPose, tick.stamp, name=names, position=pose))
        self._announce()
        self._requests.answer()
        if abs(tick.stamp - self._looked) >= LOOK_PERIOD:
            self._looked = tick.stamp
            self._requests.look()

    def _cancel(self) -> tuple[bool, str]:
        """Whoever started it: a clip from the gamepad has no goal to cancel."""
        playing = self._engine.playing
        self._requests.end_all("cancelled")
        return True, f"cancelled '{playing.name}'" if playing else "nothing was playing"

    def _on_goal(self, goal: Goal) -> None:
        if self.active:
            self._requests.add(goal, goal.request.name)
        else:
            goal.end("the animation node is not active")

    def _on_status(self, status: msg.RobotStatus) -> None:
        self._engine.set_mode(status.mode)
        stopped, self._stops = self._stops not in (None, status.stops), status.stops
        if stopped and (playing := self._engine.playing) and playing.track.routine:
            self._engine.cancel("he was told to stop")
        if self._engine.refusal:  # at once, since the fault may be that no more ticks come
            self._requests.end_all(self._engine.refusal)
            self._announce()

    def _on_look_at(self, message: PointStamped) -> None:
        point, frame = (message.point.x, message.point.y, message.point.z), message.header.frame_id
        try:
            if frame or any(point):
                self._engine.look_at(point, frame.removeprefix("/"))
            else:
                self._engine.look_ahead()
        except OlafError as error:
            self.complain("look_at refused", str(error))

    def _on_speech(self, speech: msg.Speech) -> None:
        self._engine.speak(stamp_of(speech.header) / SECOND, speech.openness)

    def _send_cues(self, cues: list[Cue]) -> None:
        for time, sound in cues:
            self._cues.publish(msg.SoundCue(header=header_at(round(time * SECOND)), name=sound))

    def _announce(self) -> None:
        while self._requests.problems:
            name, problem = self._requests.problems.pop(0)
            self.complain(f"clip {name} skipped", problem)
        while self._requests.notices:
            self.get_logger().info(self._requests.notices.pop(0))
        playing = self._engine.playing
        clips, name = state = self._engine.library.names, playing.name if playing else ""
        due = abs(self._stamp - self._progressed) >= PROGRESS_PERIOD or state != self._announced
        if playing and due:
            self._progressed = self._stamp
            self._progress.publish(Float32(data=playing.progress))
        if state != self._announced:
            self._announced, header = state, header_at(self._stamp)
            self._state.publish(msg.AnimationState(header=header, clips=clips, playing=name))


def main() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL)
    run(AnimationNode)

"""The simulator node: a driver's topics, with a simulated robot behind them."""

import math
import sys
import time
from functools import partial
from typing import Any, cast, get_args

import numpy as np
from geometry_msgs.msg import PointStamped, PoseArray, Vector3
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import String

from olaf_core import TICK, Array
from olaf_core.deadlines import STEP
from olaf_core.errors import OlafError, unknown_name
from olaf_core.signals import Targets
from olaf_core.urdf import to_urdf
from olaf_motion.standing import neutral_pose
from olaf_msgs.msg import (
    ActuatorStates,
    JointTargets,
    Permit,
    PolicyCommand,
    PolicyState,
    PuppetInput,
)
from olaf_ros import qos
from olaf_ros.heads import pack_heads
from olaf_ros.intake import TargetIntake
from olaf_ros.joints import BadMessage
from olaf_ros.lifecycle import OlafNode
from olaf_ros.packed import pack_imu, pack_odometry, pack_states
from olaf_ros.sensors import read_vector
from olaf_ros.spinning import run
from olaf_ros.stamps import header_at, stamp_of
from olaf_sim import Simulator
from olaf_sim.pacer import LOCKSTEP_TIMEOUT, Pacer
from olaf_sim.robot import SimulatedRobot
from olaf_sim.scenes import load_scene
from olaf_sim.visitors import MAX_VISITORS, Visitors

ASK_AGAIN = 0.05  # s, between repeats of the first tick
MAX_PUSH = 10.0  # m/s on each axis; far more would throw the physics off
MAX_DRAG = 100.0  # m from the origin, on each axis
PEOPLE_PERIOD = 5  # ticks between two messages on `people`

# Who answers a tick, and on which topic.
ANSWERS = {
    "policy_state": "policy",  # which follows its targets
    "policy_command": "animation",
    "show/targets": "show",
    "puppet": "teleop",
    "permit": "supervisor",
    "autonomy/puppet": "autonomy",  # where there is one
}
TIMESTEP = 0.004  # s; at the evaluation's 2 ms, two slow cores fall behind real time


class SimulatorNode(OlafNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", **options)
        self._lockstep = self.parameter(
            "lockstep", False, "Take each tick as soon as the last is answered, not in real time"
        )
        self._duration = self.seconds_parameter(
            "duration", 0.0, "Simulated time after which the node exits, or 0 for never"
        )
        sim = self.parameter("sim", "mujoco", "The physics engine: mujoco or gazebo")
        if sim not in get_args(Simulator):
            raise OlafError(f"parameter 'sim': {unknown_name('engine', sim, get_args(Simulator))}")
        self._sim = cast(Simulator, sim)
        self._scene = self.parameter(
            "scene", "", "A shipped scene's name or a scene file; empty for a bare, level floor"
        )
        self._visitor_count = self.parameter(
            "visitors", 0, "How many people move about him", (0, MAX_VISITORS)
        )
        self._autonomous = self.parameter("autonomous", False, "Wait for the autonomy node as well")
        self._stamp = 0  # ns
        self._failure = ""  # of an engine in another process

    def configure(self) -> None:
        scene = load_scene(self._scene, self.character)
        self._robot = SimulatedRobot(self.character, timestep=TIMESTEP, sim=self._sim, scene=scene)
        self._pose = neutral_pose(self.character)
        nodes = [node for node in ANSWERS.values() if self._autonomous or node != "autonomy"]
        self._pacer = Pacer(nodes, self._lockstep)
        self._epoch = time.time_ns() // 1_000_000 % 2**31  # unlike that of any earlier process

        self._clock_topic = self.publisher(Clock, "/clock")
        self._imu = self.publisher(Imu, "imu/data")
        self._body_states = self.publisher(ActuatorStates, "body/states")
        self._show_states = self.publisher(ActuatorStates, "show/states")
        self._joint_states = self.publisher(JointState, "joint_states")
        self._truth = self.publisher(Odometry, "sim/ground_truth")
        description = self.publisher(String, "robot_description", qos.LATCHED)
        description.publish(String(data=to_urdf(self.character)))
        scenery = self.publisher(String, "sim/scene", qos.LATCHED)
        scenery.publish(String(data=scene.model_dump_json()))

        for topic in ("body/targets", "show/targets"):
            self.subscribe(JointTargets, topic, partial(self._on_targets, topic))
        answers = {"puppet": PuppetInput, "policy_command": PolicyCommand}
        if self._autonomous:
            answers["autonomy/puppet"] = PuppetInput
        for topic, kind in (answers | {"policy_state": PolicyState}).items():
            self.subscribe(kind, topic, partial(self._on_answer, topic))
        self.subscribe(Permit, "permit", self._on_permit)
        self.subscribe(Vector3, "sim/push", self._on_push)
        self.serve("sim/reset", self._on_reset)
        if self._visitor_count:
            self._people = self.publisher(PoseArray, "people")
            self._true_people = self.publisher(PoseArray, "sim/visitors")
            self.subscribe(PointStamped, "sim/move_visitor", self._on_drag, qos.NEWEST)

    def activate(self) -> None:
        self._stand_at_origin()
        self.get_logger().info(f"physics by {self._sim}, at steps of {TIMESTEP * 1000:g} ms")

    def deactivate(self) -> None:
        self._robot.engine.close()
        pacer = self._pacer
        self.get_logger().info(
            f"simulated {pacer.ticks * TICK:.2f} s in {pacer.elapsed:.2f} s: real-time factor "
            f"{pacer.real_time_factor:.2f}, {pacer.late} of {pacer.ticks} ticks answered late"
        )

    def poll(self, now: float) -> float:
        if self._failure:
            self.get_logger().error(self._failure)
            sys.exit(1)
        if self._held_since is not None:
            return self._hold(now, now - self._held_since)
        if self._pacer.wait(now) == 0:
            try:
                self._advance(now)
            except OlafError as error:
                self._failure = str(error)
        return self._pacer.wait(time.monotonic())

    def figures(self) -> dict[str, str]:
        pacer = self._pacer
        return {"real_time_factor": f"{pacer.real_time_factor:.2f}", "late_ticks": str(pacer.late)}

    def _stand_at_origin(self) -> None:
        self._robot.reset(self._pose)
        self._measurement = self._robot.measure()
        self._visitors = Visitors(self._visitor_count)
        self._epoch += 1
        self._stamp += STEP  # so that no answer to the last epoch passes for one to this
        self._intakes = {
            "body/targets": TargetIntake(self.character.body, self._stamp, latch=True),
            "show/targets": TargetIntake(self.character.show, self._stamp, latch=False),
        }
        self._pacer.restart()
        self._held_since: float | None = time.monotonic()
        self._asked = -math.inf

    def _hold(self, now: float, held: float) -> float:
        """Repeat the first tick, with time stopped, until everyone is ready to balance him."""
        ready = not self._pacer.missing and self._intakes["body/targets"].permitted
        if ready or held > LOCKSTEP_TIMEOUT:
            self._held_since = None
            self._pacer.start_clock(now)
            return 0.0
        if now - self._asked >= ASK_AGAIN:
            self._asked = now
            self._publish()
        return ASK_AGAIN

    def _advance(self, now: float) -> None:
        for node in self._pacer.advance(now):
            self.complain(node, f"no answer within {self._pacer.timeout:g} s; going on without it")
        self._robot.step(self._targets("body/targets").joined(self._targets("show/targets")))
        self._measurement = self._robot.measure()
        self._stamp += STEP
        if self._visitor_count and self._pacer.ticks % PEOPLE_PERIOD == 0:
            self._move_visitors()
        self._publish()
        self.finished = 0 < self._duration <= (self._pacer.ticks + 0.5) * TICK

    def _move_visitors(self) -> None:
        """They are published as a tracker on the robot would see them, and as they truly are."""
        if self.count_publishers(self._people.topic_name) > 1:
            return  # they give way to a real tracker
        torso = self._robot.torso()
        position, rotation = torso.position[0], torso.rotation[0]
        self._visitors.step(PEOPLE_PERIOD * TICK, complex(*position[:2]))
        heads, facing = self._visitors.heads()
        seen = (heads - position) @ rotation, facing @ rotation
        self._people.publish(pack_heads(self._stamp, "base_link", *seen))
        self._true_people.publish(pack_heads(self._stamp, "world", heads, facing))

    def _targets(self, topic: str) -> Targets:
        intake = self._intakes[topic]
        was_lost = intake.lost
        targets = intake.targets(self._stamp)
        if intake.lost and not was_lost:
            self.complain(f"damping {topic}", intake.lost)
        return targets

    def _publish(self) -> None:
        stamp, character, measured = self._stamp, self.character, self._measurement
        body, show = slice(len(character.body)), slice(len(character.body), None)
        show_states, body_states = (
            pack_states(stamp, self._epoch, measured.of(part), character.joints.names[part])
            for part in (show, body)
        )
        self._clock_topic.publish(Clock(clock=header_at(stamp).stamp))
        # The body state starts the tick, so what the tick reads goes before it.
        self._imu.publish(pack_imu(stamp, measured))
        self._show_states.publish(show_states)
        self._body_states.publish(body_states)
        # These compete with the policy for a core, so they are made only for a listener.
        if self._joint_states.get_subscription_count():
            self._publish_joints()
        if self._truth.get_subscription_count():
            self._truth.publish(pack_odometry(stamp, "world", self._robot.torso()))

    def _publish_joints(self) -> None:
        joints = self._robot.drivetrain.at_joints(self._measurement)
        self._joint_states.publish(
            JointState(
                header=header_at(self._stamp),
                name=self.character.joints.names,
                position=joints.position[0].tolist(),
                velocity=joints.velocity[0].tolist(),
                effort=joints.torque[0].tolist(),
            )
        )

    def _on_answer(self, topic: str, message: Any) -> None:
        current = stamp_of(message.header) == self._stamp
        self._pacer.heard(ANSWERS[topic], current, time.monotonic())

    def _on_targets(self, topic: str, message: JointTargets) -> None:
        try:
            self._intakes[topic].offer(message, self._stamp)
        except BadMessage as error:
            if self._held_since is None:  # answers to the last epoch are still under way
                self.complain(topic, f"refused, because {error}")
        if topic in ANSWERS:
            self._on_answer(topic, message)

    def _on_permit(self, permit: Permit) -> None:
        for intake in self._intakes.values():
            intake.permit(permit, self._stamp)
        self._on_answer("permit", permit)

    def _on_push(self, message: Vector3) -> None:
        self._robot.push(read_push(self, message))

    def _on_drag(self, message: PointStamped) -> None:
        x, y = message.point.x, message.point.y
        if message.header.frame_id in ("", "world") and abs(x) <= MAX_DRAG >= abs(y):
            self._visitors.drag(complex(x, y))
        else:
            self.complain(
                "sim/move_visitor", f"dropped, as it is not in world, within {MAX_DRAG:g} m"
            )

    def _on_reset(self) -> tuple[bool, str]:
        try:
            self._stand_at_origin()
        except OlafError as error:
            self._failure = str(error)
            return False, self._failure
        return True, "standing at the origin"


def read_push(node: OlafNode, message: Vector3) -> Array:
    """The velocity to add, which is zero for a bad message."""
    try:
        velocity = read_vector("the velocity", message)
    except BadMessage as error:
        node.complain("sim/push", f"dropped, because {error}")
        return np.zeros(3)
    if np.abs(velocity).max() > MAX_PUSH:
        node.complain("sim/push", f"clamped to {MAX_PUSH:g} m/s on each axis")
    return np.clip(velocity, -MAX_PUSH, MAX_PUSH)


def main() -> None:
    run(SimulatorNode)

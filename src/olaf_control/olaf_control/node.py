"""The bridge node, between the drivers' topics and those of `JointStateTopicSystem`."""

import math
from typing import Any

import numpy as np
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import String

from olaf_control import BRIDGE, COMMANDS, DESCRIPTION, STATES
from olaf_control.description import control_urdf, wired_joints
from olaf_control.follower import CommandFollower
from olaf_hardware.wiring import load_wiring
from olaf_msgs.msg import DriverStatus, JointTargets, Permit, PolicyState, ShowPose
from olaf_policy.estimator import Estimator
from olaf_policy.fitness import objections
from olaf_policy.power.stance import PoseCheck
from olaf_ros import qos
from olaf_ros.joints import BadMessage
from olaf_ros.packed import pack_targets
from olaf_ros.sensors import read_measurement
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, STALE_AFTER, header_at, stamp_of
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick


class BridgeNode(TickNode):
    """To the drivers it is the policy. It reports to the supervisor as a driver does."""

    def __init__(self, **options: Any) -> None:
        super().__init__(BRIDGE, **options)
        self._wiring = self.parameter("wiring", "", "The wiring file, if not the character's")
        self._timeout = self.seconds_parameter(
            "command_timeout",
            STALE_AFTER / SECOND,
            "The robot's time without a usable command that is a fault",
            10,
        )

    def configure(self) -> None:
        wiring = load_wiring(self.character, self._wiring)
        self._urdf = control_urdf(self.character, wiring, self.get_namespace())
        self._wired = set(wired_joints(self.character, wiring))
        self._follower = CommandFollower(self.character)
        self._estimator, self._check = Estimator(self.character), PoseCheck(self.character)
        self._unfit = "; ".join(objections(self.character, {}))
        self._motions: dict[str, tuple[int, float, float, float]] = {}  # each with its stamp
        self._stamp, self._heard = 0, -math.inf  # ns: the last tick, and that of the last command
        self._fault, self._resets = "", 0
        self._description = self.publisher(String, DESCRIPTION, qos.LATCHED)
        self._states = self.publisher(JointState, STATES)
        self._status = self.publisher(DriverStatus, "drivers")
        self._pose = self.publisher(ShowPose, "show_pose")
        self._targets = self.publisher(JointTargets, "body/targets")
        self._progress = self.publisher(PolicyState, "policy_state")
        self._permits = self.inbox(Permit, "permit")
        self._imu = self.inbox(Imu, "imu/data", qos.SENSOR)
        self.subscribe(JointState, COMMANDS, self._on_command, qos.NEWEST)
        self.subscribe(JointState, "joint_states", self._on_joints)
        super().configure()

    def tick(self, tick: Tick) -> None:
        if tick.restarted:
            self._heard = -math.inf
        self._stamp, header = tick.stamp, header_at(tick.stamp)
        self._on_joints(tick.states)
        fresh = {n: m[1:] for n, m in self._motions.items() if tick.stamp - m[0] <= STALE_AFTER}
        character, follower = self.character, self._follower
        permit = self._permits.previous(tick)
        self._report_as_driver(tick, permit)
        drive = bool(permit and permit.drive) and not self._fault
        measured = np.array([fresh.get(name, [math.nan])[0] for name in character.joints.names])
        targets = follower.step(measured, drive, bool(permit and permit.rest))
        if fresh:
            self._publish_states(header, fresh)
        if names := character.show.names:
            pose = follower.position[len(character.body) :].tolist()
            self._pose.publish(ShowPose(header=header, name=names, position=pose))
        self._targets.publish(pack_targets(tick.stamp, targets, character.body.names))
        progress = PolicyState(header=header, armed=follower.armed, rested=follower.rested)
        progress.unready = "" if drive else self._objection(tick)
        progress.unfit = self._unfit
        self._progress.publish(progress)

    def _objection(self, tick: Tick) -> str:
        """The policy's own check before arming, which finds a leg that is a rotor turn out."""
        if not (imu := self._imu.current(tick)):
            return "the pose is unknown: no IMU reading"
        try:
            measured = read_measurement(tick.states, imu, self.character.body.names)
        except BadMessage as error:
            return f"the pose is unknown: {error}"
        torso = self._estimator.update(measured)
        return self._check.objection(measured, torso, 0, limp=True, loaded=False)

    def _report_as_driver(self, tick: Tick, permit: Any) -> None:
        if permit and permit.resets != self._resets:
            self._fault, self._resets = "", permit.resets
        troubles = []
        if self.count_publishers(self._targets.topic_name) > 1:
            troubles.append("another node, such as the policy, also publishes body/targets")
        # A rest needs no commands, and Ctrl-C may have ended their sender.
        if tick.stamp - self._heard > self._timeout * SECOND and not (permit and permit.rest):
            troubles.append(f"no usable {COMMANDS} from controller_manager in {self._timeout:g} s")
        if permit and permit.drive and troubles:
            self._fault = self._fault or troubles[0]
        status = DriverStatus(header=header_at(tick.stamp), name=self.get_name(), carries_body=True)
        status.unready, status.fault, status.voltage = troubles, self._fault, math.nan
        self._status.publish(status)

    def _publish_states(self, header: Any, motions: dict[str, tuple[float, float, float]]) -> None:
        """In one message, since the plugin reads only the newest."""
        message = JointState(header=header, name=list(motions))
        message.position, message.velocity, message.effort = zip(*motions.values(), strict=True)
        self._states.publish(message)
        # No sooner, since a controller starts by holding the state that it finds.
        if self._urdf and self._wired <= motions.keys():
            self._description.publish(String(data=self._urdf))
            self._urdf = ""

    def _on_joints(self, joints: Any) -> None:
        stamp, fields = stamp_of(joints.header), (joints.position, joints.velocity, joints.effort)
        for name, position, velocity, effort in zip(joints.name, *fields, strict=False):
            if name in self.character.joints.names and math.isfinite(position):
                self._motions[name] = stamp, position, velocity, effort

    def _on_command(self, command: JointState) -> None:
        try:
            self._follower.command(command.name, command.position)
        except ValueError as error:
            self.complain(COMMANDS, f"dropped: {error}")
        else:
            self._heard = self._stamp  # its own stamp is of another clock


def main() -> None:
    run(BridgeNode)

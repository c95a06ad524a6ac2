"""The policy node: body state and command in; `body/targets`, `odom` and `policy_state` out."""

from pathlib import Path
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from olaf_core.signals import Command, Targets
from olaf_msgs.msg import JointTargets, Permit, PolicyCommand, PolicyState
from olaf_policy.controller import Controller
from olaf_ros import qos
from olaf_ros.joints import BadMessage, read_command, targets_message
from olaf_ros.sensors import odometry_message, read_measurement
from olaf_ros.spinning import run
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick


class PolicyNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        self._policies = self.parameter(
            "policies", "", "A folder with stand.onnx and walk.onnx; empty for the character's own"
        )

    def configure(self) -> None:
        folder = Path(self._policies) if self._policies else None
        self._controller = Controller(self.character, folder)
        self._imu = self.inbox(Imu, "imu/data", qos.SENSOR)
        self._commands = self.inbox(PolicyCommand, "policy_command")
        self._permits = self.inbox(Permit, "permit")
        self._odom = self.publisher(Odometry, "odom")
        self._state = self.publisher(PolicyState, "policy_state")
        self._body = self.publisher(JointTargets, "body/targets")
        super().configure()

    def activate(self) -> None:
        self._controller.reset()
        self._targets: Targets | None = None

    def tick(self, tick: Tick) -> None:
        if tick.restarted:
            self.activate()
        controller, header, joints = self._controller, tick.states.header, self.character.body.names
        if self._targets is None or not tick.repeated:
            imu = self._imu.current(tick)
            if imu is None:
                return  # the supervisor says so
            measurement = read_measurement(tick.states, imu, joints)
            self._targets = controller.step(measurement, self._command(tick))
        # The targets go last, since they let the simulator start the tick that reads the rest.
        self._odom.publish(odometry_message(tick.stamp, "odom", controller.estimate))
        self._state.publish(PolicyState(header=header, walking=bool(controller.walking[0])))
        self._body.publish(targets_message(header, self._targets, joints))

    def _command(self, tick: Tick) -> Command:
        """The last tick's command. Without a good one he stands still, and keeps his balance."""
        message, permit = self._commands.previous(tick), self._permits.previous(tick)
        command = Command.still(self.character)
        if message:
            try:
                command = read_command(message, self.character.neck.names)
            except BadMessage as error:
                self.complain("policy_command", f"dropped, because {error}")
        if not (permit and permit.walk):
            command.walk[:], command.velocity[:] = False, 0
        return command


def main() -> None:
    run(PolicyNode)

"""The policy node: body state and command in; `body/targets`, `odom` and `policy_state` out."""

from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu
from std_msgs.msg import Header

from olaf_core.signals import Command, Measurement, Targets
from olaf_msgs.msg import JointTargets, Permit, PolicyCommand, PolicyState
from olaf_policy.controller import Controller
from olaf_ros import qos
from olaf_ros.joints import BadMessage, read_command, targets_message
from olaf_ros.sensors import odometry_message, read_measurement
from olaf_ros.spinning import run
from olaf_ros.stamps import stamp_of
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick

GOVERNOR_REPORT_TICKS = 25


class PolicyNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        self._policies = self.parameter(
            "policies", "", "A folder with stand.onnx and walk.onnx; empty for the character's own"
        )
        self._governed = self.parameter(
            "governor", True, "Ease the command when an actuator nears its temperature limit"
        )

    def configure(self) -> None:
        folder = Path(self._policies) if self._policies else None
        self._controller = Controller(self.character, folder, governed=self._governed)
        self._imu = self.lazy_inbox(Imu, "imu/data", qos.SENSOR)
        self._commands = self.inbox(PolicyCommand, "policy_command")
        self._permits = self.inbox(Permit, "permit")
        self._odom = self.publisher(Odometry, "odom")
        self._state = self.publisher(PolicyState, "policy_state")
        self._body = self.publisher(JointTargets, "body/targets")
        self._governor = self.publisher(DiagnosticArray, "diagnostics")
        super().configure()

    def activate(self) -> None:
        self._controller.reset()
        self._targets: Targets | None = None
        self._ticks_taken, self._acting = 0, False
        self._drive, self._arm = True, False  # as last permitted

    def tick(self, tick: Tick) -> None:
        if tick.restarted:
            self.activate()
        controller, header, joints = self._controller, tick.states.header, self.character.body.names
        if self._targets is None or not tick.repeated:
            permit = self._permits.previous(tick)
            # A simulator's first tick is answered with "not yet" until every node is there.
            if permit and (permit.drive or stamp_of(permit.header) > tick.epoch_start):
                self._drive, self._arm = permit.drive, permit.arm
            if (measurement := self._measure(tick)) is None:
                return
            command = self._command(tick, may_walk=bool(permit and permit.walk))
            rest = bool(permit and permit.rest)
            self._targets = controller.step(
                measurement, command, rest, drive=self._drive, arm=self._arm
            )
            self._report_governor(header)
        # The targets go last, since they let the simulator start the tick that reads the rest.
        self._odom.publish(odometry_message(tick.stamp, "odom", controller.estimate))
        self._state.publish(
            PolicyState(
                header=header,
                walking=bool(controller.walking[0]),
                rested=bool(controller.rested[0]),
                armed=bool(controller.armed[0]),
                lifted=bool(controller.lifted[0]),
                unready=controller.stand_up.unready[0],
            )
        )
        self._body.publish(targets_message(header, self._targets, joints))

    def _measure(self, tick: Tick) -> Measurement | None:
        """Without one, a driven robot's policy falls silent, and a limp one's says why."""
        try:
            if imu := self._imu.current(tick):
                return read_measurement(tick.states, imu, self.character.body.names)
            lack = "no IMU reading"
        except BadMessage as error:
            if self._drive and self._targets:  # a driver starts by checking its motors
                raise
            lack = str(error)
        if not self._drive:
            unready = f"the pose is unknown: {lack}"
            self._state.publish(PolicyState(header=tick.states.header, unready=unready))
        return None

    def _report_governor(self, header: Header) -> None:
        self._ticks_taken += 1
        if self._ticks_taken % GOVERNOR_REPORT_TICKS:
            return
        governor = self._controller.governor
        action = governor.action() if governor else ""
        if action and not self._acting:
            self.get_logger().warning(f"governor: {action}")
        self._acting = bool(action)
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if action else DiagnosticStatus.OK,
            name="policy: governor",
            message=action or ("idle" if governor else "switched off"),
            hardware_id=self.character.name,
        )
        self._governor.publish(DiagnosticArray(header=header, status=[status]))

    def _command(self, tick: Tick, may_walk: bool) -> Command:
        """The last tick's command. Without a good one he stands still, and keeps his balance."""
        message = self._commands.previous(tick)
        command = Command.still(self.character)
        if message:
            try:
                command = read_command(message, self.character.neck.names)
            except BadMessage as error:
                self.complain("policy_command", f"dropped, because {error}")
        if not may_walk:
            command.walk[:], command.velocity[:] = False, 0
        return command


def main() -> None:
    run(PolicyNode)

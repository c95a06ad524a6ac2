"""The policy node: body state and command in; `body/targets`, `odom` and `policy_state` out."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from olaf_core import signals
from olaf_core.signals import Targets
from olaf_msgs.msg import JointTargets, Permit, PolicyCommand, PolicyState
from olaf_policy.controller import Controller
from olaf_policy.controllers import DEFAULT
from olaf_policy.fitness import objections
from olaf_policy.gaits import choose_gait
from olaf_policy.step import PolicyStep
from olaf_ros import qos
from olaf_ros.joints import BadMessage, read_command
from olaf_ros.packed import pack, pack_odometry, pack_targets
from olaf_ros.sensors import read_measurement
from olaf_ros.spinning import run
from olaf_ros.stamps import LATE_AFTER, header_at, stamp_of
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick

GOVERNOR_REPORT_TICKS = 25


def read_permit(message: Any, tick: Tick) -> signals.Permit | None:
    """A simulator's first tick is answered with "not yet" until every node is there: no permit."""
    if message and (message.drive or stamp_of(message.header) > tick.epoch_start):
        return signals.Permit(message.drive, message.walk, message.rest, message.arm, message.rise)
    return None


def answer(
    policy: PolicyStep, tick: Tick, imu: Any, message: Any, complain: Callable[[str, str], None]
) -> Targets:
    """Step on one tick's messages, or raise `BadMessage` if they make no measurement."""
    character, command = policy.controller.character, None
    if not imu or tick.stamp - stamp_of(imu.header) > LATE_AFTER:
        raise BadMessage("no IMU reading")
    measured = read_measurement(tick.states, imu, character.body.names)
    if message:
        try:
            command = read_command(message, character.neck.names, policy.controller.gait_names)
        except BadMessage as error:
            complain("policy_command", f"dropped, because {error}")
    return policy.step(measured, command)


class PolicyNode(TickNode):
    states_qos = qos.NEWEST  # after a pause the phase goes on from where it was, with no burst

    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        self._policies = self.parameter(
            "policies", "", "A folder with stand.onnx and walk.onnx; empty for the character's own"
        )
        self._gait = self.parameter("gait", "", "Another of the character's gaits, by name")
        self._law = self.parameter("controller", DEFAULT, "What balances him: learned or dcm")
        self._governed = self.parameter(
            "governor", True, "Ease the command when an actuator nears its temperature limit"
        )

    def configure(self) -> None:
        folder = Path(self._policies) if self._policies else None
        self.character, folder = choose_gait(self.character, self._gait, folder)
        controller = Controller(
            self.character, folder, governed=self._governed, gaits=True, law=self._law
        )
        self._policy = PolicyStep(controller)
        self._unfit = "; ".join(objections(self.character, controller.policies))
        self._imu = self.inbox(Imu, "imu/data", qos.SENSOR)
        self._commands = self.inbox(PolicyCommand, "policy_command")
        self._permits = self.inbox(Permit, "permit")
        self._odom = self.publisher(Odometry, "odom")
        self._state = self.publisher(PolicyState, "policy_state")
        self._body = self.publisher(JointTargets, "body/targets")
        self._governor = self.publisher(DiagnosticArray, "diagnostics")
        super().configure()

    def activate(self) -> None:
        self._policy.reset()
        self._targets = b""  # the last answer
        self._ticks_taken, self._acting = 0, False

    def tick(self, tick: Tick) -> None:
        if tick.restarted:
            self.activate()
        fresh = not (self._targets and tick.repeated)
        if fresh and not self._step(tick):
            return
        self._body.publish(self._targets)
        self._odom.publish(pack_odometry(tick.stamp, "odom", self._policy.controller.estimate))
        if fresh:
            self._report_governor(tick.stamp)
        # This goes last, since it lets the simulator start the tick that reads the rest.
        report = vars(self._policy.report())
        self._state.publish(pack(PolicyState, tick.stamp, unfit=self._unfit, **report))

    def _step(self, tick: Tick) -> bool:
        """With no measurement, a driven robot's policy falls silent, and a limp one's says why."""
        policy, imu = self._policy, self._imu.current(tick)
        policy.hear(read_permit(self._permits.previous(tick), tick))
        try:
            targets = answer(policy, tick, imu, self._commands.previous(tick), self.complain)
        except BadMessage as error:
            if not policy.permit.drive:
                why = f"the pose is unknown: {error}"
                self._state.publish(pack(PolicyState, tick.stamp, unready=why, cannot_rise=why))
            elif self._targets:  # a driver starts by checking its motors
                raise
            return False
        self._targets = pack_targets(tick.stamp, targets, self.character.body.names)
        return True

    def _report_governor(self, stamp: int) -> None:
        self._ticks_taken += 1
        if self._ticks_taken % GOVERNOR_REPORT_TICKS:
            return
        action = self._policy.controller.governor.action() if self._governed else ""
        if action and not self._acting:
            self.get_logger().warning(f"governor: {action}")
        self._acting = bool(action)
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if action else DiagnosticStatus.OK,
            name="policy: governor",
            message=action or ("idle" if self._governed else "switched off"),
            hardware_id=self.character.name,
        )
        self._governor.publish(DiagnosticArray(header=header_at(stamp), status=[status]))


def main() -> None:
    run(PolicyNode)

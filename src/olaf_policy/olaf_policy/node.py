"""The policy node: body state and command in; `body/targets`, `odom` and `policy_state` out."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from olaf_core.signals import Command, Measurement
from olaf_msgs.msg import JointTargets, Permit, PolicyCommand, PolicyState
from olaf_policy.controller import Controller
from olaf_policy.gaits import choose_gait
from olaf_policy.reflex import Plan, Reflex
from olaf_policy.scalar_estimator import Sensed
from olaf_ros import qos
from olaf_ros.joints import BadMessage, floats_in_order, read_command
from olaf_ros.packed import pack, pack_odometry, pack_targets, targets_layout
from olaf_ros.sensors import read_measurement
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, header_at, stamp_of
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Inbox, Tick

GOVERNOR_REPORT_TICKS = 25
AGREEMENT = 1e-4  # rad, between the reflex and the full step; rounding leaves 1e-6 at most
_LARGEST = 1e6  # of a measurement that the reflex takes


class Prepared(NamedTuple):
    """A tick's work before its measurement."""

    permit: Any
    message: Any  # the command, as it came
    command: Command
    plan: Plan | None


class PolicyNode(TickNode):
    quick = True

    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        self._policies = self.parameter(
            "policies", "", "A folder with stand.onnx and walk.onnx; empty for the character's own"
        )
        self._gait = self.parameter("gait", "", "Another of the character's gaits, by name")
        self._governed = self.parameter(
            "governor", True, "Ease the command when an actuator nears its temperature limit"
        )
        self._early = self.parameter(
            "reflex", True, "Send the same targets sooner, from work done before the state comes"
        )

    def configure(self) -> None:
        folder = Path(self._policies) if self._policies else None
        self.character, folder = choose_gait(self.character, self._gait, folder)
        self._controller = Controller(self.character, folder, governed=self._governed)
        body = self.character.body
        self._reflex = Reflex(self.character, self._controller) if self._early else None
        self._layout, self._gains = targets_layout(body.names), np.append(body.kp, body.kd).tolist()
        self._imu = self.lazy_inbox(Imu, "imu/data", qos.SENSOR)
        self._commands, self._permits = Inbox(), Inbox()
        self.subscribe(PolicyCommand, "policy_command", self._on_command, quick=True)
        self.subscribe(Permit, "permit", self._on_permit, quick=True)
        self._odom = self.publisher(Odometry, "odom")
        self._state = self.publisher(PolicyState, "policy_state")
        self._body = self.publisher(JointTargets, "body/targets")
        self._governor = self.publisher(DiagnosticArray, "diagnostics")
        super().configure()

    def activate(self) -> None:
        self._controller.reset()
        self._targets = b""  # the last answer
        self._prepared: Prepared | None = None
        self._stamp = -1  # ns, of the last step
        self._last_permit: Any = None  # this and the next: of those that answer the last step
        self._last_command: Any = None
        self._ticks_taken, self._acting = 0, False
        self._drive, self._arm = True, False  # as last permitted

    def tick(self, tick: Tick) -> None:
        if tick.restarted:
            self.activate()
        if self._targets and tick.repeated:
            self._body.publish(self._targets)
        elif not self._step(tick):
            return
        controller = self._controller
        self._odom.publish(pack_odometry(tick.stamp, "odom", controller.estimate))
        # This goes last, since it lets the simulator start the tick that reads the rest.
        flags = (controller.walking, controller.rested, controller.armed, controller.lifted)
        unready = controller.stand_up.unready[0]
        self._state.publish(pack(PolicyState, tick.stamp, *(f[0] for f in flags), unready=unready))

    def _step(self, tick: Tick) -> bool:
        """Send the targets, if there is a measurement."""
        permit, message = self._permits.previous(tick), self._commands.previous(tick)
        # A simulator's first tick is answered with "not yet" until every node is there.
        if permit and (permit.drive or stamp_of(permit.header) > tick.epoch_start):
            self._drive, self._arm = permit.drive, permit.arm
        prepared, self._prepared = self._prepared, None
        if not (prepared and prepared.permit is permit and prepared.message is message):
            prepared = self._prepare(permit, message)
        imu, sent = self._imu.current(tick), None
        if prepared.plan and imu and self._drive and not self._arm:
            sensed = self._sensed(tick.states, imu)
            if sent := sensed and prepared.plan(sensed):
                self._send(self._layout.write(*divmod(tick.stamp, SECOND), *sent, *self._gains))

        if (measurement := self._measure(tick, imu)) is None:
            return False
        rest = bool(permit and permit.rest)
        targets = self._controller.step(
            measurement, prepared.command, rest, drive=self._drive, arm=self._arm
        )
        if not sent:
            self._send(pack_targets(tick.stamp, targets, self.character.body.names))
        elif not (miss := np.abs(targets.position - sent).max()) < AGREEMENT:
            self._reflex = None
            self.complain("reflex", f"switched off, as it missed the full step by {miss:.2g} rad")
        self._stamp, self._last_permit, self._last_command = tick.stamp, None, None
        self._report_governor(tick.stamp)
        return True

    def _send(self, targets: bytes) -> None:
        self._body.publish(targets)
        self._targets = targets

    def _on_command(self, message: Any) -> None:
        self._commands.put(message)
        if stamp_of(message.header) == self._stamp:
            self._last_command = message
            self._look_ahead()

    def _on_permit(self, permit: Any) -> None:
        self._permits.put(permit)
        if stamp_of(permit.header) == self._stamp:
            self._last_permit = permit
            self._look_ahead()

    def _look_ahead(self) -> None:
        if self._last_permit and self._last_command:
            self._prepared = self._prepare(self._last_permit, self._last_command)

    def _prepare(self, permit: Any, message: Any) -> Prepared:
        command = self._command(message, may_walk=bool(permit and permit.walk))
        plan = None
        if self._reflex and not (permit and permit.rest):
            plan = self._reflex.plan(command)
        return Prepared(permit, message, command, plan)

    def _sensed(self, states: Any, imu: Any) -> Sensed | None:
        """None for anything doubtful, which `_measure` then judges."""
        fields = (states.position, states.velocity, states.effort, states.temperature)
        joints = floats_in_order(self.character.body.names, states.name, *fields)
        quickly_read = isinstance(imu, tuple)  # and so are its vectors
        if joints is None or not quickly_read:
            return None
        sensed = Sensed._make(
            (*joints, imu.orientation, imu.angular_velocity, imu.linear_acceleration)
        )
        sizes = [math.hypot(*values) for values in sensed]
        return sensed if sum(sizes) < _LARGEST and 0.9 < sizes[4] < 1.1 else None

    def _measure(self, tick: Tick, imu: Any) -> Measurement | None:
        """Without one, a driven robot's policy falls silent, and a limp one's says why."""
        try:
            if imu:
                return read_measurement(tick.states, imu, self.character.body.names)
            lack = "no IMU reading"
        except BadMessage as error:
            if self._drive and self._targets:  # a driver starts by checking its motors
                raise
            lack = str(error)
        if not self._drive:
            unready = f"the pose is unknown: {lack}"
            self._state.publish(PolicyState(header=header_at(tick.stamp), unready=unready))
        return None

    def _report_governor(self, stamp: int) -> None:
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
        self._governor.publish(DiagnosticArray(header=header_at(stamp), status=[status]))

    def _command(self, message: Any, may_walk: bool) -> Command:
        """The last tick's command. Without a good one he stands still, and keeps his balance."""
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

"""The driver node: targets and permits in, the states of real actuators out."""

import math
import time
from functools import partial
from typing import Any

from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Header, String

from olaf_core.urdf import to_urdf
from olaf_hardware.bus_messages import STEP
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.calibration import load_calibration, unverified
from olaf_hardware.clock import SECOND, stamp_offset
from olaf_hardware.driver import Driver, Known, Survey
from olaf_hardware.emulation.stepped_clock import SteppedClock, emulation_ended, open_clock
from olaf_hardware.joint_side import JointSide
from olaf_hardware.lockstep import Lockstep
from olaf_hardware.stamp_follower import StampFollower
from olaf_hardware.wiring import load_wiring
from olaf_msgs.msg import (
    ActuatorStates,
    DriverStatus,
    JointTargets,
    Permit,
    PolicyCommand,
    PolicyState,
    PuppetInput,
)
from olaf_ros import qos
from olaf_ros.intake import TargetIntake
from olaf_ros.joints import BadMessage
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.liveness import BodyDriverLiveness
from olaf_ros.spinning import run
from olaf_ros.stamps import STALE_AFTER, header_at, stamp_of

BATTERY_EVERY = 10 * STEP  # ns
PARTS = {True: "body", False: "show"}


class DriverNode(OlafNode):
    """It holds the ports only while it is active."""

    def __init__(self, **options: Any) -> None:
        super().__init__("driver", **options)
        self._wiring = self.parameter("wiring", "", "The wiring file, if not the character's")
        self._buses = self.parameter(
            "buses", "", "Names with commas; by default those of body_driver or show_driver, or all"
        )
        self._clock_path = self.parameter("clock", "", "An emulator's clock; empty for real time")
        self._answer_timeout = self.seconds_parameter(
            "patience", 5.0, "On an emulator's clock, how long a silent node is waited for"
        )
        self._follows = self.parameter(
            "follow_stamps", False, "Take the time from body/states, as on another computer"
        )

    def configure(self) -> None:
        character = self.character
        wiring = load_wiring(character, self._wiring)
        names = [name.strip() for name in self._buses.split(",") if name.strip()]
        names = names or list(wiring.drivers().get(self.get_name(), wiring.buses))
        calibration = load_calibration(wiring)
        self._specs = [
            bus_spec(character, wiring.bus(n), calibration) for n in dict.fromkeys(names)
        ]
        kinds = sorted({axis.body for spec in self._specs for axis in spec.axes})
        self._objection = unverified(wiring, calibration) if True in kinds else ""
        self._groups = {body: character.body if body else character.show for body in kinds}
        self._joint_side = JointSide(character)

        self._status = self.publisher(DriverStatus, "drivers")
        self._states = {b: self.publisher(ActuatorStates, f"{PARTS[b]}/states") for b in kinds}
        self._joint_states = self.publisher(JointState, "joint_states")
        from_topic = wiring.battery and wiring.battery.source == "topic"
        self._battery = None if from_topic else self.publisher(BatteryState, "battery_state")
        for body in kinds:
            self.subscribe(JointTargets, f"{PARTS[body]}/targets", partial(self._on_targets, body))
        self.subscribe(Permit, "permit", self._on_permit)
        if True in kinds:
            description = self.publisher(String, "robot_description", qos.LATCHED)
            description.publish(String(data=to_urdf(character)))
            if self._clock_path:
                self.subscribe(PolicyState, "policy_state", self._on_policy_state)
                for kind, topic in ((PuppetInput, "puppet"), (PolicyCommand, "policy_command")):
                    self.subscribe(kind, topic, partial(self._on_answer, topic))
        elif self._follows:
            self.subscribe(ActuatorStates, "body/states", self._on_body_states, qos.SENSOR)

    def activate(self) -> None:
        self._time = open_clock(self._clock_path)
        self._offset = stamp_offset(self._time)
        try:
            self._driver = Driver(self._specs, self._clock_path, self._time, self._objection)
        finally:
            self._let_time_pass()
        self._epoch = time.time_ns() // 1_000_000 % 2**31  # unlike that of any earlier process
        self._follower = StampFollower()
        self._forget_targets()
        self._lockstep = Lockstep(self._answer_timeout)
        self._due = self._armed_until = self._time.now()
        self._started = self._due + self._offset
        self._fault = ""
        self._liveness = BodyDriverLiveness(self)
        if self._driver.carries_body:
            self._liveness.announce()

    def deactivate(self) -> None:
        self._liveness.close()
        self._driver.close()
        self._let_time_pass()

    def _forget_targets(self) -> None:
        self._intakes = {
            body: TargetIntake(group, 0, latch=False)  # it is the bus that latches
            for body, group in self._groups.items()
        }

    def _let_time_pass(self) -> None:
        if isinstance(self._time, SteppedClock):
            self._time.release()

    def poll(self, now: float) -> float:
        if self._clock_path:
            if (hold := self._lockstep.hold(now)) is not None:
                return hold
            self._time.wait(self._due)
        if (moment := self._time.now()) >= self._due:
            moment -= moment % STEP  # ticks that were missed in a pause are not made up
            self._due = moment + STEP
            survey = self._driver.survey()
            if emulation_ended(self._time):  # asked last, since it may end during the survey
                return IDLE
            self._tick(moment, survey)
            if isinstance(self._time, SteppedClock) and not survey.late:
                self._lockstep.ask(moment + self._offset, time.monotonic(), self._time.pause_end)
        return 0.0 if self._clock_path else max(self._due - self._time.now(), 0) / SECOND

    def figures(self) -> dict[str, str]:
        figures = {}
        for bus in self._driver.buses:
            if report := bus.report:
                figures[f"{bus.spec.name} rate"] = f"{report.rate:.0f}"
                for axis, state in zip(bus.spec.axes, report.actuators, strict=True):
                    figures[f"{axis.joint} errors"] = str(state.errors)
        return figures

    def _tick(self, moment: int, survey: Survey) -> None:
        header = header_at(moment + self._offset)
        status = DriverStatus(
            header=header,
            name=self.get_name(),
            carries_body=self._driver.carries_body,
            powered=survey.powered,
            unready=survey.unready,
            fault=survey.fault,
            dropped=survey.dropped,
            voltage=survey.voltage,
        )
        self._status.publish(status)
        if survey.late:  # with no state there is no tick, so the policy waits and the motors hold
            return
        # The body's state starts the tick, so it goes after what the tick reads.
        for body, publisher in self._states.items():
            known = [each for each in survey.known if each.axis.body == body]
            publisher.publish(_states(header, self._epoch + survey.recounts, known))
        if self._joint_states.get_subscription_count():
            self._publish_joints(header, survey)
        if self._battery and math.isfinite(survey.voltage) and moment % BATTERY_EVERY == 0:
            self._battery.publish(_battery(header, survey.voltage))
        if survey.fault and survey.fault != self._fault:
            self.get_logger().error(f"damping: {survey.fault}")
        self._fault = survey.fault
        if notes := survey.warnings + [f"{each}; it has dropped out" for each in survey.dropped]:
            self.complain("buses", "; ".join(notes))

    def _publish_joints(self, header: Header, survey: Survey) -> None:
        if motions := self._joint_side.motions(survey.known):
            message = JointState(header=header, name=list(motions))
            message.position, message.velocity, message.effort = zip(*motions.values(), strict=True)
            self._joint_states.publish(message)

    def _on_body_states(self, states: ActuatorStates) -> None:
        if self._follower.hear(stamp_of(states.header), states.epoch, self._time.now()):
            self._started = stamp_of(states.header)
            self._forget_targets()
        self._offset = self._follower.offset

    def _on_targets(self, body: bool, message: JointTargets) -> None:
        if 0 < stamp_of(message.header) < self._started:  # queued while the ports were opened
            return
        if emulation_ended(self._time):
            return
        try:
            self._intakes[body].offer(message, self._time.now() + self._offset)
        except BadMessage as error:
            self.complain(f"{PARTS[body]}/targets", f"refused, because {error}")
        else:
            self._forward(body)
            # The show's targets never stop, and the policy takes a tick to learn of a stop.
            if body and any(message.kp) and self._due - self._armed_until > STALE_AFTER:
                why = self._driver.fault or "he is not armed"
                self.complain("body/targets", f"refused, because {why}")
        self._lockstep.hear(PARTS[body], stamp_of(message.header))

    def _on_permit(self, permit: Permit) -> None:
        for intake in self._intakes.values():
            intake.permit(permit, self._time.now() + self._offset)
        if intake.permitted or not permit.drive:  # a withdrawal counts whatever its stamp
            self._driver.permit(permit.drive, permit.resets, permit.arm)
        if self._driver.armed:
            self._armed_until = self._due
        for body in self._intakes:
            self._forward(body)
        self._lockstep.hear("permit", stamp_of(permit.header))

    def _on_policy_state(self, state: PolicyState) -> None:
        if not self._driver.armed:  # the policy may then have no targets to answer with
            self._lockstep.hear(PARTS[True], stamp_of(state.header))

    def _on_answer(self, topic: str, message: PuppetInput | PolicyCommand) -> None:
        self._lockstep.hear(topic, stamp_of(message.header))

    def _forward(self, body: bool) -> None:
        intake = self._intakes[body]
        targets = intake.targets(self._time.now() + self._offset)
        if intake.permitted and not intake.lost:
            since = intake.fresh_since - self._offset
            if gap := self._driver.follow(body, self._groups[body].names, targets, since):
                lack = f"{gap:.2f} s between fresh {PARTS[body]} targets and permits"
                self.complain("rode out a pause", lack)


def _states(header: Header, epoch: int, known: list[Known]) -> ActuatorStates:
    return ActuatorStates(
        header=header,
        epoch=epoch,
        name=[axis.joint for axis, _ in known],
        position=[state.position for _, state in known],
        velocity=[state.velocity for _, state in known],
        effort=[state.torque for _, state in known],
        temperature=[state.temperature for _, state in known],
    )


def _battery(header: Header, voltage: float) -> BatteryState:
    unmeasured = ("temperature", "current", "charge", "capacity", "design_capacity", "percentage")
    return BatteryState(
        header=header, voltage=voltage, present=True, **dict.fromkeys(unmeasured, math.nan)
    )


def main() -> None:
    run(DriverNode)

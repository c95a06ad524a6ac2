"""The supervisor node: `status`, `permit`, and the services that start and stop the robot."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, Imu
from std_msgs.msg import String

from olaf_core import TICK
from olaf_hardware.wiring import load_wiring
from olaf_msgs.msg import (
    ActuatorStates,
    DriverStatus,
    JointTargets,
    Permit,
    PolicyCommand,
    PolicyState,
    PuppetInput,
    RobotStatus,
)
from olaf_ros import qos
from olaf_ros.liveness import BodyDriverLiveness
from olaf_ros.packed import pack
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, STALE_AFTER, stamp_of
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import KEPT, Tick
from olaf_safety.drivers import DriverReport
from olaf_safety.step import Heard, SupervisorStep
from olaf_safety.supervisor import Mode, Source

SERVICES = ("confirm_pose", "arm", "rise", "stop", "rest", "operator_lost", "estop", "reset")
_STATUS = [name for name in RobotStatus.get_fields_and_field_types() if name != "header"]


class SupervisorNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("supervisor", **options)
        self._starts_standing = self.parameter(
            "starts_standing", False, "The driver starts the robot on its feet, as a simulator does"
        )
        self._state_timeout = self.seconds_parameter(
            "state_timeout",
            STALE_AFTER / SECOND,
            "Steady time without a body state that is a fault",
        )
        self._pose_confirmed = self.parameter(
            "pose_confirmed", False, "Start as if confirm_pose had been called; for an emulator"
        )
        self._animated = self.parameter(
            "animated", True, "The animation node commands him, and not ros2_control"
        )
        names = self.parameter("drivers", "", "Driver nodes that must report, joined by commas")
        self._expected = [name.strip() for name in names.split(",") if name.strip()]
        self._wiring = self.parameter(
            "wiring", "", "The file with the battery's limits; with drivers, the character's own"
        )

    def configure(self) -> None:
        wired = self._wiring or self._expected
        limits = load_wiring(self.character, self._wiring).battery if wired else None
        self._step = SupervisorStep(
            self.character,
            starts_standing=self._starts_standing,
            pose_confirmed=self._pose_confirmed,
            drivers=self._expected,
            battery=limits,
        )
        self._supervisor, self._drivers = self._step.supervisor, self._step.drivers
        self._body_driver = BodyDriverLiveness(self)
        self._configured.callback(self._body_driver.close)
        self._orientation: tuple[int, tuple[float, ...]] = (-1, ())  # the last usable, by stamp
        self._stamp, self._time = 0, 0.0  # of the last tick, in ns and in s
        self._ticked = 0.0  # s, steady time
        self._published: dict[str, Any] | None = None

        self._status = self.publisher(RobotStatus, "status", qos.LATCHED)
        self._permit = self.publisher(Permit, "permit")
        self._imu = self.inbox(Imu, "imu/data", qos.SENSOR)
        self._imu_trouble = ""
        self.subscribe(String, "imu/trouble", self._on_imu_trouble, qos.LATCHED)
        self._odom = self.inbox(Odometry, "odom")
        self._policy = self.inbox(PolicyState, "policy_state")
        self._command = self.inbox(PolicyCommand, "policy_command")
        self._show = self.inbox(JointTargets, "show/targets")
        self._puppet = self.inbox(PuppetInput, "puppet")
        self._show_states = self.polled(ActuatorStates, "show/states", KEPT)
        self.subscribe(DriverStatus, "drivers", self._on_driver)
        self._servos_tell = limits is not None and limits.source == "servos"
        self._servo_volts: set[float] = set()  # as reported since the last tick
        if (battery := self._step.battery) and not self._servos_tell:
            self.subscribe(
                BatteryState,
                "battery_state",
                lambda state: battery.read(state.voltage, self._time),
                qos.SENSOR,
            )
        for name in SERVICES:
            service = self._stop if name == "stop" else getattr(self._supervisor, name)
            self.serve(name, partial(self._request, service))
        super().configure()

    def activate(self) -> None:
        self._publish_status()

    def deactivate(self) -> None:
        self._supervisor.switch_off("the supervisor is not active")
        self._publish()

    def tick(self, tick: Tick) -> None:
        self._stamp, self._time, self._ticked = tick.stamp, tick.time, time.monotonic()
        if tick.restarted:
            self._supervisor.driver_restarted()
        for data, _ in self._show_states.take():
            states = self._show_states.read(data)
            self._step.read_show(states, stamp_of(states.header) / SECOND)
        if self._step.battery and self._servo_volts:
            self._step.battery.read(min(self._servo_volts), tick.time)
        self._servo_volts.clear()
        self._step.step(self._heard(tick))
        self._publish()
        if self._supervisor.alarm:
            self.complain("ALARM", self._supervisor.reason)

    def poll(self, now: float) -> float:
        if self._body_driver.died():
            self._drivers.body_driver_died()
            self._apply(partial(self._supervisor.hear_drivers, self._drivers.summary))
        left = self._ticked + self._state_timeout - now
        if left <= 0:
            self._apply(partial(self._supervisor.states_lost, self._state_timeout))
        return min(left, 2 * TICK) if left > 0 else super().poll(now)

    def figures(self) -> dict[str, str]:
        supervisor = self._supervisor
        figures = {"mode": supervisor.mode.value, "reason": supervisor.reason}
        if supervisor.mode == Mode.OFF:
            figures["arming"] = "; ".join(supervisor.objections) or "ready"
        if not supervisor.may_drive:
            figures["rising"] = "; ".join(supervisor.objections_to_rising) or "ready"
        return figures

    def _on_driver(self, status: DriverStatus) -> None:
        if self._starts_standing and status.name not in self._expected:
            self.ignore("drivers", f"{status.name}, since a simulator has no drivers")
            return
        if self._servos_tell and math.isfinite(status.voltage):
            self._servo_volts.add(status.voltage)
        unready, dropped = tuple(status.unready), tuple(status.dropped)
        self._drivers.read(
            DriverReport(status.name, status.carries_body, unready, status.fault, dropped)
        )
        self._apply(partial(self._supervisor.hear_drivers, self._drivers.summary))

    def _apply(self, event: Callable[[], None]) -> None:
        """An event between ticks: a fault that it causes does not wait for the next."""
        before = self._supervisor.mode
        event()
        if self._supervisor.mode != before:
            self._publish()

    def _on_imu_trouble(self, trouble: String) -> None:
        if self._starts_standing and trouble.data:
            self.ignore("imu/trouble", "a report, since a simulator has no IMU driver")
        else:
            self._imu_trouble = trouble.data

    def _read_orientation(self, tick: Tick) -> tuple[float, ...] | None:
        """The newest usable one, unless it is stale."""
        if imu := self._imu.current(tick):
            q = imu.orientation
            if 0.5 < math.hypot(q.w, q.x, q.y, q.z) < 2:
                self._orientation = stamp_of(imu.header), (q.w, q.x, q.y, q.z)
            else:
                self.complain("imu/data", "dropped, because orientation is not a unit quaternion")
        stamp, orientation = self._orientation
        fresh = max(tick.epoch_start, tick.stamp - STALE_AFTER) <= stamp <= tick.stamp
        return orientation if fresh else None

    def _heard(self, tick: Tick) -> Heard:
        odom, policy = self._odom.previous(tick), self._policy.previous(tick)
        command = self._command.previous(tick)
        answered = {
            Source.ANIMATION: command is not None or not self._animated,
            # It only answers the animation, and is not to blame for that one's silence.
            Source.SHOW: command is None or self._show.answered(tick),
            Source.TELEOP: self._puppet.answered(tick),
        }
        return Heard(
            time=tick.time,
            body=tick.states,
            orientation=self._read_orientation(tick),
            policy=policy,
            height=odom.pose.pose.position.z if odom else None,
            asked_to_walk=bool(command and (command.walk or len(command.footwork))),
            silent=frozenset(source for source, alive in answered.items() if not alive),
            imu_trouble=self._imu_trouble,
            unfit=policy.unfit if policy else "",
        )

    def _stop(self) -> tuple[bool, str]:
        if self._animated or self._supervisor.mode != Mode.STANDING:
            return self._supervisor.stop()
        return False, "cannot stop a controller of ros2_control: cancel its goal, or call rest"

    def _request(self, service: Callable[[], tuple[bool, str]]) -> tuple[bool, str]:
        reply = service()
        self._publish()  # an emergency stop does not wait for the next tick
        return reply

    def _publish(self) -> None:
        permit, resets = vars(self._step.permit), self._supervisor.resets
        self._permit.publish(pack(Permit, self._stamp, resets=resets, **permit))
        self._publish_status()

    def _publish_status(self) -> None:
        status = {name: getattr(self._supervisor, name) for name in _STATUS}
        if status == self._published:
            return
        self._published, mode, reason = status, status["mode"], status["reason"]
        self._status.publish(pack(RobotStatus, self._stamp, **status))
        line = f"{mode}: {reason}" if reason else mode.value
        if mode == Mode.FAULT or status["alarm"]:
            self.get_logger().error(line)
        elif mode == Mode.OFF:
            self.get_logger().debug(line)  # routine, while nodes start and stop
        else:
            self.get_logger().info(line)


def main() -> None:
    run(SupervisorNode)

"""The supervisor node: `status`, `permit`, and the services that start and stop the robot."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, Imu
from std_msgs.msg import String

from olaf_core import rotations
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
from olaf_ros.cdr import Reader
from olaf_ros.packed import pack
from olaf_ros.spinning import run
from olaf_ros.stamps import STALE_AFTER, header_at, stamp_of
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import KEPT, Tick
from olaf_safety.battery import BatteryWatch
from olaf_safety.drivers import DriverWatch, Report
from olaf_safety.heat import HeatWatch
from olaf_safety.supervisor import Mode, Signs, Source, Supervisor

SERVICES = ("confirm_pose", "arm", "stop", "rest", "estop", "reset")


class SupervisorNode(TickNode):
    quick = gives_way = True

    def __init__(self, **options: Any) -> None:
        super().__init__("supervisor", **options)
        self._starts_standing = self.parameter(
            "starts_standing", False, "The driver starts the robot on its feet, as a simulator does"
        )
        self._state_timeout = self.seconds_parameter(
            "state_timeout", 0.1, "Steady time without a body state that is a fault"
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
        self._supervisor = Supervisor(self._starts_standing, self._pose_confirmed)
        self._drivers = DriverWatch(self._expected)
        self._supervisor.hear_drivers(self._drivers.summary)
        mounting = self.character.model.site(self.character.file.imu).quat
        self._torso_up = rotations.from_quaternion(mounting)[2].tolist()  # in the IMU's frame
        self._tilted = (-1, 0.0)  # the last usable reading's stamp, and its tilt
        self._heat = HeatWatch(self.character.joints)
        self._stamp, self._time = 0, 0.0  # of the last tick, in ns and in s
        self._ticked = 0.0  # s, steady time
        self._published: tuple[Mode, str] | None = None

        self._status = self.publisher(RobotStatus, "status", qos.LATCHED)
        self._permit = self.publisher(Permit, "permit")
        self._imu = self.polled_inbox(Imu, "imu/data", qos.SENSOR)
        self._imu_trouble = ""
        self.subscribe(String, "imu/trouble", self._on_imu_trouble, qos.LATCHED)
        self._odom = self.polled_inbox(Odometry, "odom")
        self._policy = self.polled_inbox(PolicyState, "policy_state")
        self._command = self.polled_inbox(PolicyCommand, "policy_command")
        self._show = self.polled_inbox(JointTargets, "show/targets")
        self._puppet = self.polled_inbox(PuppetInput, "puppet")
        self._show_states = self.polled(ActuatorStates, "show/states", KEPT)
        self._read_states = Reader(ActuatorStates)
        self.subscribe(DriverStatus, "drivers", self._on_driver, quick=True)
        self._watch_battery()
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
            self._read_heat(self._read_states(data))
        self._read_heat(tick.states)
        if self._battery and self._servo_volts:
            self._battery.read(min(self._servo_volts), tick.time)
        self._servo_volts.clear()
        self._drivers.tick()
        self._supervisor.hear_drivers(self._drivers.summary)
        self._supervisor.observe(self._signs(tick))
        self._publish()

    def poll(self, now: float) -> float:
        left = self._ticked + self._state_timeout - now
        if left <= 0:
            self._apply(partial(self._supervisor.states_lost, self._state_timeout))
        return left if left > 0 else super().poll(now)

    def figures(self) -> dict[str, str]:
        supervisor = self._supervisor
        figures = {"mode": supervisor.mode.value, "reason": supervisor.reason}
        if supervisor.mode == Mode.OFF:
            figures["arming"] = "; ".join(supervisor.objections) or "ready"
        return figures

    def _watch_battery(self) -> None:
        wired = self._wiring or self._expected
        limits = load_wiring(self.character, self._wiring).battery if wired else None
        self._battery = BatteryWatch(limits.low, limits.critical) if limits else None
        self._servos_tell = limits is not None and limits.source == "servos"
        self._servo_volts: set[float] = set()  # as reported since the last tick
        if (battery := self._battery) and not self._servos_tell:
            self.subscribe(
                BatteryState,
                "battery_state",
                lambda state: battery.read(state.voltage, self._time),
                qos.SENSOR,
            )

    def _on_driver(self, status: DriverStatus) -> None:
        if self._servos_tell and math.isfinite(status.voltage):
            self._servo_volts.add(status.voltage)
        unready, dropped = tuple(status.unready), tuple(status.dropped)
        self._drivers.read(Report(status.name, status.carries_body, unready, status.fault, dropped))
        self._apply(partial(self._supervisor.hear_drivers, self._drivers.summary))

    def _apply(self, event: Callable[[], None]) -> None:
        """An event between ticks: a fault that it causes does not wait for the next."""
        before = self._supervisor.mode
        event()
        if self._supervisor.mode != before:
            self._publish()

    def _read_heat(self, states: ActuatorStates) -> None:
        self._heat.read(zip(states.name, states.temperature, strict=False))

    def _on_imu_trouble(self, trouble: String) -> None:
        self._imu_trouble = trouble.data

    def _tilt(self, tick: Tick) -> float | None:
        """rad, by the newest usable reading. Plain floats, at a tenth of the cost of arrays."""
        if imu := self._imu.current(tick):
            q = imu.orientation
            w, x, y, z = q.w, q.x, q.y, q.z
            if 0.25 < (squared := w * w + x * x + y * y + z * z) < 4:
                up = (2 * (x * z - w * y), 2 * (y * z + w * x), w * w - x * x - y * y + z * z)
                cosine = sum(a * b for a, b in zip(up, self._torso_up, strict=True)) / squared
                self._tilted = stamp_of(imu.header), math.acos(min(max(cosine, -1), 1))
            else:
                self.complain("imu/data", "dropped, because orientation is not a unit quaternion")
        stamp, tilt = self._tilted
        return (
            tilt if max(tick.epoch_start, tick.stamp - STALE_AFTER) <= stamp <= tick.stamp else None
        )

    def _signs(self, tick: Tick) -> Signs:
        tilt, odom = self._tilt(tick), self._odom.previous(tick)
        policy, command = self._policy.previous(tick), self._command.previous(tick)
        heard = {
            Source.IMU: tilt is not None,
            Source.POLICY: policy is not None,
            Source.ANIMATION: command is not None or not self._animated,
            # It only answers the animation, and is not to blame for that one's silence.
            Source.SHOW: command is None or self._show.answered(tick),
            Source.TELEOP: self._puppet.answered(tick),
        }
        cautions = [self._heat.caution, self._battery.caution(tick.time) if self._battery else ""]
        return Signs(
            silent=frozenset(source for source, alive in heard.items() if not alive),
            tilt=tilt or 0.0,
            height=odom.pose.pose.position.z / self.character.standing_height if odom else 1.0,
            walking=bool(policy and policy.walking),
            asked_to_walk=bool(command and command.walk),
            overheated=self._heat.overheated,
            rested=bool(policy and policy.rested),
            time=tick.time,
            armed=bool(policy and policy.armed),
            lifted=bool(policy and policy.lifted),
            bad_pose=policy.unready if policy else "",
            drained=self._battery.drained if self._battery else "",
            cautions=tuple(filter(None, cautions)),
            imu_trouble=self._imu_trouble,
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
        supervisor = self._supervisor
        drive, walk = supervisor.may_drive, supervisor.may_walk
        rest, arm = supervisor.mode == Mode.RESTING, supervisor.mode == Mode.ARMING
        self._permit.publish(pack(Permit, self._stamp, drive, walk, rest, arm, supervisor.resets))
        self._publish_status()

    def _publish_status(self) -> None:
        mode, reason = self._supervisor.mode, self._supervisor.reason
        if (mode, reason) == self._published:
            return
        self._published = (mode, reason)
        header = header_at(self._stamp)
        self._status.publish(RobotStatus(header=header, mode=mode.value, reason=reason))
        line = f"{mode}: {reason}" if reason else mode.value
        if mode == Mode.FAULT:
            self.get_logger().error(line)
        elif mode == Mode.OFF:
            self.get_logger().debug(line)  # routine, while nodes start and stop
        else:
            self.get_logger().info(line)


def main() -> None:
    run(SupervisorNode)

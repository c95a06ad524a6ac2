"""The emulator node: devices on pseudo-terminals for the real drivers, and the `sim/*` topics."""

import os
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState

from olaf_core.deadlines import STEP
from olaf_core.errors import OlafError
from olaf_hardware.wiring import load_wiring
from olaf_msgs.msg import Permit
from olaf_ros.lifecycle import OlafNode
from olaf_ros.packed import pack_odometry
from olaf_ros.parameters import SEEDS
from olaf_ros.spinning import run
from olaf_ros.stamps import SECOND, header_at
from olaf_sim.emulation.devices import Devices
from olaf_sim.node import read_push

SLICE = STEP // 2  # ns between two turns of the executor, each of which takes one message
SMALL_COMPUTER = 4  # cores; with fewer, the buses are slowed
SMALL_RATE = 200.0  # Hz
SPEED_WINDOW = 5.0  # s of real time over which a slow clock is noticed
SLOW = 0.9  # of real time


class EmulatorNode(OlafNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("emulator", **options)
        self._wiring = self.parameter("wiring", "", "What to emulate; empty for the character's")
        self._place = self.parameter(
            "folder", "", "A folder to make, for the drivers' wiring.yaml, calibration and clock"
        )
        self._lockstep = self.parameter("lockstep", False, "Do not keep to real time")
        self._duration = self.seconds_parameter(
            "duration", 0.0, "Emulated time after which the node exits, or 0 for never"
        )
        self._corrupt = self.parameter(
            "corrupt", 0.0, "The share of frames that are damaged", (0, 1)
        )
        self._bus_rate = self.parameter(
            "bus_rate",
            0.0,
            "The highest rate of a bus, Hz; 0 for what the computer allows",
            (0, 10_000),
        )
        self._seed = self.parameter("seed", 0, "Of imperfections, encoder zeros and noise", SEEDS)
        about = ParameterDescriptor(description="Setting it injects TARGET FAULT [VALUE]")
        self.declare_parameter("fault", "", about)
        self.add_on_set_parameters_callback(self._on_parameters)

    def configure(self) -> None:
        wiring = load_wiring(self.character, self._wiring)
        small = len(os.sched_getaffinity(0)) < SMALL_COMPUTER
        max_rate = self._bus_rate or (SMALL_RATE if small else None)
        if not self._place:
            raise OlafError("parameter 'folder' must name a folder to make")
        try:
            Path(self._place).mkdir(mode=0o700)
        except OSError as error:
            raise OlafError(f"cannot make the folder {self._place}: {error.strerror}") from None
        self._configured.callback(shutil.rmtree, self._place, ignore_errors=True)
        self._devices = Devices(
            self.character, wiring, Path(self._place), max_rate, self._seed, self.get_namespace()
        )
        self._rig = self._configured.enter_context(self._devices.rig)
        if self._rig.server:  # after `duration`, the drivers outlive their ports for a moment
            self._configured.callback(self._rig.server.announce_end)
        self._devices.inject(f"all corrupt {self._corrupt}")
        if slowed := [bus.name for bus in wiring.buses.values() if bus.rate > (max_rate or np.inf)]:
            why = "" if self._bus_rate else f", since there are fewer than {SMALL_COMPUTER} cores"
            self.get_logger().info(f"slowing {', '.join(slowed)} to {max_rate:g} Hz{why}")
        if self._devices.robot.stand:
            self.get_logger().info(
                "he cannot sit on the floor, so there is a stand under him until he is up, "
                "and again when he rests"
            )

        self._clock_topic = self.publisher(Clock, "/clock")
        self._truth = self.publisher(Odometry, "sim/ground_truth")
        from_topic = wiring.battery and wiring.battery.source == "topic"
        self._battery = self.publisher(BatteryState, "battery_state") if from_topic else None
        self.subscribe(Vector3, "sim/push", self._on_push)
        self.subscribe(Permit, "permit", self._on_permit)

    def activate(self) -> None:
        self._began: tuple[int, float] | None = None  # emulated and real time of the first tick
        self._window = (self._rig.now(), time.monotonic())
        self._speed, self._told = 1.0, False

    def deactivate(self) -> None:
        self._devices.pauses.resume()
        if self._began:
            emulated, real = self._since(self._began)
            cables = self._rig.cables.values()
            corrupted, frames = sum(c.corrupted for c in cables), sum(c.frames for c in cables)
            self.get_logger().info(
                f"emulated {emulated:.2f} s in {real:.2f} s: real-time factor "
                f"{emulated / real:.2f}, {corrupted} of {frames} frames corrupted"
            )

    def poll(self, now: float) -> float:
        rig = self._rig
        rig.run((rig.now() // SLICE + 1) * SLICE)
        if rig.now() % STEP == 0:
            self._publish()
            self._watch_speed()
        return 0.0

    def figures(self) -> dict[str, str]:
        return {"real_time_factor": f"{self._speed:.2f}"}

    def _since(self, moment: tuple[int, float]) -> tuple[float, float]:
        return (self._rig.now() - moment[0]) / SECOND, time.monotonic() - moment[1]

    def _publish(self) -> None:
        stamp = self._rig.now()
        header = header_at(stamp)
        self._clock_topic.publish(Clock(clock=header.stamp))
        if self._truth.get_subscription_count():
            self._truth.publish(pack_odometry(stamp, "world", self._devices.robot.torso()))
        if self._battery and stamp % (10 * STEP) == 0:
            voltage = self._devices.voltage
            self._battery.publish(BatteryState(header=header, voltage=voltage, present=True))

    def _watch_speed(self) -> None:
        if not self._began:
            return
        self.finished = 0 < self._duration <= self._since(self._began)[0]
        emulated, real = self._since(self._window)
        if real >= SPEED_WINDOW:
            self._speed, self._window = emulated / real, (self._rig.now(), time.monotonic())
            if self._speed < SLOW and not (self._told or self._lockstep):
                self._told = True
                self.get_logger().info(
                    f"slowing the clock to {self._speed:.2f} of real time, since the computer "
                    "cannot keep up; the drivers do not notice"
                )

    def _on_permit(self, permit: Permit) -> None:
        if permit.drive:
            self._devices.robot.offer_stand((permit.arm and not permit.rise) or permit.rest)
        if not self._began:
            self._began = self._window = (self._rig.now(), time.monotonic())
            if self._rig.server:  # no sooner, or the drivers' start would seem to take ages
                self._rig.server.fast = self._lockstep

    def _on_push(self, message: Vector3) -> None:
        self._devices.robot.push(read_push(self, message))

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        for text in (str(each.value) for each in parameters if each.name == "fault"):
            try:
                if not self.active:
                    raise OlafError("the emulator is not active")
                self._devices.inject(text)
            except OlafError as error:
                return SetParametersResult(successful=False, reason=str(error))
            self.get_logger().info(f"injected: {text}")
        return SetParametersResult(successful=True)


def main() -> None:
    run(EmulatorNode)

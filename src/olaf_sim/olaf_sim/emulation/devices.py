"""A whole emulated robot: a rig with every device of a wiring file, and MuJoCo behind them."""

import math
from pathlib import Path

import mujoco
import numpy as np

from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_core.rotations import from_euler
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.bench import IMU, Bench
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.imu.emulator import WitMotionEmulator
from olaf_hardware.imu.sample import Sample
from olaf_hardware.reference import reference_pose
from olaf_hardware.wiring import Wiring
from olaf_sim.emulation import CLOCK_FILE, TIMEOUT
from olaf_sim.emulation.pauses import COMPUTER, Pauses
from olaf_sim.emulation.robot import TIMESTEP, ShaftDrivenRobot

_OF_A_BUS = ("corrupt", "delay", "drop")
_CHARGED = 1.15  # times the voltage that counts as low
_REGULATED = 1.5  # times an actuator's rated voltage
_LIFT = 0.15  # m, by default
_MAX_LIFT = 2.0  # m


class Devices:
    """Writes a wiring file and its calibration into `folder`. It is its own rig's mechanics."""

    period = round(TIMESTEP * SECOND)

    def __init__(
        self,
        character: Character,
        wiring: Wiring,
        folder: Path,
        max_rate: float | None = None,
        seed: int = 0,
        namespace: str = "/",
    ) -> None:
        if IMU in wiring.buses:
            raise OlafError(f"{wiring.path}: to emulate it, rename the bus '{IMU}'")
        self._wiring = wiring
        self.bench = Bench(wiring, reference_pose(character), seed)
        self.robot = ShaftDrivenRobot(character, self.bench, seed)
        rated = {joint: shaft.voltage for joint, shaft in self.bench.shafts.items()}
        self._charged = _CHARGED * wiring.battery.low if wiring.battery else max(rated.values())
        # Unless they measure the battery, actuators rated for far less are behind a regulator.
        direct = wiring.battery and wiring.battery.source == "servos"
        self._on_battery = [
            self.bench.shafts[joint]
            for joint in rated
            if direct or self._charged < _REGULATED * rated[joint]
        ]
        self._supply(self._charged)
        self._imu = WitMotionEmulator(wiring.imu.baud, seed)
        self._mounting = from_euler(np.array(wiring.imu.rotation))
        self._sense()
        buses = self.bench.power_up() | {IMU: self._imu}
        self.rig = Rig(buses, self, address=str(folder / CLOCK_FILE), patience=TIMEOUT, seed=seed)
        self.pauses = Pauses(self.rig, namespace)
        self.bench.write(folder, self.rig.ports, max_rate)

    def step(self) -> None:
        self.pauses.resume(self.rig.now())
        self.robot.move()
        self._sense()

    def inject(self, text: str) -> None:
        """`TARGET FAULT [VALUE]`, whose target is a joint, a bus, imu, all, battery or torso.

        The target of `pause` is computer, or a node.
        """
        # A joint's name may have spaces in it.
        joints = [name for name in self.bench.shafts if text.startswith(f"{name} ")]
        joint = max(joints, key=len, default="")
        words = [joint, *text.removeprefix(joint).split()] if joint else text.split()
        try:
            target, fault, *rest = words
            (value,) = map(float, rest or ["0"])
        except ValueError:
            raise OlafError(f"'{text}' is not TARGET FAULT [NUMBER]") from None
        rig, shafts = self.rig, self.bench.shafts
        if fault == "pause":
            self.pauses.begin(target, value)
        elif target == COMPUTER:
            raise OlafError(unknown_name("fault of the computer", fault, ["pause"]))
        elif target in shafts:
            bus = self._wiring.bus_of(target)
            if fault in (*_OF_A_BUS, "unplug"):
                raise OlafError(f"'{fault}' is a fault of its whole bus, {bus.name}")
            (wired,) = (each for each in bus.actuators if each.joint == target)
            rig.inject(bus.name, fault, wired.id, value)
        elif target in rig.ports:
            rig.inject(target, fault, None, value)
        elif target == "all":
            if fault not in (shared := (*_OF_A_BUS, "heal")):
                raise OlafError(unknown_name("fault of all buses", fault, shared))
            for name in rig.ports:
                rig.inject(name, fault, None, value)
        elif target == "battery":
            self._supply(_amount(fault, "volts", value, 100.0, healed=self._charged))
        elif target == "torso":
            self.robot.lift(_amount(fault, "lift", value or _LIFT, _MAX_LIFT, healed=0.0))
        else:
            valid = [*shafts, *rig.ports, "all", "battery", "torso", COMPUTER]
            raise OlafError(unknown_name("target", target, valid))

    def _supply(self, voltage: float) -> None:
        self.voltage = voltage
        for shaft in self._on_battery:
            shaft.voltage = voltage

    def _sense(self) -> None:
        imu, mounting = self.robot.imu, self._mounting
        quaternion = np.empty(4)
        mujoco.mju_mat2Quat(quaternion, (imu.orientation[0] @ mounting).ravel())
        self._imu.motion = Sample(
            tuple(quaternion.tolist()),
            tuple((imu.gyro[0] @ mounting).tolist()),
            tuple((imu.acceleration[0] @ mounting).tolist()),
        )


def _amount(fault: str, expected: str, value: float, most: float, healed: float) -> float:
    if fault == "heal":
        return healed
    if fault != expected:
        raise OlafError(unknown_name("fault", fault, (expected, "heal")))
    if not (math.isfinite(value) and 0 < value <= most):
        raise OlafError(f"'{fault}' takes a value above 0 and up to {most:g}, found {value}")
    return value

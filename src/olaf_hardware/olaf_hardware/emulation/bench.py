"""The devices that a wiring file describes, each mounted in a way that the host cannot know."""

import random
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from olaf_core.documents import write_document
from olaf_hardware.calibration import CALIBRATION_FILE, Calibration, Verified, Zero, mounting_of
from olaf_hardware.can.ports import PYTHON_CAN, split_name
from olaf_hardware.emulation.device import EmulatedBus, Shaft
from olaf_hardware.wiring import WIRING_FILE, ImuWiring, Wiring

IMU = "imu"  # the name of the IMU's cable in a rig
_MAX_ZERO = 0.5  # rad; further, a servo's single turn might not hold its joint's range


class Mount(NamedTuple):
    """shaft = zero + gearing × position"""

    zero: float  # rad
    gearing: float  # the gear ratio, negative for an actuator that turns the other way


class Bench:
    """The shafts start at `reference`, the pose of the calibration."""

    def __init__(self, wiring: Wiring, reference: Mapping[str, float], seed: int = 0) -> None:
        self.wiring = wiring
        self.shafts: dict[str, Shaft] = {}  # by joint
        self.mounts: dict[str, Mount] = {}
        draw, zeros = random.Random(seed), {}
        for bus in wiring.buses.values():
            reach = min(bus.protocol.sector / 2, _MAX_ZERO)
            for each in bus.actuators:
                joint, direction = each.joint, each.direction or draw.choice((1, -1))
                angle, gearing = draw.uniform(-reach, reach), direction * each.ratio
                zeros[joint] = Zero(
                    reference=reference[joint],
                    angle=angle / each.ratio,
                    direction=direction,
                    encoder_settings=0,
                )
                self.mounts[joint] = Mount(angle - gearing * reference[joint], gearing)
                self.shafts[joint] = Shaft(position=angle, voltage=each.own.voltage or 24.0)
        # The emulator mounts everything just as these files say, so there is nothing to verify.
        directions = {joint: zero.direction for joint, zero in zeros.items()}
        verified = Verified(mounting=mounting_of(wiring), directions=directions)
        self.calibration = Calibration(joints=zeros, verified=verified)

    def place(self, joint: str, position: float) -> None:
        """Turn an actuator by hand, to a position as the stack counts it."""
        zero, gearing = self.mounts[joint]
        self.shafts[joint].position = zero + gearing * position

    def position(self, joint: str) -> float:
        zero, gearing = self.mounts[joint]
        return (self.shafts[joint].position - zero) / gearing

    def power_up(self) -> dict[str, EmulatedBus]:
        """The buses, for a `Rig`. Their drives begin to count turns where the shafts are now."""
        return {
            name: bus.protocol.emulate(
                bus.baud, {each.id: (each.model, self.shafts[each.joint]) for each in bus.actuators}
            )
            for name, bus in self.wiring.buses.items()
        }

    def write(self, folder: Path, ports: Mapping[str, str], max_rate: float | None = None) -> Path:
        """A wiring file with a rig's ports, and the calibration beside it. Returns the former.

        A bus that is faster than `max_rate` is slowed to it, and its minimum in proportion.
        """
        file, buses = self.wiring.file, {}
        for name, bus in self.wiring.buses.items():
            # What is wired through python-can is also rehearsed through it.
            by_library = bus.protocol.can and split_name(bus.port)[0] in PYTHON_CAN
            changes: dict[str, object] = {"port": "slcan:" * by_library + ports[name]}
            if max_rate and bus.rate > max_rate:
                changes |= {
                    "rate": max_rate,
                    "min_rate": max(bus.min_rate * max_rate / bus.rate, 20),
                }
            buses[name] = file.buses[name].model_copy(update=changes)
        imu = file.imu
        if IMU in ports:
            imu = ImuWiring(port=ports[IMU], baud=imu.baud, rotation=imu.rotation)
        heading = "For emulated devices."
        path = folder / WIRING_FILE
        write_document(path, file.model_copy(update={"buses": buses, "imu": imu}), heading)
        write_document(folder / CALIBRATION_FILE, self.calibration, heading)
        return path

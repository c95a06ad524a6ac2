"""Olaf's buses on pseudo-terminals and the stepped clock, and a reader of the host's bytes."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_dynamixel import packet
from olaf_dynamixel.emulation.instructions import group_writes
from olaf_hardware.emulation.bench import IMU, Bench
from olaf_hardware.emulation.mechanics import FreeShafts, HeldShafts
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.imu.emulator import WitMotionEmulator
from olaf_hardware.reference import reference_pose
from olaf_hardware.wiring import load_wiring
from olaf_unitree.drives import A1_DRIVE, GO_DRIVE

MS = 1_000_000  # ns
TORQUE_ENABLE, GOAL_POSITION = 64, 116
DRIVES = {"unitree-go": GO_DRIVE, "unitree-a1": A1_DRIVE}


class Frame(NamedTuple):
    """What one actuator was told. Of a servo, only whether it is to have torque."""

    time: int
    torque: bool
    angle: float = 0.0
    kp: float = 0.0
    kd: float = 0.0


class Processes:
    """Signals that have taken effect by the time they return, so that no emulated time passes."""

    @staticmethod
    def stat(pid):
        with suppress(OSError):
            state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
            return state, int(parent)
        return "Z", 0

    def wait_for(self, pid, states):
        deadline = time.monotonic() + 150
        while self.stat(pid)[0] not in states:
            assert time.monotonic() < deadline
            time.sleep(0.002)

    def children(self, parent):
        pids = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
        return [pid for pid in pids if (s := self.stat(pid))[1] == parent and s[0] != "Z"]

    def guardian(self, bus):
        (pid,) = self.children(bus)
        self.wait_for(pid, "S")
        return pid

    def signal(self, pid, number):
        os.kill(pid, number)
        self.wait_for(pid, {signal.SIGKILL: "ZX", signal.SIGSTOP: "T"}.get(number, "RSDZX"))


class Lab:
    def __init__(self, character, wiring, reference, folder, free, rate, stepped):
        self.character, self.reference = character, reference
        self.bench = bench = Bench(wiring, reference)
        mechanics = (FreeShafts if free else HeldShafts)(bench.shafts.values(), 5 * MS)
        buses = bench.power_up() | {IMU: WitMotionEmulator()}
        self.rig = Rig(buses, mechanics, stepped=stepped, record=True, patience=60)
        self.wiring = load_wiring(character, bench.write(folder, self.rig.ports, rate))
        self._frames = {joint: [] for joint in reference}
        self._read, self._tails, self._decoder = 0, {}, packet.Decoder()

    def frames(self, joint, since=0):
        for sent in self.rig.log[self._read :]:
            self._read += 1
            if sent.bus != IMU:
                joints = {each.id: each.joint for each in self.wiring.bus(sent.bus).actuators}
                for id, frame in self._decode(sent):
                    self._frames[joints[id]].append(frame)
        return [frame for frame in self._frames[joint] if frame.time >= since]

    def has_torque(self, joints):
        return all((frames := self.frames(joint)) and frames[-1].torque for joint in joints)

    def reaction(self, joints, since):
        """ms from `since` until all had been sent damping or torque off, with no torque after."""
        stops = []
        for joint in joints:
            frames = self.frames(joint)
            last = max(at for at, frame in enumerate(frames) if frame.torque)
            assert frames[last + 1 :], f"the last frame to {joint} has torque"
            stop = frames[last + 1]
            assert stop.kd > 0 or joint in self.character.show.names, f"{joint} was let go"
            stops.append((stop.time - since) / MS)
        assert min(stops) >= 0, "it had stopped before the fault"
        return max(stops)

    def _decode(self, sent):
        if drive := DRIVES.get(self.wiring.bus(sent.bus).protocol.name):
            data = self._tails.get(sent.bus, b"") + sent.data
            commands, self._tails[sent.bus] = drive.layout.commands(data)
            for id, _, torque, speed, angle, kp, kd in commands:
                assert torque == speed == 0
                set_point = angle / drive.position, kp / drive.kp, kd / drive.kd
                yield id, Frame(sent.time, kp > 0, *set_point)
            return
        for _, instruction, parameters in self._decoder.feed(sent.data):
            if instruction == packet.SYNC_WRITE:
                for id, (address, data) in group_writes(instruction, parameters).items():
                    if address in (TORQUE_ENABLE, GOAL_POSITION):
                        yield id, Frame(sent.time, address == GOAL_POSITION or data != b"\0")


@pytest.fixture(scope="session")
def olaf():
    return load_character(OLAF)


@pytest.fixture(scope="session")
def processes():
    return Processes()


@pytest.fixture(scope="session")
def make_lab(olaf, tmp_path_factory):
    wirings, reference = {"unitree-go": load_wiring(olaf)}, reference_pose(olaf)
    legs, _, rest = wirings["unitree-go"].path.read_text().rpartition("unitree-go")
    path = tmp_path_factory.mktemp("a1") / "wiring.yaml"
    path.write_text(f"{legs}unitree-a1{rest}")
    wirings["unitree-a1"] = load_wiring(olaf, path)

    def make(free=False, rate=200, neck="unitree-go", stepped=True):
        folder = tmp_path_factory.mktemp("lab")
        return Lab(olaf, wirings[neck], reference, folder, free, rate, stepped)

    return make

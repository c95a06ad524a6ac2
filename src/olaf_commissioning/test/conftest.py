"""Olaf's actuators and IMU on pseudo-terminals, and the command line to try on them."""

import json
import signal
import termios
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

import pytest
import yaml

from olaf_cli import main as cli
from olaf_commissioning.doctor import command as doctor
from olaf_commissioning.doctor.arming import check_arming
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_dynamixel.emulation.chain import Chain
from olaf_dynamixel.table import BAUDS
from olaf_hardware.emulation.bench import Bench
from olaf_hardware.emulation.mechanics import FreeShafts, HeldShafts
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.emulation.stepped_clock import SteppedClock
from olaf_hardware.imu.emulator import WitMotionEmulator
from olaf_hardware.reference import reference_pose
from olaf_hardware.wiring import load_wiring

SPEEDS = {getattr(termios, f"B{baud}", None): baud for baud in BAUDS}


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Watched(HeldShafts):
    """Notes which shafts are ever given stiffness or torque, and the greatest torque."""

    def __init__(self, shafts, free):
        super().__init__(shafts.values(), 5_000_000 if free else 20_000_000)
        self._by_name, self._free = shafts, FreeShafts([shafts[n] for n in free], self.period)
        self.driven, self.peak = set(), 0.0

    def step(self):
        self._free.step()
        self.driven |= {name for name, s in self._by_name.items() if s.kp or s.feedforward}
        self.peak = max(self.peak, *(abs(shaft.torque) for shaft in self.shafts))


class Workshop:
    def __init__(self, buses, shafts, free, capsys, monkeypatch):
        self.buses, self.mechanics, self._capsys = buses, Watched(shafts, free), capsys
        self.rig = Rig(buses, self.mechanics, fast=True, patience=120)
        self.ports, self._clocks = self.rig.ports, []
        for name, bus in buses.items():
            if isinstance(bus, Chain):
                self._heed_baud(bus, self.rig.cables[name].descriptor)
        made = SteppedClock.__init__
        monkeypatch.setattr(
            SteppedClock, "__init__", lambda c, at: made(c, at) or self._clocks.append(c)
        )

    def _heed_baud(self, chain, descriptor):
        receive = chain.receive

        def at_the_host_s_rate(data, now):
            chain.baud = SPEEDS.get(termios.tcgetattr(descriptor)[5], BAUDS[-1])
            return receive(data, now)

        chain.receive = at_the_host_s_rate

    def olaf(self, *words):
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        with self.rig.running():
            try:
                status = cli.main([*map(str, words), "--clock", self.rig.address])
            finally:
                # What the end of the command's process would see to.
                for clock in self._clocks:
                    clock.release()
                for number, handler in handlers.items():
                    signal.signal(number, handler)
        return Result(status, *self._capsys.readouterr())


@cache
def olaf_s_rehearsal():
    return check_arming(load_character(OLAF), None)


@pytest.fixture
def workshop(capsys, monkeypatch):
    # It takes seconds and needs no device, so all of these tests' doctors share one.
    monkeypatch.setattr(doctor, "check_arming", lambda *_: olaf_s_rehearsal())
    with ExitStack() as stack:

        def make(buses, shafts, free=()):
            made = Workshop(buses, shafts, free, capsys, monkeypatch)
            stack.enter_context(made.rig)
            return made

        yield make


@pytest.fixture(scope="session")
def seated():
    character = load_character(OLAF)
    return load_wiring(character), reference_pose(character)


@pytest.fixture
def robot(workshop, seated, tmp_path):
    """Olaf at rest and calibrated. Only the `free` joints move by themselves."""

    def make(*free, imu=None):
        bench = Bench(*seated)
        made = workshop(bench.power_up() | {"imu": imu or WitMotionEmulator()}, bench.shafts, free)
        made.bench, made.wiring = bench, bench.write(tmp_path, made.ports, max_rate=100)
        made.calibration = tmp_path / "calibration.yaml"
        made.run = lambda *words: made.olaf(*words, "--wiring", made.wiring)

        def rewire(change):
            document = yaml.safe_load(made.wiring.read_text())
            change(document)
            made.wiring.write_text(yaml.safe_dump(document, sort_keys=False))

        made.rewire = rewire
        return made

    return make

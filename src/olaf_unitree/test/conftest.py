"""A port wired straight to an emulator, on a clock that jumps to the next reply."""

from types import SimpleNamespace

import pytest

from olaf_hardware.emulation.device import Shaft
from olaf_hardware.port import Port
from olaf_hardware.protocol import Motor
from olaf_unitree.drives import A1_DRIVE, GO_DRIVE
from olaf_unitree.protocol import A1, GO


class Wire(Port):
    def __init__(self, emulator, baud):
        self.path, self.baud, self.clock, self.emulator = "/dev/legs", baud, self, emulator
        self.time, self.sent, self.coming = 0, [], []
        self.spoil = lambda time, reply: [(time, reply)]

    def now(self):
        return self.time

    def write(self, data):
        self.sent.append(data)
        for reply in self.emulator.receive(data, self.time):
            self.coming += [piece for piece in self.spoil(*reply) if piece[1]]
        self.coming.sort(key=lambda piece: piece[0])

    def read(self, deadline):
        self.time = max(self.time, min([deadline] + [time for time, _ in self.coming[:1]]))
        data = b"".join(piece for time, piece in self.coming if time <= self.time)
        self.coming = [(time, piece) for time, piece in self.coming if time > self.time]
        return data


@pytest.fixture(params=[(GO, GO_DRIVE), (A1, A1_DRIVE)], ids=["go", "a1"], scope="session")
def make_bench(request):
    protocol, drive = request.param

    def make(count=3):
        shafts = [Shaft(position=0.1 * (id + 1), temperature=30.0 + id) for id in range(count)]
        emulator = protocol.emulate(
            protocol.baud, {id: (drive.model, shaft) for id, shaft in enumerate(shafts)}
        )
        wire = Wire(emulator, protocol.baud)
        bus = protocol.open_bus(wire, [Motor(id, drive.model, 20, 2) for id in range(count)])
        return SimpleNamespace(
            protocol=protocol, drive=drive, shafts=shafts, emulator=emulator, wire=wire, bus=bus
        )

    return make


@pytest.fixture
def bench(make_bench):
    return make_bench()

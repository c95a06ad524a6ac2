"""Emulated servos behind a port in memory, whose time costs nothing."""

import pytest

from olaf_feetech.protocol import FEETECH
from olaf_hardware.conformance.trial import MemoryPort
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.protocol import Motor


class Bench:
    def __init__(self, count=14, max_torque=3.0):
        self.shafts = {id: Shaft(voltage=7.4) for id in range(1, count + 1)}
        models = {id: ("STS3215", shaft) for id, shaft in self.shafts.items()}
        self.chain = FEETECH.emulate(FEETECH.baud, models)
        self.servos = {servo.id: servo for servo in self.chain.servos}
        self.port = MemoryPort(self.chain, FEETECH.baud)
        motors = [Motor(id, "STS3215", max_torque, 0.5) for id in self.shafts]
        self.bus = FEETECH.open_bus(self.port, motors)

    def pause(self, seconds):
        self.port.wait(self.port.now() + round(seconds * 1e9))

    def cycles(self, count, set_point=None):
        """At 100 Hz. The last readings; `longest` is then the longest cycle, in ms."""
        self.longest = 0
        for _ in range(count):
            start = self.port.now()
            readings = self.bus.exchange([set_point] * len(self.shafts))
            self.longest = max(self.longest, (self.port.now() - start) / 1e6)
            self.port.wait(start + 10_000_000)
        return readings

    def prepared(self):
        assert not any(self.bus.prepare())
        self.cycles(1)
        return self


@pytest.fixture(scope="session")
def make_bench():
    return Bench

"""Emulated motors behind a port in memory, whose time costs nothing."""

import pytest

from olaf_hardware.conformance.trial import MemoryPort
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.protocol import Motor
from olaf_robstride.protocol import ROBSTRIDE


class Bench:
    def __init__(self, *models, max_torque=5.0, damping=0.5):
        self.shafts = [Shaft(0.5, voltage=48.0) for _ in models]
        by_id = dict(enumerate(zip(models, self.shafts, strict=True), 1))
        self.network = ROBSTRIDE.emulate(ROBSTRIDE.baud, by_id)
        self.motors = self.network.motors
        self.port = MemoryPort(self.network, ROBSTRIDE.baud)
        wired = [Motor(id, model, max_torque, damping) for id, (model, _) in by_id.items()]
        self.bus = ROBSTRIDE.open_bus(self.port, wired)

    def pause(self, seconds):
        self.port.wait(self.port.now() + round(seconds * 1e9))

    def cycles(self, count, set_point=None):
        """At 200 Hz. The last readings; `took` is then the last cycle's time, in ms."""
        for _ in range(count):
            start = self.port.now()
            readings = self.bus.exchange([set_point] * len(self.shafts))
            self.took = (self.port.now() - start) / 1e6
            self.port.wait(start + 5_000_000)
        return readings

    def prepared(self):
        assert not any(self.bus.prepare())
        self.cycles(1)
        return self


@pytest.fixture(scope="session")
def make_bench():
    return Bench

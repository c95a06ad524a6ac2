"""Emulated servos behind a port with no pseudo-terminal, whose time costs nothing."""

import pytest

from olaf_dynamixel.packet import Decoder
from olaf_dynamixel.protocol import DYNAMIXEL
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.port import Port
from olaf_hardware.protocol import Motor


class Bench(Port):
    """Port and clock in one. `damage` may change or lose each packet that the host sends."""

    def __init__(self, count, model="XH540-V150", max_torque=2.0):
        self.path, self.baud, self.clock = "bench", DYNAMIXEL.baud, self
        self.shafts = {id: Shaft() for id in range(1, count + 1)}
        self.chain = DYNAMIXEL.emulate(self.baud, {id: (model, s) for id, s in self.shafts.items()})
        self.servos = {servo.id: servo for servo in self.chain.servos}
        self.bus = DYNAMIXEL.open_bus(self, [Motor(id, model, max_torque, 0) for id in self.shafts])
        self.time, self.latency, self.replies, self.sent = 0, 0, [], []
        self.damage = self.damage_reply = lambda data: data

    def now(self):
        return self.time

    def wait(self, until, readable=()):
        self.time = max(self.time, until)
        self.chain.advance(self.time)
        return []

    def pause(self, seconds):
        self.wait(self.time + round(seconds * 1e9))

    def write(self, data):
        self.sent += Decoder().feed(data)
        for frame in data.split(b"\xff\xff\xfd\x00")[1:]:
            for due, reply in self.chain.receive(
                self.damage(b"\xff\xff\xfd\x00" + frame), self.time
            ):
                self.replies.append((due + self.latency, self.damage_reply(reply)))
        self.replies = sorted(reply for reply in self.replies if reply[1])

    def read(self, deadline):
        self.wait(min(deadline, self.replies[0][0]) if self.replies else deadline)
        data = b"".join(reply for due, reply in self.replies if due <= self.time)
        self.replies = [reply for reply in self.replies if reply[0] > self.time]
        return data

    def cycles(self, count, set_point):
        """At 100 Hz. The last readings; `longest` is then the longest cycle, in ms."""
        self.longest = 0
        for _ in range(count):
            start = self.time
            readings = self.bus.exchange([set_point] * len(self.shafts))
            self.longest = max(self.longest, (self.time - start) / 1e6)
            self.wait(start + 10_000_000)
        return readings


@pytest.fixture(scope="session")
def make_bench():
    return Bench


@pytest.fixture
def bench():
    """Ten servos, prepared."""
    made = Bench(10)
    assert made.bus.prepare() == [""] * 10
    return made

"""A rig that spins may answer late on a busy computer, but never before a motor could."""

import os
import tty
from contextlib import closing

from olaf_hardware.clock import SECOND, SteadyClock
from olaf_hardware.emulation.device import EmulatedBus
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.emulation.spinning import spin_until
from olaf_hardware.port import Port

DELAY = 300_000  # ns


class Echo(EmulatedBus):
    def receive(self, data, now):
        return [(now + DELAY, data)]

    def inject(self, fault, id=None, value=0.0):
        raise NotImplementedError


def test_a_spin_lasts_until_its_deadline_or_until_bytes_come():
    clock, (ours, theirs) = SteadyClock(), os.openpty()
    tty.setraw(theirs)
    deadline = clock.now() + DELAY
    assert spin_until(deadline, [ours]) == [] and clock.now() >= deadline
    os.write(theirs, b"x")
    assert spin_until(clock.now() + 60 * SECOND, [theirs, ours]) == [ours]
    os.close(ours)
    os.close(theirs)


def test_no_reply_comes_early():
    clock = SteadyClock()
    with (
        Rig({"bus": Echo()}, stepped=False, spin=0.001) as rig,
        closing(Port(rig.ports["bus"], 115_200, clock)) as port,
        rig.running(),
    ):
        for byte in b"0123456789":
            sent = clock.now()
            port.write(bytes([byte]))
            assert port.read(sent + 60 * SECOND) == bytes([byte])
            assert clock.now() - sent >= DELAY

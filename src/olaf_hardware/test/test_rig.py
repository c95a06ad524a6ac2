"""The rig and its stepped clock, with hosts in threads and in processes of their own."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import EmulatedBus, Shaft
from olaf_hardware.emulation.mechanics import FreeShafts, HeldShafts
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.emulation.rig_process import RigProcess
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.port import Port

MS = SECOND // 1000
TURNAROUND = 180_000  # ns


class Echo(EmulatedBus):
    def receive(self, data, now):
        return [(now + TURNAROUND, data)]

    def inject(self, fault, id=None, value=0.0):
        if fault != "heal":
            raise OlafError(f"no fault {fault}")


def echo_rig(stepped=True, **options):
    return Rig({"bus": Echo()}, stepped=stepped, record=True, **options)


@contextmanager
def host(rig):
    clock = open_clock(rig.address)
    port = Port(rig.ports["bus"], 115200, clock)
    with rig.running():
        clock.wait(clock.now() + SECOND // 10)
        try:
            yield port
        finally:
            clock.release()
            port.close()


def ask(port, frame=b"hello"):
    sent = port.clock.now()
    port.write(frame)
    return port.read(sent + 50 * MS), port.clock.now() - sent


@contextmanager
def ticker(rig):
    """A process that writes a byte every millisecond."""
    code = f"""
import os
from olaf_hardware.emulation.stepped_clock import open_clock
clock, port = open_clock({rig.address!r}), os.open({rig.ports["bus"]!r}, os.O_RDWR | os.O_NOCTTY)
while True:
    clock.wait(clock.now() + {MS})
    os.write(port, b"x")
"""
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        try:
            assert rig.run_until(lambda: len(rig.log) > 5, within=60)
            yield process
        finally:
            process.kill()


def test_replies_take_their_modelled_time_however_slow_the_host_is():
    with echo_rig(fast=True) as rig, host(rig) as port:
        start = port.clock.now()
        for count in range(300):
            time.sleep(0.02 * (count % 100 == 0))
            assert ask(port) == (b"hello", TURNAROUND)
    assert [sent.time for sent in rig.log] == [start + n * TURNAROUND for n in range(300)]


def test_a_message_between_two_clients_arrives_in_no_time():
    reader, writer = os.pipe()
    arrivals = []
    with echo_rig(fast=True) as rig, host(rig) as port:
        clock = port.clock

        def listen():
            while clock.wait(2**62, [reader]) and os.read(reader, 1):
                arrivals.append(clock.now())

        listener = threading.Thread(target=listen)
        listener.start()
        os.write(writer, b"x")
        while not arrivals:
            clock.wait(clock.now() + MS)
        sent = []
        for _ in range(200):
            sent.append(clock.now())
            os.write(writer, b"x")
            clock.wait(clock.now() + MS)
        os.close(writer)
    listener.join()
    os.close(reader)
    assert arrivals[1:] == sent


def test_time_is_no_faster_than_real_time():
    began = time.monotonic()
    with echo_rig() as rig, host(rig):
        pass
    assert time.monotonic() - began >= 0.099


def test_a_stopped_client_is_left_behind_until_it_returns_and_a_dead_one_at_once():
    with echo_rig(fast=True, patience=1e6) as rig, ticker(rig) as process:
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        rig.run_for(0.01)
        before, left_behind = len(rig.log), rig.server.left_behind
        rig.run_for(0.1)
        assert len(rig.log) == before and left_behind >= 1
        process.send_signal(signal.SIGCONT)
        assert rig.run_until(lambda: len(rig.log) > before + 5, within=1e4)
        assert rig.log[-1].time - rig.log[-2].time == MS
        left_behind = rig.server.left_behind
        process.kill()
        process.wait()
        rig.run_for(0.1)
        assert rig.server.left_behind == left_behind


def test_a_client_that_never_comes_back_holds_time_only_for_the_patience():
    with echo_rig(fast=True, patience=0.1) as rig, host(rig) as port:
        held = port.clock.now()
        while port.clock.now() == held:
            time.sleep(0.02)
        assert rig.server.left_behind == 1


def test_time_runs_on_for_a_client_whose_emulator_has_gone():
    with echo_rig() as rig:
        clock = open_clock(rig.address)
    until = clock.now() + 20 * MS
    assert clock.wait(until) == [] and clock.now() >= until
    with pytest.raises(OlafError, match="no emulator keeps a clock"):
        open_clock(rig.address)


def test_a_bus_can_be_late_lossy_noisy_and_unplugged():
    with echo_rig(fast=True) as rig:
        rig.inject("bus", "delay", value=0.016)
        rig.inject("bus", "drop", value=2)
        with host(rig) as port:
            assert [ask(port)[0] for _ in range(2)] == [b"", b""]
            assert ask(port) == (b"hello", TURNAROUND + 16 * MS)
        rig.inject("bus", "heal")
        rig.inject("bus", "corrupt", value=0.1)
        with host(rig) as port:
            assert 70 < sum(ask(port)[0] != b"hello" for _ in range(500)) < 120  # 19 %
        assert {sent.data for sent in rig.log} == {b"hello"}
        port = Port(rig.ports["bus"], 115200, open_clock(""))
        rig.inject("bus", "unplug")
        with pytest.raises(OSError):
            ask(port)
        port.close()
        for bus, fault, value in [("bus", "corrupt", 2), ("bus", "delay", -1), ("bu", "heal", 0)]:
            with pytest.raises(OlafError):
                rig.inject(bus, fault, value=value)


def test_a_rig_serves_from_another_process_on_the_steady_clock():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        import test_rig  # under a name that the other process can import

        rig = RigProcess(test_rig.echo_rig, False)
    with rig:
        port = Port(rig.ports["bus"], 115200, open_clock(rig.address))
        port.write(b"hello")
        assert port.read(port.clock.now() + 60 * SECOND) == b"hello"
        assert [sent.data for sent in rig.log()] == [b"hello"]
        with pytest.raises(OlafError, match="no fault melt"):
            rig.inject("bus", "melt")
        port.close()


def test_a_free_shaft_settles_at_any_gain_and_a_held_one_reports_its_limit():
    shafts = [Shaft(target=1.0, kp=kp, kd=kd) for kp, kd in [(5, 0.3), (5000, 50)]]
    free = FreeShafts(shafts)
    for _ in range(1000):
        free.step()
    assert [shaft.position for shaft in shafts] == pytest.approx([1, 1], abs=1e-3)
    held = Shaft(target=1.0, kp=25, max_torque=20)
    HeldShafts([held]).step()
    assert (held.position, held.torque) == (0, 20)

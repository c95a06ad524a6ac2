"""Faults of one bus, with its real process and guardian, judged by the bytes on the wire.

Those that every protocol must meet in its own way are in `olaf_hardware.conformance`.
"""

import math
import os
import signal
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

from olaf_core.errors import OlafError
from olaf_hardware.bus_messages import STEP
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.calibration import load_calibration
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.guardian import MAX_REPLACED

GEAR = 6.33
NECK = ("neck_yaw", "neck_pitch", "neck_roll")


class Host:
    """The test is the buses' owner, and time stands still except while it waits."""

    def __init__(self, lab, stack, processes):
        self.lab, self.stack, self.processes = lab, stack, processes
        self.clock = open_clock(lab.rig.address)
        stack.enter_context(lab.rig)
        stack.enter_context(lab.rig.running())
        stack.callback(self.clock.release)
        self.sleep(0.001)
        lab.rig.server.fast = True

    def open(self, name="neck", protocol=None, **axis_changes):
        lab = self.lab
        spec = bus_spec(lab.character, lab.wiring.bus(name), load_calibration(lab.wiring))
        axes = (replace(spec.axes[0], **axis_changes), *spec.axes[1:])
        spec = replace(spec, axes=axes, protocol=protocol or spec.protocol)
        bus = self.stack.enter_context(BusProcess(spec, lab.rig.address, self.clock))
        self.processes.wait_for(bus.pid, "S")  # it has joined the clock
        self.processes.guardian(bus.pid)
        return bus

    def armed(self, name="neck", **options):
        bus = self.open(name, **options)
        assert not bus.wait_until_ready().unready
        assert self.hold(bus, 0.1).powered
        return bus

    def hold(self, bus, seconds, **targets):
        pose = [targets.get(axis.joint, axis.reference) for axis in bus.spec.axes]
        for _ in range(round(seconds / 0.02)):
            bus.command(pose, [25] * len(pose), [0.6] * len(pose))
            self.sleep(0.02)
        return bus.poll()

    def sleep(self, seconds):
        self.clock.wait(self.clock.now() + round(seconds * 1e9))

    def inject(self, bus, fault, id=None, value=0.0):
        self.lab.rig.cables[bus].inject(fault, id, value)
        return self.clock.now()


@pytest.fixture
def make_host(make_lab, processes):
    with ExitStack() as stack:
        yield lambda **options: Host(make_lab(**options), stack, processes)


@pytest.fixture
def host(make_host):
    return make_host()


def test_servos_get_a_stop_frame_after_the_replies_that_it_could_collide_with(host):
    bus = host.armed("show")
    asked = host.lab.frames("jaw")[-1].time + 10_000_000  # the next cycle's goals and sync read
    host.clock.wait(asked + 1_500_000)
    cable, replies = host.lab.rig.cables["show"], []
    write = cable.write
    cable.write = lambda data: (replies.append(host.clock.now()), write(data))
    at = host.clock.now()
    host.processes.signal(bus.pid, signal.SIGKILL)
    host.sleep(0.03)
    assert host.lab.reaction([axis.joint for axis in bus.spec.axes], at) <= 10
    stops = [frame.time for frame in host.lab.frames("jaw", at)]
    assert stops[0] < replies[-1] < stops[-1]


def test_ctrl_c_does_not_reach_a_bus_and_silence_from_its_owner_damps_it(host):
    bus = host.armed()
    assert len({os.getpgid(pid) for pid in (0, bus.pid, host.processes.guardian(bus.pid))}) == 3
    os.killpg(bus.pid, signal.SIGINT)
    assert host.hold(bus, 0.1).powered
    last_command = host.clock.now() - 20_000_000
    host.sleep(0.3)
    assert 280 < host.lab.reaction(NECK, last_command) <= 300

    report = host.hold(bus, 0.1)
    assert report.refused == report.fault == "no fresh targets and permit for 0.29 s"
    assert host.lab.reaction(NECK, last_command) <= 300


FAULTY = """
import dataclasses, pathlib
from olaf_unitree.protocol import GO

def open_bus(port, motors):
    read = port.read
    def failing(deadline):
        if pathlib.Path(__file__).with_name("now").exists():
            raise ZeroDivisionError("a bug")
        return read(deadline)
    port.read = failing
    return GO.open_bus(port, motors)

PROTOCOL = dataclasses.replace(GO, open_bus=open_bus)
"""


def test_an_exception_in_mid_read_leaves_damping(host, tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text(FAULTY)
    (info := tmp_path / "faulty-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[olaf.protocols]\nfaulty = faulty:PROTOCOL\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    bus = host.armed(protocol="faulty")
    at = host.clock.now()
    (tmp_path / "now").touch()
    host.hold(bus, 0.1)
    assert host.lab.reaction(NECK, at) <= 10
    assert "ZeroDivisionError('a bug')" in bus.ended


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_guardian_is_replaced_without_a_stop(host, number):
    bus = host.armed()
    began = host.clock.now()
    host.processes.signal(host.processes.guardian(bus.pid), number)
    assert "was replaced" in host.hold(bus, 0.1).warnings[0]
    assert all(frame.torque for frame in host.lab.frames("neck_yaw", began))
    host.processes.guardian(bus.pid)
    at = host.clock.now()
    host.processes.signal(bus.pid, signal.SIGSTOP)
    host.hold(bus, 0.32)
    assert 260 < host.lab.reaction(NECK, at) <= 300


def test_a_bus_and_its_guardian_that_are_stopped_together_carry_on_every_time(host):
    bus = host.armed()
    began = host.clock.now()
    for _ in range(MAX_REPLACED + 1):
        guardian = host.processes.guardian(bus.pid)
        host.processes.signal(guardian, signal.SIGSTOP)
        host.processes.signal(bus.pid, signal.SIGSTOP)
        host.hold(bus, 0.2)
        host.processes.signal(bus.pid, signal.SIGCONT)  # it wakes first, and replaces the guardian
        while host.processes.children(bus.pid) in ([guardian], []):
            assert host.processes.stat(bus.pid)[0] != "Z"
        host.processes.wait_for(bus.pid, "S")
        report = host.hold(bus, 0.06)
    assert (report.powered, report.fault, bus.ended) == (True, "", "")
    assert all(frame.torque for frame in host.lab.frames("neck_yaw", began))


def test_guardians_that_keep_dying_end_the_bus(host):
    bus = host.armed()
    for _ in range(MAX_REPLACED + 1):
        at = host.clock.now()
        host.processes.signal(host.processes.guardian(bus.pid), signal.SIGKILL)
        host.hold(bus, 0.04)
    assert host.lab.reaction(NECK, at) <= 20
    assert bus.ended == "its guardian keeps dying"


def test_the_owner_stops_the_motors_if_process_and_guardian_die_together(host):
    bus = host.armed()
    guardian, at = host.processes.guardian(bus.pid), host.clock.now()
    host.processes.signal(bus.pid, signal.SIGSTOP)
    host.processes.signal(guardian, signal.SIGKILL)
    host.processes.signal(bus.pid, signal.SIGKILL)
    host.hold(bus, 0.02)
    assert host.lab.reaction(NECK, at) <= 30
    assert bus.ended == "its process and its guardian died"


def test_a_port_that_is_taken_missing_or_unplugged_is_named(host):
    bus = host.armed()
    for port in (bus.spec.port, str(host.lab.wiring.path.with_name("absent"))):
        with pytest.raises(OlafError, match=f"bus neck: cannot open {port}"):
            BusProcess(replace(bus.spec, port=port), host.lab.rig.address, host.clock).__enter__()
    assert host.hold(bus, 0.04).powered
    host.clock.release()
    host.lab.rig.inject("neck", "unplug")
    with pytest.raises(OlafError, match=f"{bus.spec.port} failed, as when it is unplugged"):
        bus.wait(0.1)


def test_a_reference_at_the_end_of_a_rotor_turn_is_found_across_it(host):
    host.lab.bench.shafts["neck_yaw"].position = 0.05 / GEAR
    bus = host.open(angle=6.20 / GEAR, direction=1)
    assert bus.wait_until_ready().actuators[0].position == pytest.approx(0.021, abs=0.0005)
    host.hold(bus, 0.2, neck_yaw=0.0)
    assert host.lab.frames("neck_yaw")[-1].angle * GEAR == pytest.approx(6.20 - math.tau, abs=0.001)


def turn_by_hand(host, joint, to):
    for position in np.linspace(host.lab.bench.position(joint), to, 6):
        host.lab.bench.place(joint, position)
        host.sleep(0.01)


def test_a_brown_out_is_a_fault_and_is_not_chased(host):
    bus = host.open()
    bus.wait_until_ready()
    turn_by_hand(host, "neck_yaw", 1.0)  # a whole turn of the rotor
    host.hold(bus, 0.1, neck_yaw=1.0)
    before = host.lab.frames("neck_yaw")[-1]
    at = host.inject("neck", "brownout", 0)
    report = host.hold(bus, 0.1, neck_yaw=1.0)
    assert "neck_yaw" in report.fault
    assert "lost its turn count" in report.fault
    assert math.isnan(report.actuators[0].position)
    assert host.lab.reaction(NECK, at) <= 12
    # Only the poll whose reply gives it away.
    assert [f.angle for f in host.lab.frames("neck_yaw", at) if f.torque] == [before.angle]

    turn_by_hand(host, "neck_yaw", 0.1)
    bus.reset()
    report = bus.wait_until_ready()
    assert (report.fault, report.recounts) == ("", 1)
    assert report.actuators[0].position == pytest.approx(0.1, abs=0.001)


def test_slow_servos_delay_no_leg_and_slow_motors_are_not_armed(make_host):
    host = make_host(rate=600)
    host.inject("show", "delay", value=0.016)
    show = host.open("show")
    assert not show.wait_until_ready(10).unready
    leg = host.armed("left_leg")
    since = host.clock.now()
    for _ in range(7):
        host.hold(show, 0.02)
        host.hold(leg, 0.02)
    times = [frame.time for frame in host.lab.frames("left_knee", since)]
    assert len(times) == pytest.approx(0.28 * 600, abs=1)
    assert max(np.diff(times)) < 1_700_000
    assert not leg.poll().warnings
    assert show.poll().powered
    assert "latency_timer" in show.poll().warnings[0]

    leg.close()
    show.close()
    host.inject("neck", "delay", value=0.016)
    neck = host.open()
    neck.wait(0.6)
    refused = host.hold(neck, 0.2).refused
    assert "below its min_rate of 100 Hz" in refused
    assert "latency_timer" in refused
    assert not any(frame.torque for frame in host.lab.frames("neck_yaw"))


def test_short_gaps_are_bridged_and_a_long_one_stops_him(make_host):
    host = make_host(free=True, rate=600)
    bus = host.armed()
    host.sleep(-host.clock.now() % STEP / 1e9)  # reports are made for the ticks
    host.hold(bus, 0.3)
    ramp = iter(np.arange(1, 100) * 0.02)  # 1 rad/s

    def swing(ticks):
        for _ in range(ticks):
            report = host.hold(bus, 0.02, neck_yaw=next(ramp))
            truth = host.lab.bench.position("neck_yaw")
            assert report.actuators[0].position == pytest.approx(truth, abs=0.012)
        return report

    swing(4)
    began, lost = host.clock.now(), 0
    for reads in (1, 3):
        host.inject("neck", "drop", value=3 * reads)  # of each motor
        report, lost = swing(3), lost + reads
        assert [each.errors for each in report.actuators] == [lost] * 3
        assert (report.powered, report.recounts) == (True, 0)
    frames = host.lab.frames("neck_yaw", began)
    assert all(frame.torque for frame in frames)
    assert (np.abs(np.diff([f.angle for f in frames])) < 0.012).all()

    at = host.inject("neck", "drop", value=3 * 30)
    assert "no reply to" in host.hold(bus, 0.1, neck_yaw=next(ramp)).fault
    assert host.lab.reaction(NECK, at) <= 60

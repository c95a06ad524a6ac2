"""The checks that the motors stop however the driver ends. Most use its real processes."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from olaf_core.deadlines import DAMP_WITHIN
from olaf_hardware.bus_messages import STEP
from olaf_hardware.bus_process import START_TIMEOUT, BusProcess
from olaf_hardware.conformance.trial import Trial
from olaf_hardware.conformance.witness import KD, KP, MS, REACTION, BusMonitor, require
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.emulation.stepped_clock import SteppedClock
from olaf_hardware.protocol import Protocol, SetPoint


class _BrokenOff(BaseException):
    """As Ctrl-C is, so that a driver's own handlers let it through."""


def broken_off(protocol: Protocol) -> None:
    """The stop frames work after an exception in mid-read, or any part of a frame."""
    for share in (1.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        trial = Trial(protocol)
        points = [SetPoint(shaft.position, KP, KD) for shaft in trial.wire.shafts]
        trial.bus.prepare()
        for each in ([None] * len(points), points, points):
            trial.bus.exchange(each)
        trial.wire.require_torque(trial.now)
        at = trial.now
        _break_off(trial, points, share)
        trial.brake.apply(trial.port, trial.port)
        trial.wire.require_stop(at)


def _break_off(trial: Trial, points: list[SetPoint], share: float) -> None:
    """A cycle that ends after this share of its first write."""

    def write(data: bytes) -> None:
        whole(data[: round(share * len(data))])
        raise _BrokenOff

    whole = trial.port.write
    vars(trial.port)["write"] = write
    with suppress(_BrokenOff):
        trial.bus.exchange(points)
    del vars(trial.port)["write"]


def terminated(protocol: Protocol) -> None:
    """SIGTERM to the bus process stops the motors within 100 ms."""
    _end(protocol, lambda bus: os.kill(bus.pid, signal.SIGTERM), "told to end")


def killed(protocol: Protocol) -> None:
    """After SIGKILL, the guardian stops them within 100 ms."""
    _end(protocol, lambda bus: _signal(bus.pid, signal.SIGKILL, "ZX"), "died")


def hung(protocol: Protocol) -> None:
    """If the bus process hangs, the guardian stops them within 300 ms."""
    _end(protocol, lambda bus: _signal(bus.pid, signal.SIGSTOP, "T"), "hung", DAMP_WITHIN)


def _end(
    protocol: Protocol, cause: Callable[[BusProcess], None], reason: str, within: int = REACTION
) -> None:
    """On a pseudo-terminal, and on a clock that waits, so that the computer's load is unseen."""
    Trial(protocol).arm()  # a driver that spins, or an emulator that raises, would stop that clock
    wire = BusMonitor(protocol)
    with ExitStack() as stack:
        rig = stack.enter_context(Rig({"bus": wire}, fast=True, patience=START_TIMEOUT))
        clock = SteppedClock(rig.address)
        stack.enter_context(rig.running())
        stack.callback(clock.release)
        clock.wait(clock.now() + MS)  # from here on, time stands still unless we wait
        bus = stack.enter_context(BusProcess(wire.spec(rig.ports["bus"]), rig.address, clock))
        _await(lambda: _state(bus.pid) == "S")  # it has asked to join the clock
        report = bus.wait_until_ready(10)
        require(not report.unready, f"it is not ready: {'; '.join(report.unready)}")
        deadline = time.monotonic() + START_TIMEOUT
        while rig.server and rig.server.clients < 3 and time.monotonic() < deadline:
            bus.wait(0.02)  # until its guardian has joined too

        def hold(ticks: int) -> None:
            count = len(wire.ids)
            for _ in range(ticks):
                bus.command([0.0] * count, [KP] * count, [KD] * count)
                clock.wait(clock.now() + STEP)
                bus.poll()

        hold(3)
        wire.require_torque(at := clock.now())
        cause(bus)
        hold(within // STEP + 3)
        wire.require_stop(at, within=within)
        require(reason in bus.ended, f"its end was reported as '{bus.ended}'")
        _await(lambda: _state(bus.pid) in "ZX")  # a hung one must never wake and send torque


def _signal(pid: int, number: int, states: str) -> None:
    os.kill(pid, number)
    _await(lambda: _state(pid) in states)


def _state(pid: int) -> str:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


def _await(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + START_TIMEOUT
    while not condition():
        require(time.monotonic() < deadline, "its process neither waits nor ends")
        time.sleep(0.002)


CHECKS = (broken_off, terminated, killed, hung)

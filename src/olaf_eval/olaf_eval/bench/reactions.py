"""The time from a fault to the last motor's damping frame, judged by the bytes on the wire."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

from olaf_core import TICK
from olaf_core.errors import OlafError
from olaf_eval.bench.retries import retry
from olaf_eval.bench.stand import LEG, drive, leg_spec, make_rig, power_up, send_targets
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.emulation.rig import Rig, Sent
from olaf_hardware.emulation.rig_process import RigProcess
from olaf_unitree.drives import GO_DRIVE
from olaf_unitree.protocol import GO

WATCH = 0.5  # s after the fault

_BUS = "0"

Fault = Callable[[RigProcess, BusProcess], int]  # causes it, and returns its time


def _stop_targets(rig: RigProcess, bus: BusProcess) -> int:
    """As when the policy is killed at the worst moment: just after it has answered."""
    start = time.monotonic_ns()
    send_targets(bus)
    time.sleep(WATCH)
    return start


def _signal(number: int, rig: RigProcess, bus: BusProcess) -> int:
    start = time.monotonic_ns()
    os.kill(bus.pid, number)
    _keep_sending(bus)
    return start


def _inject(fault: str, rig: RigProcess, bus: BusProcess) -> int:
    send_targets(bus)  # the emulator may take 50 ms to hear us
    start = rig.call(_inject_there, fault)
    _keep_sending(bus)
    return start


def _inject_there(rig: Rig, fault: str) -> int:
    rig.inject(_BUS, fault, LEG[2], 4)
    return rig.now()


def _keep_sending(bus: BusProcess) -> None:
    """So that the watchdog cannot take the credit."""
    for _ in range(round(WATCH / TICK)):
        send_targets(bus)
        time.sleep(TICK)


def _in_our_bus(fault: Fault, rig: RigProcess) -> float | None:
    with BusProcess(leg_spec(rig.ports[_BUS], GO.rate)) as bus:
        power_up([bus])
        start = fault(rig, bus)
        return damping_delay(rig.call(_take_log), start)  # before closing, which damps too


def _kill_driver(rig: RigProcess) -> float | None:
    """The driver is a process that owns the bus as the node does, but loads no ROS."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    driver = context.Process(target=_be_driver, args=(rig.ports[_BUS], theirs), daemon=True)
    driver.start()
    theirs.close()
    try:
        ours.recv()
    except EOFError:
        raise OlafError("the driver did not get its bus powered") from None
    finally:
        start = time.monotonic_ns()
        driver.kill()
        driver.join()
        time.sleep(WATCH)
    return damping_delay(rig.call(_take_log), start)


def _be_driver(port: str, parent: Connection) -> None:
    with suppress(OlafError, KeyboardInterrupt), BusProcess(leg_spec(port, GO.rate)) as bus:
        power_up([bus])
        parent.send("powered")
        while not parent.poll():  # it reads as ready if the parent has gone
            drive([bus], TICK)


def _take_log(rig: Rig) -> list[Sent]:
    log, rig.log = rig.log, []
    rig.inject(_BUS, "heal")
    return log


FAULTS: dict[str, Callable[[RigProcess], float | None]] = {
    "targets_stop": partial(_in_our_bus, _stop_targets),
    "driver_killed": _kill_driver,
    "bus_process_terminated": partial(_in_our_bus, partial(_signal, signal.SIGTERM)),
    "bus_process_killed": partial(_in_our_bus, partial(_signal, signal.SIGKILL)),
    "bus_process_hangs": partial(_in_our_bus, partial(_signal, signal.SIGSTOP)),
    "motor_stops_answering": partial(_in_our_bus, partial(_inject, "mute")),
    "motor_reports_error": partial(_in_our_bus, partial(_inject, "error")),
}


def measure_reactions(trials: int, failures: list[str]) -> dict[str, list[float | None]]:
    """ms for each trial of each fault; None if some motor was left without damping.

    The cause of each trial that had to be repeated is added to `failures`.
    """
    with RigProcess(make_rig, GO.name, LEG, 1, 0.0, True) as rig:
        return {
            name: [retry(partial(trial, rig), failures) for _ in range(trials)]
            for name, trial in FAULTS.items()
        }


def damping_delay(log: Iterable[Sent], start: int) -> float | None:
    """ms from `start` until every motor has been sent damping, and nothing else after it."""
    damped: dict[int, int | None] = dict.fromkeys(LEG)  # since when
    stiff: set[int] = set()  # at the start
    tail = b""
    for sent in log:
        commands, tail = GO_DRIVE.layout.commands(tail + sent.data)
        for id, mode, torque, speed, _, kp, kd in commands:
            if mode != GO_DRIVE.run or torque or speed or kp or not kd:
                damped[id] = None
            elif damped[id] is None:
                damped[id] = sent.time
            if sent.time <= start:
                stiff = stiff | {id} if kp else stiff - {id}
    if stiff != set(LEG):
        raise OlafError("the motors had no torque when the fault came")
    times = [time for time in damped.values() if time is not None]
    return (max(times) - start) / 1e6 if len(times) == len(LEG) else None

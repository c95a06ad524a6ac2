"""The CPU time of a ten-servo write and read: ours, and the maker's library's."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from statistics import median

import dynamixel_sdk as sdk

from olaf_core.errors import OlafError
from olaf_dynamixel import table
from olaf_dynamixel.models import goal
from olaf_dynamixel.protocol import DYNAMIXEL
from olaf_eval.bench.retries import retry
from olaf_eval.bench.stand import make_rig
from olaf_hardware.clock import SteadyClock
from olaf_hardware.emulation.rig_process import RigProcess
from olaf_hardware.port import Port
from olaf_hardware.protocol import Bus, Motor, SetPoint

IDS = range(1, 11)

# s. The library busy-waits, so an emulator that overslept would add to its CPU time.
_SPIN = 0.0002
_FIELDS = ((126, 2), (128, 4), (132, 4), (144, 2), (146, 1))  # address and size, as we read them

Cycle = Callable[[list[float]], bool]  # from goal angles to whether every servo answered


def measure_cpu(seconds: float, failures: list[str]) -> tuple[float, float]:
    """Median µs a cycle, ours and theirs. They take turns on one bus, so both see the same load."""
    with RigProcess(make_rig, DYNAMIXEL.name, IDS, 1, _SPIN, False) as rig:
        return retry(lambda: _measure(rig.ports["0"], seconds), failures)


def _measure(path: str, seconds: float) -> tuple[float, float]:
    with closing(Port(path, DYNAMIXEL.baud, SteadyClock())) as port:
        bus = DYNAMIXEL.open_bus(port, [Motor(id, DYNAMIXEL.models[0], 2.0, 0.2) for id in IDS])
        # This also takes away the return delay, which would cost the library 5 ms of CPU a cycle.
        if problem := max(bus.prepare()):
            raise OlafError(f"an emulated servo {problem}")
        handler = sdk.PortHandler(path)
        handler.setBaudRate(DYNAMIXEL.baud)
        try:
            return _take_turns(_ours(bus), _theirs(handler), seconds)
        finally:
            handler.closePort()


def _take_turns(ours: Cycle, theirs: Cycle, seconds: float) -> tuple[float, float]:
    times: dict[Cycle, list[float]] = {ours: [], theirs: []}
    for step in range(math.ceil(seconds * DYNAMIXEL.rate / 2) + 1):
        angles = [0.3 * math.sin(step / 10 + id) for id in IDS]
        for cycle, spent in times.items():
            start = time.thread_time_ns()
            if cycle(angles) and step:  # our first also turns the torque on
                spent.append((time.thread_time_ns() - start) / 1000)
            time.sleep(0.5 / DYNAMIXEL.rate)  # about what is left of a period
    if not all(times.values()):
        raise OlafError("the emulated servos never all answered in time")
    return median(times[ours]), median(times[theirs])


def _ours(bus: Bus) -> Cycle:
    return lambda angles: None not in bus.exchange([SetPoint(at, 5.0, 0.2) for at in angles])


def _theirs(handler: sdk.PortHandler) -> Cycle:
    packets = sdk.PacketHandler(2.0)
    write = sdk.GroupSyncWrite(handler, packets, table.GOAL_POSITION, 4)
    read = sdk.GroupSyncRead(handler, packets, table.PRESENT, table.STATE.size)
    for id in IDS:
        write.addParam(id, [0] * 4)
        read.addParam(id)

    def cycle(angles: list[float]) -> bool:
        for id, angle in zip(IDS, angles, strict=True):
            write.changeParam(id, list(goal(angle)))
        results = {write.txPacket(), read.txRxPacket()}
        states = [[read.getData(id, *field) for field in _FIELDS] for id in IDS]
        return results == {sdk.COMM_SUCCESS} and all(state[-1] for state in states)

    return cycle

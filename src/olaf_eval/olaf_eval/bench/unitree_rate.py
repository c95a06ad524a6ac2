"""How fast the real bus process can cycle six GO motors, gate and guardian included."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from olaf_core.errors import OlafError
from olaf_eval.bench.retries import retry
from olaf_eval.bench.stand import LEG, drive, leg_spec, make_rig, power_up
from olaf_hardware.bus_messages import BusReport
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.rig_process import RigProcess
from olaf_unitree.protocol import GO

FLAT_OUT = 10_000.0  # Hz, far above what the wire allows

_SPIN = 0.001  # s; the emulator never sleeps between frames, since a motor takes no time to wake


class Rate(NamedTuple):
    hz: float  # cycles a second, less one for each reply that was lost
    lost_replies: int
    cpu_us: float  # of the bus process, for a cycle


def measure_rates(count: int, seconds: float, failures: list[str]) -> list[Rate]:
    """Run `count` buses at once on one emulator process. `failures` is as for `retry`."""
    with RigProcess(make_rig, GO.name, LEG, count, _SPIN, False) as rig:
        return retry(lambda: _measure(list(rig.ports.values()), seconds), failures)


def _measure(ports: list[str], seconds: float) -> list[Rate]:
    with ExitStack() as stack:
        buses = [stack.enter_context(BusProcess(leg_spec(port, FLAT_OUT))) for port in ports]
        starts, spent = power_up(buses), [_cpu_time(bus) for bus in buses]
        ends = drive(buses, seconds)
        spent = [_cpu_time(bus) - before for bus, before in zip(buses, spent, strict=True)]
    return list(map(rate_between, starts, ends, spent))


def rate_between(start: BusReport, end: BusReport, cpu_time: int) -> Rate:
    """The rate between two reports, with `cpu_time` in ns. Zero is an error, and no result."""
    cycles = end.cycles - start.cycles
    lost = sum(a.errors for a in end.actuators) - sum(a.errors for a in start.actuators)
    if cycles <= lost:
        raise OlafError(f"{lost} replies were lost in {cycles} cycles")
    return Rate((cycles - lost) * SECOND / (end.time - start.time), lost, cpu_time / 1000 / cycles)


def _cpu_time(bus: BusProcess) -> int:
    """The CPU time that its process has used, in ns."""
    return int(Path(f"/proc/{bus.pid}/schedstat").read_text().split()[0])

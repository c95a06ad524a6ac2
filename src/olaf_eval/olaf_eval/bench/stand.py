"""The test stand of `olaf bench bus`: emulated buses on the steady clock, and a powered leg."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from olaf_core import TICK
from olaf_core.errors import OlafError
from olaf_hardware.bus_messages import Axis, BusReport, BusSpec
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.emulation.mechanics import HeldShafts
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.protocol import load_protocol
from olaf_unitree.protocol import GO

LEG = range(6)  # ids
KP, KD = 25.0, 0.6


def make_rig(protocol_name: str, ids: range, buses: int, spin: float, record: bool) -> Rig:
    """For a `RigProcess`. Its buses are named "0", "1" and so on."""
    # By default the kernel may end each sleep 50 µs late, which is half a motor's turnaround.
    with suppress(OSError):
        Path("/proc/self/timerslack_ns").write_text("1")
    protocol = load_protocol(protocol_name)
    groups = [{id: (protocol.models[0], Shaft()) for id in ids} for _ in range(buses)]
    return Rig(
        {str(at): protocol.emulate(protocol.baud, group) for at, group in enumerate(groups)},
        HeldShafts(shaft for group in groups for _, shaft in group.values()),
        stepped=False,
        spin=spin,
        record=record,
    )


def leg_spec(port: str, rate: float) -> BusSpec:
    axes = (
        Axis(f"joint_{id}", id, GO.models[0], True, -1.0, 1.0, KD, 20.0, 20.0, angle=0.0)
        for id in LEG
    )
    return BusSpec("leg", port, GO.name, GO.baud, rate, min_rate=1.0, axes=tuple(axes))


def send_targets(bus: BusProcess) -> None:
    swing = [0.3 * math.sin(6 * time.monotonic() + id) for id in LEG]
    bus.command(swing, [KP] * len(LEG), [KD] * len(LEG))


def drive(buses: Sequence[BusProcess], seconds: float) -> list[BusReport]:
    """Send moving targets each tick. The reports at the end, when all must still have torque."""
    for _ in range(math.ceil(seconds / TICK)):
        for bus in buses:
            send_targets(bus)
            bus.poll()
        time.sleep(TICK)
    reports = [bus.wait() for bus in buses]
    for report in reports:
        if not report.powered:
            raise OlafError(report.fault or report.refused or "the bus did not take its targets")
    return reports


def power_up(buses: Sequence[BusProcess]) -> list[BusReport]:
    for bus in buses:
        bus.wait_until_ready()
    return drive(buses, 0.1)

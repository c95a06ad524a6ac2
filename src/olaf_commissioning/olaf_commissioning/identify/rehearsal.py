"""A sweep of an emulated drive, through its serial bytes, on a clock that waits for everybody."""

import math
from dataclasses import replace

from olaf_commissioning.identify.live import SweepRequest, sweep_joint
from olaf_commissioning.identify.plant import Plant, Truth
from olaf_commissioning.identify.sweep import Sweep
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_hardware.emulation.bench import Bench
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.emulation.stepped_clock import SteppedClock
from olaf_hardware.reference import actuator_side
from olaf_hardware.wiring import Wiring


def draw_truth(
    character: Character, wiring: Wiring, request: SweepRequest, load: float, seed: int
) -> Truth:
    # A drive that knows its angle within a whole turn of the output has its encoder there.
    at_output = wiring.bus_of(request.joint).protocol.sector >= math.tau
    like = character.file.actuator_of(request.joint)
    return Truth.draw(like, request.link, load, at_output, seed)


def rehearse(character: Character, wiring: Wiring, request: SweepRequest, truth: Truth) -> Sweep:
    """The joint starts in the middle of its range. No port of the wiring file is opened."""
    if (ratio := character.file.joints[request.joint].ratio) != 1:
        raise OlafError(f"{request.joint} has a ratio of {ratio:g}, and gears are not rehearsed")
    side, bus = actuator_side(character), wiring.bus_of(request.joint)
    middles = dict(zip(side.names, ((side.lower + side.upper) / 2).tolist(), strict=True))
    bench = Bench(wiring, middles)
    plant = Plant(bench.shafts[request.joint], truth)
    with Rig({bus.name: bench.power_up()[bus.name]}, plant, fast=True, patience=120) as rig:
        wiring = replace(wiring, buses={bus.name: replace(bus, port=rig.ports[bus.name])})
        clock = SteppedClock(rig.address)
        with rig.running():
            try:
                sweep = sweep_joint(
                    character, wiring, bench.calibration, request, rig.address, clock
                )
            finally:
                clock.release()
    return replace(sweep, rehearsal=True)

"""`olaf jog`."""

import json
import math
import sys
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import tyro

from olaf_commissioning.encoders import open_encoders
from olaf_commissioning.options import WiringOptions, parse
from olaf_commissioning.turning import Turning
from olaf_core import TICK
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_hardware.bus_messages import Axis
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.calibration import load_calibration
from olaf_hardware.clock import Clock
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.protocol import Reading
from olaf_hardware.turn_counter import TurnCounter
from olaf_hardware.wiring import Wiring, load_wiring

STEP, LEAST_STEP, MOST_STEP = 0.1, 0.02, 0.5  # rad
TORQUE, MOST_TORQUE = 0.1, 0.3  # of the joint's max_torque
SPEED = 0.3  # rad/s
HOLD = 0.4  # s at each end
ASTRAY = 0.2  # rad outside its path, at which it is let go
RATE, MIN_RATE = 200.0, 25.0  # Hz at most; one slow joint needs no more


@dataclass(frozen=True)
class Jog(WiringOptions):
    """Move one joint a little and back, slowly and at low torque. Exits 1 if it does not follow."""

    joint: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="JOINT")]
    """The joint's name."""
    by: Annotated[float | None, tyro.conf.arg(metavar="RAD")] = None
    """How far, up to 0.5 either way; by default 0.1, away from the nearer stop."""
    torque: Annotated[float | None, tyro.conf.arg(metavar="NM")] = None
    """The torque limit; by default 10 percent of the joint's max_torque, and at most 30."""


class Jogged(NamedTuple):
    """The fields are the keys of `olaf jog --json`."""

    joint: str
    asked_rad: float
    torque_limit_nm: float
    moved_rad: float
    peak_torque_nm: float
    followed: bool


def main(argv: list[str]) -> int:
    options = parse(Jog, "jog", argv)
    character = load_character(options.character)
    wiring, clock = load_wiring(character, options.wiring), open_clock(options.clock)
    done = jog(character, wiring, options.joint, options.clock, clock, options.by, options.torque)
    if options.json:
        print(json.dumps(done._asdict()))
    else:
        print(
            f"It moved {done.moved_rad:+.3f} of {done.asked_rad:+.3f} rad, "
            f"with {done.peak_torque_nm:.2f} of {done.torque_limit_nm:g} N·m"
        )
    if not done.followed:
        print("It did not follow: free it, take its weight, or raise --torque", file=sys.stderr)
    return 0 if done.followed else 1


def jog(
    character: Character,
    wiring: Wiring,
    joint: str,
    clock_path: str,
    clock: Clock,
    by: float | None = None,
    torque: float | None = None,
) -> Jogged:
    """Say which way a joint should turn, and move it there and back. The options are `Jog`'s."""
    bus = wiring.bus_of(joint)
    spec = bus_spec(character, bus, load_calibration(wiring), [joint])
    (axis,) = spec.axes
    torque = _torque(torque, axis)
    if by is not None and not LEAST_STEP <= abs(by) <= MOST_STEP:
        raise OlafError(f"by must be {LEAST_STEP} to {MOST_STEP} rad either way, found {by}")
    with open_encoders(character, wiring, [joint], clock) as encoders:
        angle = encoders.angles()[joint]
    tracker = TurnCounter(axis, bus.protocol.sector)
    tracker.read(Reading(angle, 0.0, 0.0, 0.0, 0.0, ""), 0)
    step = _step(by, axis, tracker.position)
    way = Turning(character).words(joint, step)
    if axis.angle is None:
        way = "either way, since it is not calibrated"
    print(f"{joint} should turn {abs(math.degrees(step)):.0f}° {way}, and back", file=sys.stderr)
    # Counted from where it is, so that it works in any pose, and before calibration.
    lower, upper = sorted((0.0, step))
    axis = replace(axis, angle=angle, reference=0.0, max_torque=torque, max_speed=2 * SPEED)
    axis = replace(axis, lower=lower - ASTRAY, upper=upper + ASTRAY)
    spec = replace(spec, axes=(axis,), rate=min(spec.rate, RATE))
    spec = replace(spec, min_rate=min(spec.min_rate, MIN_RATE))
    with BusProcess(spec, clock_path, clock) as process:
        moved, peak = _there_and_back(process, step, character.file.joints[joint].kp)
    return Jogged(joint, step, torque, round(moved, 4), round(peak, 3), moved / step > 0.5)


def _torque(asked: float | None, axis: Axis) -> float:
    most = round(MOST_TORQUE * axis.max_torque, 6)
    if asked is not None and not 0 < asked <= most:
        raise OlafError(f"torque must be above 0 and at most {most:g} N·m, found {asked}")
    return asked or round(TORQUE * axis.max_torque, 6)


def _step(asked: float | None, axis: Axis, position: float) -> float:
    """The position is NaN before calibration, and far from the rest pose."""
    if math.isnan(position):
        print("Its distance from the stops is not known: leave it room", file=sys.stderr)
        return asked or STEP
    below, above = position - axis.lower, axis.upper - position
    step = asked or math.copysign(min(STEP, max(below, above)), above - below)
    if abs(step) > (above if step > 0 else below):
        raise OlafError(
            f"{axis.joint} is at {position:.2f} rad, and {step:+g} would take it beyond its "
            f"range of {axis.lower:g} to {axis.upper:g}"
        )
    return step


def _there_and_back(process: BusProcess, step: float, kp: float) -> tuple[float, float]:
    """How far it got, and its greatest torque."""
    (axis,), report = process.spec.axes, process.wait_until_ready()
    if reason := report.fault or "; ".join(report.unready):
        raise OlafError(reason)
    start = report.actuators[0].position
    ticks = math.ceil(abs(step) / SPEED / TICK)
    out = [min(tick / ticks, 1) for tick in range(ticks + round(HOLD / TICK))]
    places, peak = [], 0.0
    for share in out + [1 - share for share in out]:
        process.command([start + share * step], [kp], [axis.kd])
        report = process.wait(TICK)
        if reason := report.fault or "; ".join(report.dropped) or report.refused:
            raise OlafError(f"{reason}; it was let go")
        state = report.actuators[0]
        if not axis.lower <= state.position <= axis.upper:
            raise OlafError(
                f"{axis.joint} strayed {state.position:+.2f} rad, and was let go; take its weight"
            )
        places.append(state.position - start)
        peak = max(peak, abs(state.torque))
    return places[len(out) - 1], peak

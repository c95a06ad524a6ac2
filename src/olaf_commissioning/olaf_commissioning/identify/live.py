"""Sweeping a joint through its bus's own guarded process, and so through the gate."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from olaf_commissioning.encoders import open_encoders
from olaf_commissioning.identify.plan import GAINS, PASS, SweepPlan
from olaf_commissioning.identify.sweep import DECIMALS, Sweep, Unclear, check_travel
from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_hardware.bus_messages import Axis
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.calibration import Calibration
from olaf_hardware.channel import SOFT_START
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.protocol import Reading
from olaf_hardware.turn_counter import TurnCounter
from olaf_hardware.wiring import Wiring

AMPLITUDE, MOST_AMPLITUDE = 0.15, 0.5  # rad each way
TORQUE, MOST_TORQUE = 0.3, 0.5  # of the joint's max_torque
CLEARANCE = 0.05  # rad that the targets keep from a stop
ASTRAY = 0.25  # rad outside its path, at which it is let go
RATE, MIN_RATE = 200.0, 25.0  # Hz at most

_APPROACH = 0.3  # rad/s, to the centre and back


@dataclass(frozen=True)
class SweepRequest:
    joint: str
    amplitude: float | None  # rad
    torque: float | None  # N·m
    link: float  # kg·m² on the shaft
    offset: float = 0.0  # rad from where it is to the sweep's centre, as far as its range allows

    def torque_limit(self, character: Character) -> float:
        full = character.file.joints[self.joint].max_torque
        most = round(MOST_TORQUE * full, 6)
        if self.torque is not None and not 0 < self.torque <= most:
            raise OlafError(f"torque must be above 0 and at most {most:g} N·m, found {self.torque}")
        return self.torque or round(TORQUE * full, 6)


def sweep_joint(
    character: Character,
    wiring: Wiring,
    calibration: Calibration,
    request: SweepRequest,
    clock_path: str,
    clock: Clock,
) -> Sweep:
    joint, torque = request.joint, request.torque_limit(character)
    bus, actuator = wiring.bus_of(joint), character.file.actuator_of(joint)
    spec = bus_spec(character, bus, calibration, [joint])
    (axis,) = spec.axes
    with open_encoders(character, wiring, [joint], clock) as encoders:
        angle = encoders.angles()[joint]
    tracker = TurnCounter(axis, bus.protocol.sector)
    tracker.read(Reading(angle, 0.0, 0.0, 0.0, 0.0, ""), 0)
    start = tracker.position
    if math.isnan(start):
        print("Its distance from the stops is not known: leave it room", file=sys.stderr)
        start, axis = 0.0, replace(axis, lower=-math.inf, upper=math.inf)
    centre, amplitude = _place(axis, start + request.offset, request.amplitude)
    own_damping = next(each.own.damping for each in bus.actuators if each.joint == joint)
    plan = SweepPlan.within(
        amplitude, torque, max(axis.kd, own_damping or 0), actuator, request.link
    )
    plan = replace(plan, takes_kd=bus.protocol.own_damping is None)
    seconds = plan.probe + len(GAINS) * PASS
    print(
        f"{joint} will swing {math.degrees(amplitude):.0f}° each way and then shake, for "
        f"{seconds:.0f} s with at most {torque:g} N·m",
        file=sys.stderr,
    )
    path = min(start, centre - amplitude) - ASTRAY, max(start, centre + amplitude) + ASTRAY
    axis = replace(axis, lower=max(axis.lower, path[0]), upper=min(axis.upper, path[1]))
    # Counted from where it is, so that it works in any pose, and before calibration.
    axis = replace(axis, angle=angle, reference=start, max_torque=torque, max_speed=2 * plan.speed)
    # With whole cycles in a tick, every target meets the bus at the same point of one.
    rate = min(spec.rate, RATE)
    rate = math.floor(rate * TICK + 1e-9) / TICK or rate
    spec = replace(spec, axes=(axis,), rate=rate, min_rate=min(spec.min_rate, MIN_RATE))
    with BusProcess(spec, clock_path, clock) as process:
        run = _Run(process, character.file.joints[joint].kp, path)
        rows = run.sweep(plan, start, centre, actuator.static_friction)
    # Sticking and knocks make the fit rough, so it gets the very numbers that a saved sweep holds.
    time, target, position, kp, kd, measured = rows.round(DECIMALS).T.copy()
    # A set point is held for a cycle. With no pause between cycles, an order also misses one.
    cycles = 0.5 if run.report.rate > 0.9 * rate else 1.5
    torques = measured if bus.protocol.measures_torque else None
    bus_delay = round(cycles / run.report.rate, DECIMALS)
    time = (time - time[0]).round(DECIMALS)
    return Sweep(time, target, position, kp, kd, torques, True, bus_delay, torque)


def _place(axis: Axis, wanted: float, asked: float | None) -> tuple[float, float]:
    """The nearest centre that leaves room, and the amplitude."""
    room = (axis.upper - axis.lower) / 2 - CLEARANCE
    if room <= 0:
        raise Unclear("too_small", f"its range of {axis.upper - axis.lower:.2f} rad is too small")
    if asked is not None and asked > room:
        raise OlafError(
            f"{axis.joint} has a range of {axis.lower:.2f} to {axis.upper:.2f} rad, so the "
            f"amplitude must be at most {math.floor(room * 100) / 100:g}, found {asked:g}"
        )
    amplitude = asked or min(AMPLITUDE, room)
    reach = amplitude + CLEARANCE
    return min(max(wanted, axis.lower + reach), axis.upper - reach), amplitude


class _Run:
    """Each target answers a report at once, so that its delay owes nothing to our own timing."""

    def __init__(self, process: BusProcess, kp: float, path: tuple[float, float]) -> None:
        self._process, self._kp, self._path = process, kp, path
        (self._axis,) = process.spec.axes
        self.report = process.wait_until_ready()
        self._origin = self.report.time
        if reason := self.report.fault or "; ".join(self.report.unready):
            raise OlafError(reason)

    def sweep(self, plan: SweepPlan, start: float, centre: float, friction: float) -> np.ndarray:
        """Rows of time, target, position, kp, kd and torque."""
        self._play(SOFT_START, lambda _: (start, 1, 1))
        self._move(start, centre)
        probe = self._play(plan.probe, lambda time: (centre + plan.swing(time), 1, 1))
        _, target, position, *_ = probe.T
        check_travel(target, position, self._kp, friction)
        sag = float(np.mean(target - position))

        def chirp(time: float) -> tuple[float, float, float]:
            away, kp, kd = plan.chirp(time)
            # A softer joint would sag further under its load, so its target rises by that much.
            return centre + away + sag * (1 / kp - 1), kp, kd

        rows = np.vstack([probe, self._play(len(GAINS) * PASS, chirp)])
        self._move(rows[-1, 1], start, rows[-1, 3] / self._kp)
        return rows

    def _move(self, start: float, end: float, kp: float = 1.0) -> None:
        seconds = abs(end - start) / _APPROACH + 5 * TICK
        self._play(seconds, lambda time: (start + (end - start) * time / seconds, kp, 1))

    def _play(
        self, seconds: float, motion: Callable[[float], tuple[float, float, float]]
    ) -> np.ndarray:
        process, axis, rows = self._process, self._axis, []
        pause, began = round((TICK - 0.5 / process.spec.rate) * SECOND), self.report.time
        while self.report.time - began < seconds * SECOND:
            process.clock.wait(self.report.time + pause)
            report = self.report = process.wait()
            target, kp, kd = motion(min((report.time - began) / SECOND, seconds))
            target = min(max(target, axis.lower), axis.upper)
            kp, kd = kp * self._kp, kd * axis.kd
            process.command([target], [kp], [kd])
            if reason := report.fault or "; ".join(report.dropped) or report.refused:
                raise OlafError(f"{reason}; it was let go")
            state = report.actuators[0]
            if not self._path[0] <= state.position <= self._path[1]:
                away = state.position - axis.reference
                reason = f"it strayed {away:+.2f} rad and was let go; take its weight"
                raise Unclear("overloaded", f"{reason}, or raise --torque")
            time = (report.time - self._origin) / SECOND
            rows.append((time, target, state.position, kp, kd, state.torque))
        return np.array(rows)

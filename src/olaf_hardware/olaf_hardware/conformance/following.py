"""The checks of what an armed bus sends and reads."""

import math
import random
from contextlib import suppress

from olaf_core.deadlines import DAMP_WITHIN, MAX_PAUSE, SECOND
from olaf_hardware.conformance.starting import CLOSE
from olaf_hardware.conformance.trial import Trial
from olaf_hardware.conformance.witness import KD, KP, MAX_TORQUE, require
from olaf_hardware.protocol import Protocol, SetPoint

_SMALL_TORQUE = 0.5  # N·m, which even a hobby servo can pass
_ROUNDING = 0.03  # N·m; about one encoder count at KP


def units(protocol: Protocol) -> None:
    """Set points and readings have the right size and sign, negative ones too."""
    trial = Trial(protocol)
    trial.arm(seconds=0.5)
    start, damping = trial.shaft.position, protocol.own_damping or KD
    for position, velocity, lead in ((0.2, 0.0, 0.03), (-0.3, -0.6, -0.03), (0.0, 0.6, -0.01)):
        for _ in range(4):
            trial.shaft.position += (start + position - trial.shaft.position) / 2
            trial.cycle(trial.shaft.position - start)
        trial.shaft.position, trial.shaft.velocity = start + position, velocity
        state = trial.run(0.16, position + lead).actuators[trial.at]
        told = trial.wire.told[trial.at][-1].torque
        for what, found, true, margin in (
            ("the torque that it was told", told, KP * lead - damping * velocity, 0.1),
            ("its position", state.position, position, CLOSE),
            ("its velocity", state.velocity, velocity, 0.1),
            ("its torque", state.torque, trial.shaft.torque, 0.1),
            ("its temperature", state.temperature, trial.shaft.temperature, 1),
        ):
            require(abs(found - true) <= margin, f"{what} is {found:.3f}, and not {true:.3f}")
        if protocol.voltage:
            require(abs(state.voltage - protocol.voltage) <= 0.2, f"it read {state.voltage} V")


def torque_limit(protocol: Protocol) -> None:
    """A step of 3 rad at kp 25 keeps to the joint's torque limit, at rest and in motion."""
    for limit in (MAX_TORQUE, _SMALL_TORQUE):
        trial = Trial(protocol, max_torque=limit)
        trial.arm(seconds=0.5)
        for speed in (0.0, -0.5, 0.5):
            trial.shaft.velocity = speed
            trial.run(0.04, 0.0)  # the limit holds for the last reading
            since = trial.now
            for target in (3.0, -3.0):
                trial.run(0.1, target)
            torques = [told.torque for told in trial.wire.since(trial.at, since)]
            worst = max(map(abs, torques))
            require(worst <= limit + _ROUNDING, f"with a limit of {limit:g} N·m, {worst:.2f}")
            both_ways = min(max(torques), -min(torques)) > _SMALL_TORQUE / 4
            require(both_ways, "it hardly pulled towards the step")


def bad_numbers(protocol: Protocol) -> None:
    """NaN never reaches the wire, and no number wraps round to another."""
    trial = Trial(protocol)
    trial.arm()
    last = trial.commanded
    trial.run(0.4, math.nan)
    trial.wire.require_stop(last, within=DAMP_WITHIN)
    nan, inf = math.nan, math.inf
    leads = [nan, inf, -inf, *(sign * 7.0**power for power in range(1, 12) for sign in (1, -1))]
    points = [(lead, KP, KD) for lead in leads] + [
        (0.05, nan, KD),
        (0.05, -KP, KD),
        (0.05, KP, nan),
    ]
    for lead, kp, kd in points:
        trial = Trial(protocol)
        here, bus, count = trial.shaft.position, trial.bus, len(trial.wire.ids)
        bus.prepare()
        bus.exchange([None] * count)
        bus.exchange([SetPoint(here, KP, KD)] * count)
        since = trial.now
        with suppress(ValueError, OverflowError):  # a refusal; the bus process then brakes
            bus.exchange([SetPoint(here + lead, kp, kd)] * count)
        trial.port.wait(trial.now + 8_000_000)
        for told in trial.wire.since(trial.at, since):
            along = -abs(told.lead) if math.isnan(lead) else told.lead * math.copysign(1, lead)
            sound = along > -CLOSE and told.kp >= 0 and math.isfinite(told.torque)
            require(
                sound or not told.driven,
                f"a set point {lead:g} rad away, with kp {kp:g} and kd {kd:g}, became one "
                f"{told.lead:g} rad away, with kp {told.kp:g}",
            )


def noise(protocol: Protocol) -> None:
    """A damaged reply is lost, and never believed."""
    trial, draw = Trial(protocol), random.Random(0)
    count = len(trial.wire.ids)
    trial.bus.prepare()

    def damage(reply: bytes) -> bytes:
        return trial.wire.drives.damage(reply, draw) if draw.random() < 0.3 else reply

    for at, shaft in enumerate(trial.wire.shafts):  # so that one cannot pass for another
        shaft.position += 0.02 * at
    trial.port.damage, heard = damage, 0
    for _ in range(60):
        for reading, shaft in zip(
            trial.bus.exchange([None] * count), trial.wire.shafts, strict=True
        ):
            if reading:
                heard += 1
                off = math.remainder(reading.position - shaft.position, protocol.sector)
                true = abs(off) < CLOSE and abs(reading.velocity) < 0.1 and not reading.error
                true = true and abs(reading.temperature - shaft.temperature) <= 1
                require(true, f"it believed {reading}")
    require(heard > 20 * count, f"with 30 % of replies damaged, {heard} of {60 * count} were read")


def stale_targets(protocol: Protocol) -> None:
    """With no targets the motors hold for 200 ms and stop by 300, and later ones are refused."""
    trial = Trial(protocol)
    trial.arm()
    last = trial.commanded
    trial.run(MAX_PAUSE / SECOND)
    trial.wire.require_torque(last)
    trial.run(0.12)
    report = trial.run(0.1, 0.0)
    trial.wire.require_stop(last, within=DAMP_WITHIN)
    require("no fresh targets" in report.refused, f"the refusal is '{report.refused}'")


def paused(protocol: Protocol) -> None:
    """Through 200 ms with no frames, the motors keep their set points and gains, and carry on."""
    trial = Trial(protocol)
    trial.arm(0.02, 0.6)
    since, before = trial.now, trial.wire.told[trial.at][-1]
    trial.port.wait(since + MAX_PAUSE)
    report = trial.run(0.1, 0.02)
    require(report.powered, f"after the pause it reported '{report.fault or report.refused}'")
    for told in trial.wire.since(trial.at, since):
        kept = abs(told.lead - before.lead) < CLOSE and math.isclose(
            told.kp, before.kp, rel_tol=0.1
        )
        require(kept, f"it dropped its set point after {(told.time - since) / SECOND:.2f} s")


CHECKS = (units, torque_limit, bad_numbers, noise, stale_targets, paused)

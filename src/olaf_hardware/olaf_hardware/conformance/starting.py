"""The checks of what happens before, and as, a bus is armed."""

import math
from dataclasses import replace

from olaf_hardware.conformance.trial import MemoryPort, Trial
from olaf_hardware.conformance.witness import KP, MS, law, require
from olaf_hardware.protocol import Protocol

CLOSE = 0.005  # rad


def scan(protocol: Protocol) -> None:
    """A scan lists what answers, and gives no torque."""
    trial = Trial(protocol)
    trial.wire.inject("silent", trial.id)
    rows = protocol.scan(trial.port)
    trial.wire.require_no_torque("by a scan")
    found, there = sorted(row["id"] for row in rows), [trial.wire.ids[at] for at in trial.others]
    require(found == there, f"it found the ids {found}, and not {there}")
    for row in rows:
        require(abs(row["temperature_c"] - trial.shaft.temperature) <= 1, f"it read {row}")


def first_target(protocol: Protocol) -> None:
    """No torque before a good read; then the measured pose, and a ramp."""
    trial, away = Trial(protocol), min(0.8, protocol.sector / 4)
    trial.shaft.position += away
    trial.wire.inject("mute", trial.id)
    require(trial.place in trial.run(0.4, 0.0).refused, "a motor that was never read was armed")
    trial.wire.require_no_torque("before every motor had been read")
    trial.wire.inject("heal")
    position = trial.ready().actuators[trial.at].position
    require(abs(position - away) < CLOSE, f"it read {position:.3f} rad, and not {away:.3f}")
    trial.wire.require_no_torque("before it was armed")
    trial.arm(away)
    driven = [told for told in trial.wire.told[trial.at] if told.driven]
    worst = max(abs(told.lead) for told in driven)
    require(worst < CLOSE, f"told to stay, it was pulled to {worst:.3f} rad away")
    require(driven[0].kp < KP / 4, f"its stiffness began at {driven[0].kp:.1f} N·m/rad")


def whole_turns(protocol: Protocol) -> None:
    """A zero across the end of a sector is found; power-up far from it is not armed."""
    trial, sector = Trial(protocol), protocol.sector
    if math.isinf(protocol.travel[1]):  # it counts on from wherever it woke
        trial.calibrate(trial.shaft.position - 0.02 * sector + sector)
    else:
        trial.calibrate(trial.shaft.position - 0.02 * sector)
    position = trial.ready().actuators[trial.at].position
    require(abs(position - 0.02 * sector) < CLOSE, f"it read {position:.3f} rad")
    trial.arm(position)
    lead = trial.wire.told[trial.at][-1].lead
    require(abs(lead) < CLOSE, f"told to stay, it was pulled to {lead:.3f} rad away")

    trial = Trial(protocol)
    trial.shaft.position -= 0.36 * sector
    require("rest pose" in trial.run(0.4, 0.0).refused, "it was armed far from the rest pose")
    trial.wire.require_no_torque("far from the rest pose")


def bad_ids(protocol: Protocol) -> None:
    """A silent, mute or wrong motor, or one that sends zeros, is named and still told to stop."""
    sound = Trial(protocol)
    sound.arm()
    for fault in ("silent", "mute", "zeros", "wrong_model"):
        trial = Trial(protocol)
        trial.wire.inject(fault, trial.id)
        report = trial.run(0.5, 0.0)
        trial.wire.require_no_torque(f"with one motor at fault ({fault})")
        require(trial.place in report.refused, f"{fault}: the refusal is '{report.refused}'")
        for at, state in enumerate(report.actuators):
            known = math.isfinite(state.angle)
            require(known or at == trial.at, f"{fault}: a sound motor beside it was not read")
            require(not known or at != trial.at, f"{fault}: its state was made up")
        # An earlier host may have left it with torque.
        shafts = [replace(shaft) for shaft in trial.wire.shafts]
        drives = trial.wire.power_up(shafts)
        for time, data in sound.wire.sent:
            drives.receive(data, time - sound.now + 1000 * MS)
        port = MemoryPort(drives, protocol.baud)
        replace(trial.brake, frames=trial.bus.stop_frames()).apply(port, port)
        require(not law(shafts[trial.at], 0).driven, f"{fault}: the stop frames leave it out")


CHECKS = (scan, first_target, whole_turns, bad_ids)

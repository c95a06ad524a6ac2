"""The checks of what an armed bus does when a motor or the line lets it down."""

from olaf_hardware.conformance.starting import CLOSE
from olaf_hardware.conformance.trial import Trial
from olaf_hardware.conformance.witness import MS, law, require
from olaf_hardware.protocol import Protocol


def motor_errors(protocol: Protocol) -> None:
    """An error or an overload is named. A body joint's stops the bus; another only drops out."""
    for fault in ("error", "overload"):
        for body in (True, False):
            trial = Trial(protocol, body)
            trial.arm()
            at = trial.now
            trial.wire.inject(fault, trial.id, 1 if fault == "error" else 0)
            trial.run(0.12, 0.0)
            trial.wire.inject("heal")
            report = trial.run(0.06, 0.0)
            said = report.fault if body else "".join(report.dropped)
            require(said.startswith(trial.place), f"{fault}: it reported '{said}'")
            require("no reply" not in said, f"{fault}: the cause is not named in '{said}'")
            trial.wire.require_stop(at, None if body else [trial.at])
            if not body:
                trial.wire.require_torque(at, trial.others)


def brown_out(protocol: Protocol) -> None:
    """A motor that restarts is a fault, unless it knows its angle and drives on."""
    trial = Trial(protocol)
    trial.ready()
    away = min(1.1 * protocol.sector, 1.2)
    trial.turn(away)
    trial.arm(away)
    at = trial.now
    trial.wire.inject("brownout", trial.id)
    report = trial.run(0.6, away)
    worst = max((abs(t.lead) for t in trial.wire.since(trial.at, at) if t.driven), default=0)
    require(worst < CLOSE, f"it chased an error of {worst:.2f} rad")
    if report.fault:
        require(report.fault.startswith(trial.place), f"it reported '{report.fault}'")
        trial.wire.require_stop(at)
        require(not law(trial.shaft, 0).driven, "the motor came back with torque")
    else:
        now, asked = law(trial.shaft, 0), trial.wire.told[trial.at][-1]
        same = now.driven and abs(now.lead) < CLOSE and abs(now.kp - asked.kp) < 0.1 * asked.kp
        require(same, "the motor no longer does as it is told, and there is no fault")


def gaps(protocol: Protocol) -> None:
    """One and three lost reads are bridged and counted. Thirty stop the bus."""
    trial = Trial(protocol)
    trial.arm(0.02, 0.5)
    since, lost = trial.now, 0
    for reads in (1, 3):
        trial.port.damage, lost = lambda _: b"", lost + reads
        for _ in range(reads):
            trial.cycle(0.02)
        trial.port.damage = bytes
        report = trial.run(0.06, 0.02)
        require(not report.fault, f"{reads} lost reads gave '{report.fault}'")
        counted = [state.errors for state in report.actuators]
        require(set(counted) == {lost}, f"{lost} lost reads were counted as {counted}")
    trial.wire.require_torque(since)
    worst = max(abs(told.lead - 0.02) for told in trial.wire.since(trial.at, since))
    require(worst < CLOSE, f"its target jumped by {worst:.3f} rad")
    trial.port.damage = lambda _: b""
    for _ in range(30):
        if not trial.report.fault:
            since = trial.now
        trial.cycle(0.02)
    require("no reply" in trial.report.fault, "30 lost reads gave no fault")
    trial.wire.require_stop(since)


def slow_replies(protocol: Protocol) -> None:
    """Replies that take 16 ms are put down to the adapter, and not to missing motors."""
    trial = Trial(protocol)
    trial.port.latency = 16 * MS
    trial.cycle()
    report = trial.run(0.6)
    said = "; ".join((report.fault, *report.unready, *report.warnings))
    require(not report.fault and "(id " not in said, f"it blamed the motors: {said}")
    slow = report.rate < 0.8 * trial.spec.rate
    require("latency_timer" in said or not slow, f"at {report.rate:.0f} Hz, it said '{said}'")


CHECKS = (motor_errors, brown_out, gaps, slow_replies)

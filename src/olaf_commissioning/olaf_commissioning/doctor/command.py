"""`olaf doctor`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from olaf_commissioning.doctor.arming import check_arming
from olaf_commissioning.doctor.buses import check_battery, check_bus, check_running
from olaf_commissioning.doctor.files import (
    check_calibration,
    check_gains,
    check_placeholders,
    check_policies,
    check_rest,
    check_travel,
    check_wiring,
)
from olaf_commissioning.doctor.finding import Finding
from olaf_commissioning.doctor.imu import check_imu, check_verified
from olaf_commissioning.options import WiringOptions, parse
from olaf_core.character import Character, load_character
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.wiring import Wiring, load_wiring
from olaf_policy.gaits import choose_gait


@dataclass(frozen=True)
class Doctor(WiringOptions):
    """Check a robot that sits upright and powered, with no torque. Exits 1 if a check fails."""

    gait: Annotated[str, tyro.conf.arg(metavar="NAME")] = ""
    """The gait whose policy is checked, as for `olaf robot`."""
    policies: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """Policies to check in place of the character's."""


def main(argv: list[str]) -> int:
    options = parse(Doctor, "doctor", argv)
    character = load_character(options.character)
    character, policies = choose_gait(character, options.gait, options.policies)
    wiring = load_wiring(character, options.wiring)
    findings = []
    for finding in _examine(character, policies, wiring, options.clock):
        findings.append(finding)
        if not options.json:
            status, check, subject, detail, remedy = finding
            print(f"{status:9}{check:13}{subject}: {detail}", flush=True)
            if remedy:
                print(f"{'':22}→ {remedy}", flush=True)
    failed = sum(finding.status == "failed" for finding in findings)
    if options.json:
        print(json.dumps({"ok": not failed, "checks": [each._asdict() for each in findings]}))
    else:
        print(f"\n{failed} of {len(findings)} checks failed" if failed else "\nNo check failed")
    return 1 if failed else 0


def _examine(
    character: Character, policies: Path | None, wiring: Wiring, clock_path: str
) -> Iterator[Finding]:
    clock = open_clock(clock_path)
    yield check_wiring(character, wiring)
    calibration = yield from check_calibration(character, wiring)
    yield check_verified(wiring, calibration)
    yield from check_travel(character, wiring, calibration)
    yield from check_gains(character, wiring)
    yield from check_rest(character)
    yield from check_placeholders(character)
    yield check_policies(character, policies)
    yield check_arming(character, policies)
    sound, rows = {}, []
    for bus in wiring.buses.values():
        if found := (yield from check_bus(bus, clock)):
            sound[bus_spec(character, bus, calibration)] = found
            rows += found
    yield from check_running(sound, clock_path, clock)
    yield from check_battery(wiring.battery, rows, len(sound) == len(wiring.buses))
    yield check_imu(wiring, clock)

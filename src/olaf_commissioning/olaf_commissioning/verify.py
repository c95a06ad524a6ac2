"""`olaf verify`."""

import json
from dataclasses import dataclass
from typing import Annotated

import tyro

from olaf_commissioning.draft import CalibrationDraft
from olaf_commissioning.guide import ask, say
from olaf_commissioning.imu_source import open_imu
from olaf_commissioning.jog import MOST_TORQUE, jog
from olaf_commissioning.options import WiringOptions, parse
from olaf_commissioning.tilting import ImuMismatch, check_mounting
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.calibration import (
    load_calibration,
    mounting_verified,
    unverified,
    unverified_joints,
)
from olaf_hardware.clock import Clock
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.wiring import Wiring, load_wiring

IMU = "imu"


@dataclass(frozen=True)
class Verify(WiringOptions):
    """Tilt the IMU and watch each leg and neck joint turn. Arming needs the record of this."""

    parts: Annotated[tyro.conf.Positional[tuple[str, ...]], tyro.conf.arg(metavar="PART")] = ()
    """`imu`, or joints; by default all that are not verified."""


def main(argv: list[str]) -> int:
    options = parse(Verify, "verify", argv)
    character = load_character(options.character)
    wiring = load_wiring(character, options.wiring)
    calibration, valid = load_calibration(wiring), (IMU, *character.body.names)
    due = [IMU] * (not mounting_verified(wiring, calibration))
    parts = list(dict.fromkeys(options.parts)) or due + unverified_joints(wiring, calibration)
    for part in parts:
        if part not in valid:
            raise OlafError(unknown_name("part", part, valid))
    if missing := [part for part in parts if part != IMU and part not in calibration.joints]:
        raise OlafError(f"not calibrated: {', '.join(missing)}; run `olaf calibrate` first")
    draft, clock = CalibrationDraft(wiring), open_clock(options.clock)
    try:
        if IMU in parts:
            draft.record_mounting(_tilt(wiring, clock))
        if joints := [part for part in parts if part != IMU]:
            say("\nHang him from the gantry, or take each limb's weight. Watch each joint turn.")
        for number, joint in enumerate(joints, 1):
            say(f"\n{number} of {len(joints)}")
            if (right := _watch(character, wiring, joint, options.clock, clock)) is not None:
                draft.record_direction(joint, right)
    except EOFError:
        raise OlafError("the input ended; run `olaf verify` to go on from here") from None
    left = unverified(wiring, draft.calibration)
    if options.json:
        joints = unverified_joints(wiring, draft.calibration)
        due = [IMU] * (not mounting_verified(wiring, draft.calibration))
        print(json.dumps({"file": str(draft.path), "unverified": due + joints}))
    else:
        print(f"Still {left}" if left else f"All is verified in {draft.place}. Next: olaf doctor")
    return 1 if left else 0


def _tilt(wiring: Wiring, clock: Clock) -> bool:
    if wiring.imu.port:
        say("If the IMU is new, the settings that the driver needs are now stored in it.")
    ask("Hold the torso upright and still, and press Enter.")
    with open_imu(wiring.imu, clock, read_only=False) as read:
        try:
            check_mounting(read, wiring)
        except ImuMismatch as mismatch:
            say(f"Not verified: {mismatch}")
            return False
    say("The IMU is mounted as declared.")
    return True


def _watch(
    character: Character, wiring: Wiring, joint: str, clock_path: str, clock: Clock
) -> bool | None:
    """Whether the builder saw the joint turn as it was said to; None if it was skipped."""
    torque = None
    while ask(f"Press Enter to move {joint}, or s and Enter to skip it.")[:1] != "s":
        if not jog(character, wiring, joint, clock_path, clock, torque=torque).followed:
            torque = round(MOST_TORQUE * character.file.joints[joint].max_torque, 6)
            say(f"It did not follow: free it, or take its weight. The next try has {torque:g} N·m.")
            continue
        answer = ask(f"Did {joint}, and no other, first turn that way? y, n, or Enter to repeat:")
        if answer in ("y", "yes"):
            return True
        if answer in ("n", "no"):
            say(
                f"If it turned the other way, run `olaf calibrate {joint}`, and correct any "
                "`direction` in the wiring file. If another joint turned, correct ids or ports."
            )
            return False
    return None

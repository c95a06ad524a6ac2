"""`olaf calibrate`."""

import json
from dataclasses import dataclass
from typing import Annotated

import tyro

from olaf_commissioning.draft import CalibrationDraft, Held
from olaf_commissioning.encoders import Encoders, open_encoders
from olaf_commissioning.guide import find_direction, say, take_pose
from olaf_commissioning.options import WiringOptions, parse
from olaf_commissioning.turning import Turning
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_hardware.calibration import unverified
from olaf_hardware.emulation.stepped_clock import open_clock
from olaf_hardware.reference import actuator_side, needs_stand, reference_pose
from olaf_hardware.wiring import Wiring, load_wiring


@dataclass(frozen=True)
class Calibrate(WiringOptions):
    """Find each actuator's zero and direction by hand, with no torque. Every step is saved."""

    joints: Annotated[tyro.conf.Positional[tuple[str, ...]], tyro.conf.arg(metavar="JOINT")] = ()
    """By default those of a run that was broken off, or else all."""
    restart: bool = False
    """Do all joints, even if a run was broken off."""
    keep_directions: bool = False
    """Take new zeros, and ask only for the directions that are not known."""
    at: Annotated[float | None, tyro.conf.arg(metavar="RAD")] = None
    """Hold the one joint at this angle, such as a stop, and not in the rest pose."""


def main(argv: list[str]) -> int:
    options = parse(Calibrate, "calibrate", argv)
    character = load_character(options.character)
    wiring = load_wiring(character, options.wiring)
    draft = CalibrationDraft(wiring)
    wired = [each.joint for bus in wiring.buses.values() for each in bus.actuators]
    afresh = options.joints or options.restart
    resumed = [] if afresh else [joint for joint in wired if joint in draft.unfinished]
    joints = list(dict.fromkeys(options.joints)) or resumed or wired
    for joint in joints:
        wiring.bus_of(joint)
    if options.at is not None:
        _check_at(options.at, options.joints, character)
    try:
        with open_encoders(character, wiring, joints, open_clock(options.clock)) as encoders:
            if resumed:
                say("Going on with the zeros of the last run; --restart takes them anew.")
            else:
                _take_zeros(encoders, draft, character, joints, options.at)
            _find_directions(encoders, draft, character, wiring, joints, options.keep_directions)
    except EOFError:
        say("")
        raise OlafError(f"the input ended. {_progress(draft, joints)}") from None
    except (KeyboardInterrupt, OlafError):
        say(f"\n{_progress(draft, joints)}")
        raise
    missing = [joint for joint in wired if joint not in draft.zeros]
    if options.json:
        zeros = {joint: draft.zeros[joint].model_dump() for joint in draft.finished}
        print(json.dumps({"file": str(draft.path), "joints": zeros, "missing": missing}))
    else:
        print(_progress(draft, joints))
        step = "verify" if unverified(wiring, draft.calibration) else "doctor"
        print(f"Not calibrated: {', '.join(missing)}" if missing else f"Next: olaf {step}")
    return 0 if len(draft.finished) == len(joints) else 1


def _check_at(position: float, joints: tuple[str, ...], character: Character) -> None:
    if len(joints) != 1:
        raise OlafError("--at needs exactly one joint")
    side = actuator_side(character)
    lower, upper = (limits[side.names.index(joints[0])] for limits in (side.lower, side.upper))
    if not lower <= position <= upper:
        raise OlafError(f"--at {position:g} is beyond {joints[0]}'s {lower:g} to {upper:g} rad")


def _take_zeros(
    encoders: Encoders,
    draft: CalibrationDraft,
    character: Character,
    joints: list[str],
    at: float | None,
) -> None:
    reference = {joint: round(value, 5) for joint, value in reference_pose(character).items()}
    pose = {joint: reference[joint] if at is None else at for joint in joints}
    seated = "Sit him in the rest pose, soles flat, as he stays with no power:"
    if needs_stand(character):
        seated = "Put him in the rest pose, upright on his stand, soles flat:"
    say(seated if at is None else "Hold the joint here:")
    angles = take_pose(encoders, pose)
    held = {
        joint: Held(
            reference=reference[joint],
            position=position,
            angle=angles[joint],
            encoder_settings=encoders.settings[joint],
        )
        for joint, position in pose.items()
    }
    draft.begin(held)


def _find_directions(
    encoders: Encoders,
    draft: CalibrationDraft,
    character: Character,
    wiring: Wiring,
    joints: list[str],
    keep: bool,
) -> None:
    known = {joint: zero.direction for joint, zero in draft.zeros.items()} if keep else {}
    for bus in wiring.buses.values():
        known |= {a.joint: 1 if a.direction > 0 else -1 for a in bus.actuators if a.direction}
    for joint in joints:
        if joint in known:
            draft.finish(joint, known[joint])
    if not (unknown := [joint for joint in joints if joint not in known]):
        return
    say("The zeros are saved. For the directions he may be lifted, or hang from the gantry.")
    side, turning = actuator_side(character), Turning(character)
    middle = dict(zip(side.names, (side.lower + side.upper) / 2, strict=True))
    for number, joint in enumerate(unknown, 1):
        say(f"\n{number} of {len(unknown)}")
        way = 1 if draft.unfinished[joint].position <= middle[joint] else -1  # away from a stop
        if direction := find_direction(encoders, turning, joint, way):
            draft.finish(joint, direction)
            say(f"Saved {joint}, direction {direction:+d}.")


def _progress(draft: CalibrationDraft, joints: list[str]) -> str:
    done = len(draft.finished)
    text = f"Saved {done} of {len(joints)} joints in {draft.place}." if done else ""
    if waiting := sum(joint in draft.unfinished for joint in joints):
        text += f" The zeros of {waiting} are kept: run `olaf calibrate` for their directions."
    return text.strip() or "Nothing was changed."

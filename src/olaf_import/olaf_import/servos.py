"""Which joint has which servo of the catalogue, and what that servo does at the joint."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from olaf_core.errors import OlafError
from olaf_core.schema import Actuator
from olaf_description.catalogue import Servo, catalogue, servo_name
from olaf_import.limbs import Chain
from olaf_import.notes import Notes

_VOLTAGE = re.compile(r"[\s_-][\d.]+\s*V$", re.IGNORECASE)  # ends the name of a servo's variant


def read_choices(choices: Sequence[str]) -> list[tuple[str, str]]:
    """Patterns and servo for each `NAME` or `JOINTS=NAME`. A bare name comes first."""
    parts = [choice.rpartition("=") for choice in choices]
    rules = [(joints.strip(), text.strip()) for joints, _, text in parts]
    names = [(joints, servo_name(text)) for joints, text in rules]
    if len(bare := {name for joints, name in names if not joints}) > 1:
        raise OlafError(
            f"--servo: {' and '.join(sorted(bare))} are each given for every joint;"
            " say which joints have which, as in --servo 'ankle,neck=NAME'"
        )
    return sorted(rules, key=lambda rule: bool(rule[0]))


def assign_servos(rules: list[tuple[str, str]], joints: Chain, notes: Notes) -> dict[str, str]:
    """By joint. A pattern is any part of a joint's name, in any case, and a later rule wins."""
    servos: dict[str, str] = {}
    for patterns, text in rules:
        chosen: Chain = []
        for pattern in patterns.split(","):
            glob = f"*{pattern.strip().lower()}*"
            if not (found := [joint for joint in joints if fnmatchcase(joint.name.lower(), glob)]):
                names = ", ".join(joint.name for joint in joints)
                raise OlafError(f"--servo: '{pattern}' is in none of {names}")
            chosen += found
        name = servo_name(text)
        if not _VOLTAGE.search(text) and (variant := _variant(name, chosen)) != name:
            notes.guessed.append(
                f"The model's torque and speed are those of the {variant}. Name another voltage"
                f" to overrule this, as in --servo {name}-{catalogue()[name].voltage:g}V."
            )
            name = variant
        servos |= {joint.name: name for joint in chosen}
    return servos


def _variant(name: str, joints: Chain) -> str:
    """The same servo at the voltage that the model was identified at, if it shows one."""

    def fits(variant: str) -> bool:
        for joint in joints:
            own, drive = geared(catalogue()[variant], joint.ratio).actuator, joint.drive
            torque = drive.torque or 0.0
            speed = drive.speed or (torque / drive.damping if drive.damping else 0.0)
            if abs(torque / own.peak_torque - 1) > 0.35 or abs(speed / own.top_speed - 1) > 0.1:
                return False
        return True

    variants = (other for other in catalogue() if _VOLTAGE.sub("", other) == name)
    return next(filter(fits, variants), name)


def geared(servo: Servo, ratio: float) -> Servo:
    """As a joint sees it that turns once for `ratio` turns of its shaft."""
    own = servo.actuator
    actuator = Actuator(
        peak_torque=own.peak_torque * ratio,
        corner_speed=own.corner_speed / ratio,
        top_speed=own.top_speed / ratio,
        static_friction=own.static_friction * ratio,
        viscous_friction=own.viscous_friction * ratio**2,
        backlash=(own.backlash[0] / ratio, own.backlash[1] / ratio),
        armature=own.armature * ratio**2,
        delay=own.delay,
        gain=own.gain,
        damping_gain=own.damping_gain,
    )
    limits = {
        key: limit * ratio**2 for key in ("max_kp", "max_kd") if (limit := getattr(servo, key))
    }
    changes = {"actuator": actuator, "rated_torque": servo.rated_torque * ratio}
    return servo.model_copy(update=changes | limits)

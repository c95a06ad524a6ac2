"""The checks that need no hardware."""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator
from pathlib import Path

from olaf_commissioning.doctor.finding import Finding
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.calibration import Calibration, calibration_path, load_calibration
from olaf_hardware.reference import needs_stand, reference_pose
from olaf_hardware.wiring import Wiring
from olaf_policy.fitness import to_placeholders, to_policies, trained_on
from olaf_policy.policy import UnusablePolicy, load_policies

_SAME_POSE = 0.02  # rad
_SAME = 0.25  # as a share


def _wired(wiring: Wiring) -> list[str]:
    return [each.joint for bus in wiring.buses.values() for each in bus.actuators]


def check_wiring(character: Character, wiring: Wiring) -> Finding:
    wired, path = _wired(wiring), str(wiring.path)
    if left_out := ", ".join(name for name in character.joints.names if name not in wired):
        return Finding(
            "warning", "wiring", path, f"{left_out} will not move", "add their actuators"
        )
    return Finding("ok", "wiring", path, f"all {len(wired)} joints have an actuator")


def check_calibration(
    character: Character, wiring: Wiring
) -> Generator[Finding, None, Calibration]:
    wired, path = _wired(wiring), str(calibration_path(wiring))
    try:
        calibration = load_calibration(wiring)
    except OlafError as error:
        detail, remedy = str(error).removeprefix(f"{path}: "), "or delete it and run olaf calibrate"
        yield Finding("failed", "calibration", path, detail, f"mend it, {remedy}")
        return Calibration(joints={})
    zeros, pose = calibration.joints, reference_pose(character)
    missing = [joint for joint in wired if joint not in zeros]
    moved = [j for j in wired if j in zeros and abs(zeros[j].reference - pose[j]) > _SAME_POSE]
    if missing == wired:
        yield Finding("failed", "calibration", path, "there is none", "run olaf calibrate")
    elif missing:
        remedy = f"run olaf calibrate {' '.join(missing)}"
        yield Finding("failed", "calibration", path, f"it lacks {', '.join(missing)}", remedy)
    elif moved:
        remedy = f"run olaf calibrate --keep-directions {' '.join(moved)}"
        yield Finding("warning", "calibration", path, "the rest pose has changed since", remedy)
    else:
        yield Finding("ok", "calibration", path, f"all {len(wired)} joints")
    return calibration


def check_travel(
    character: Character, wiring: Wiring, calibration: Calibration
) -> Iterator[Finding]:
    """A servo that knows one turn cannot be driven across the end of it."""
    for bus in wiring.buses.values():
        low, high = bus.protocol.travel
        for axis in bus_spec(character, bus, calibration).axes:
            if axis.angle is None or math.isinf(high - low):
                continue
            travel = low / axis.ratio, high / axis.ratio
            ends = [axis.reference + axis.direction * (end - axis.angle) for end in travel]
            lower, upper = max(min(ends), axis.lower), min(max(ends), axis.upper)
            if (lower, upper) != (axis.lower, axis.upper):
                detail = (
                    f"its actuator reaches {lower:.2f} to {upper:.2f} rad, of the joint's "
                    f"{axis.lower:.2f} to {axis.upper:.2f}"
                )
                remedy = "put it mid-range, run olaf servo --centre, and calibrate it again"
                yield Finding("warning", "travel", axis.joint, detail, remedy)


def check_gains(character: Character, wiring: Wiring) -> Iterator[Finding]:
    """Training takes the character at its word, but some actuators have figures of their own."""
    for bus in wiring.buses.values():
        odd: dict[tuple[str, float], list[str]] = defaultdict(list)  # joints, by key and own value
        for wired in (each for each in bus.actuators if each.body):
            joint, own = character.file.joints[wired.joint], wired.own
            # Unless its protocol fixes the damping, a servo can add to its own.
            kd = joint.kd if bus.protocol.own_damping else min(joint.kd, own.damping or 0)
            for key, figure, value in (
                ("kd", own.damping, kd),
                ("armature", own.armature, character.file.actuator_of(wired.joint).armature),
                ("max_speed", own.top_speed, max(joint.max_speed, own.top_speed)),
            ):
                if figure and math.isfinite(figure) and abs(value / figure - 1) > _SAME:
                    odd[key, figure].append(wired.joint)
        for (key, figure), joints in odd.items():
            which = ", ".join(joints[:2]) + (f" and {len(joints) - 2} more" if joints[2:] else "")
            detail = f"its actuators' own {key} is {figure:.2g}, unlike that of {which}"
            remedy = f"set {key} to {figure:.2g} in character.yaml, and train with that"
            yield Finding("warning", "gains", bus.name, detail, remedy)


def check_rest(character: Character) -> Iterator[Finding]:
    if needs_stand(character):
        detail = "his legs do not fold far enough to sit, so with no power he falls"
        remedy = "start him, and rest him, over a stand on which his soles just lie flat"
        yield Finding("warning", "rest", character.name, detail, remedy)


def check_placeholders(character: Character) -> Iterator[Finding]:
    for problem, remedy in to_placeholders(character):
        yield Finding("failed", "placeholders", character.name, problem, remedy)


def check_policies(character: Character, policies: Path | None) -> Finding:
    name = character.name
    try:
        loaded = load_policies(character, policies)
    except UnusablePolicy as error:
        return Finding("failed", "policy", name, error.problem, error.remedy)
    except OlafError as error:
        return Finding("failed", "policy", name, str(error), "make a new one with olaf train")
    if found := list(to_policies(character, loaded)):
        problems, remedies = zip(*found, strict=True)
        return Finding("failed", "policy", name, "; ".join(problems), "; ".join(remedies))
    for policy in loaded.values():
        if not trained_on(policy.metadata.contract, policy.metadata.provenance):
            detail = f"{policy.path} does not record the actuators and masses that it learnt"
            remedy = "check it with olaf eval tracking, or fine-tune it with olaf train --from"
            return Finding("warning", "policy", name, detail, remedy)
    return Finding("ok", "policy", name, f"{' and '.join(loaded)} fit")

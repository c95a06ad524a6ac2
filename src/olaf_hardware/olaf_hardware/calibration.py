"""`calibration.yaml`: what each actuator reads at the reference pose, and which way it turns."""

import math
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from olaf_core import rotations
from olaf_core.documents import Document, Section, read_document, write_document
from olaf_core.errors import OlafError
from olaf_core.files import is_installed, state_folder
from olaf_hardware.wiring import Wiring

CALIBRATION_FILE = "calibration.yaml"

_HEADING = """Written by `olaf calibrate`. In rad: `reference` is the reference pose,
and `angle` what the actuator's output shaft read there. `verified` is by `olaf verify`."""
_SAME_MOUNTING = math.radians(2)

Quaternion = tuple[float, float, float, float]  # w first


class Zero(Section):
    """position = reference + direction × (reading − angle), to within whole sectors."""

    reference: float  # rad, as the stack counts this actuator's position
    angle: float  # rad, a `Reading.position`
    direction: Literal[1, -1]
    encoder_settings: int | None = None  # the servo's stored offset and direction then, if known


class Verified(Section):
    """The values that a person saw to be right. Each counts only while it is still in use."""

    mounting: Quaternion | None = None  # of the IMU sensor's axes in the torso's
    directions: dict[str, Literal[1, -1]] = Field(default_factory=dict)  # by joint


class Calibration(Document):
    format: int = 1
    joints: dict[str, Zero]  # one that is missing cannot be armed
    verified: Verified = Verified()


def calibration_path(wiring: Wiring) -> Path:
    """Beside the wiring file, unless that is installed, where an upgrade or a rebuild erases it."""
    if not is_installed(wiring.path):
        return wiring.path.with_name(CALIBRATION_FILE)
    return state_folder() / "robots" / wiring.path.absolute().parent.name / CALIBRATION_FILE


def read_calibration(wiring: Wiring) -> tuple[Calibration, Path]:
    """As it is stored, and where. If there is none, it has no joints."""
    for path in (calibration_path(wiring), wiring.path.with_name(CALIBRATION_FILE)):
        if path.exists():
            return read_document(path, Calibration), path
    return Calibration(joints={}), calibration_path(wiring)


def load_calibration(wiring: Wiring) -> Calibration:
    """The calibration of a wiring file, with whose directions it must agree."""
    calibration, path = read_calibration(wiring)
    for bus in wiring.buses.values():
        for wired in bus.actuators:
            zero = calibration.joints.get(wired.joint)
            if zero and wired.direction not in (None, zero.direction):
                raise OlafError(
                    f"{path}: joints.{wired.joint}.direction is {zero.direction}, but "
                    f"{wiring.path.name} says {wired.direction}; correct the one that is wrong"
                )
    return calibration


def save_calibration(
    wiring: Wiring, calibration: Calibration, keep_old: bool = True
) -> Path | None:
    """Returns where the calibration that it replaces is kept."""
    return write_document(calibration_path(wiring), calibration, _HEADING, keep_old=keep_old)


def mounting_of(wiring: Wiring) -> Quaternion:
    """The value for `Verified.mounting`."""
    w, x, y, z = rotations.to_quaternion(wiring.mounting).round(6).tolist()
    return w, x, y, z


def mounting_verified(wiring: Wiring, calibration: Calibration) -> bool:
    """Whether the IMU's mounting was verified, and neither wiring nor model has turned it since."""
    mounting = calibration.verified.mounting
    overlap = abs(np.dot(mounting, mounting_of(wiring))) if mounting else 0.0
    return bool(overlap > math.cos(_SAME_MOUNTING / 2))


def unverified_joints(wiring: Wiring, calibration: Calibration) -> list[str]:
    """The body joints whose direction was never verified, or has changed since."""
    zeros, seen = calibration.joints, calibration.verified.directions
    body = [each.joint for bus in wiring.buses.values() for each in bus.actuators if each.body]
    return [j for j in body if j not in zeros or zeros[j].direction != seen.get(j)]


def unverified(wiring: Wiring, calibration: Calibration, remedy: str = " (run olaf verify)") -> str:
    """What `olaf verify` has yet to confirm before arming, in words; empty if nothing."""
    parts = [] if mounting_verified(wiring, calibration) else ["the IMU's mounting"]
    if joints := unverified_joints(wiring, calibration):
        more = f" and {len(joints) - 3} more" if joints[3:] else ""
        parts.append(f"the direction of {', '.join(joints[:3])}{more}")
    return f"not verified: {', and '.join(parts)}{remedy}" if parts else ""

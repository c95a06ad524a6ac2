"""`calibration.yaml`: what each actuator reads at the reference pose, and which way it turns."""

from pathlib import Path
from typing import Literal

from olaf_core.documents import Document, Section, read_document, write_document
from olaf_core.errors import OlafError
from olaf_hardware.wiring import Wiring

CALIBRATION_FILE = "calibration.yaml"

_HEADING = """Written by `olaf calibrate`. In rad: `reference` is the reference pose,
and `angle` what the actuator's output shaft read there."""


class Zero(Section):
    """position = reference + direction × (reading − angle), to within whole sectors."""

    reference: float  # rad, as the stack counts this actuator's position
    angle: float  # rad, a `Reading.position`
    direction: Literal[1, -1]


class Calibration(Document):
    format: int = 1
    joints: dict[str, Zero]  # one that is missing cannot be armed


def calibration_path(wiring: Wiring) -> Path:
    return wiring.path.with_name(CALIBRATION_FILE)


def load_calibration(wiring: Wiring) -> Calibration:
    """The calibration beside a wiring file. Where there is none, it has no joints."""
    path = calibration_path(wiring)
    if not path.exists():
        return Calibration(joints={})
    calibration = read_document(path, Calibration)
    for bus in wiring.buses.values():
        for wired in bus.actuators:
            zero = calibration.joints.get(wired.joint)
            if zero and wired.direction not in (None, zero.direction):
                raise OlafError(
                    f"{path}: joints.{wired.joint}.direction is {zero.direction}, but "
                    f"{wiring.path.name} says {wired.direction}; correct the one that is wrong"
                )
    return calibration


def save_calibration(wiring: Wiring, calibration: Calibration) -> None:
    write_document(calibration_path(wiring), calibration, _HEADING)

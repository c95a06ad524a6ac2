"""The jaw's feedforward against the costume, τ = c₀ + c₁ q + c_cos cos q, and its calibration."""

from pathlib import Path

import numpy as np

from olaf_core import Array
from olaf_core.documents import Document, read_document, write_document
from olaf_core.errors import OlafError
from olaf_show.maps import Coefficient

JAW_FILE = "jaw_calibration.yaml"

_HEADING = """Written by `olaf show calibrate-jaw`. The torque that holds the jaw at q rad is
c0 + c1 × q + c_cos × cos q, in N·m."""


class Feedforward(Document):
    joint: str
    c0: Coefficient  # N·m
    c1: Coefficient  # N·m/rad
    c_cos: Coefficient  # N·m

    def torque(self, angle: Array) -> Array:
        return self.c0 + self.c1 * angle + self.c_cos * np.cos(angle)


def fit_feedforward(
    joint: str, angle: Array, torque: Array, direction: Array
) -> tuple[Feedforward, float, float]:
    """Least squares on holding torques. Also the friction, and the RMS of what is left, in N·m.

    Friction changes sign with the `direction` of travel, ±1, and is kept out of the feedforward.
    """
    basis = np.column_stack([np.ones_like(angle), angle, np.cos(angle), direction])
    solution = np.linalg.lstsq(basis, torque)[0]
    c0, c1, c_cos, friction = solution.round(6).tolist()
    fit = Feedforward(format=Feedforward.FORMAT, joint=joint, c0=c0, c1=c1, c_cos=c_cos)
    return fit, friction, float(np.sqrt(np.mean(np.square(basis @ solution - torque))))


def load_feedforward(folder: Path, joint: str) -> Feedforward | None:
    """None for a jaw that has not been calibrated."""
    path = folder / JAW_FILE
    if not path.exists():
        return None
    feedforward = read_document(path, Feedforward)
    if feedforward.joint != joint:
        raise OlafError(
            f"{path}: it is of '{feedforward.joint}', but the jaw is '{joint}'; delete it, and "
            "run olaf show calibrate-jaw"
        )
    return feedforward


def save_feedforward(folder: Path, feedforward: Feedforward) -> Path | None:
    """Returns where the old calibration is kept."""
    return write_document(folder / JAW_FILE, feedforward, _HEADING)

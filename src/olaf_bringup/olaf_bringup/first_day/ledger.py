"""A calibration in progress. Every step is on disk before the next begins."""

from typing import Literal

from olaf_core.documents import Document, Section, read_document, write_document
from olaf_hardware.calibration import Calibration, Zero, calibration_path, save_calibration
from olaf_hardware.wiring import Wiring

UNFINISHED_FILE = "calibration.unfinished.yaml"

_HEADING = "Zeros whose directions are still to be found. `olaf calibrate` goes on from here."


class Held(Section):
    """A joint that was held at a known position."""

    reference: float  # rad, its position in the reference pose
    position: float  # rad, where it was held
    angle: float  # rad, what its actuator read


class Unfinished(Document):
    joints: dict[str, Held]


class Ledger:
    """A joint keeps its old calibration until its new one is whole."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self.path = wiring, calibration_path(wiring)
        self.unfinished_path = waiting = self.path.with_name(UNFINISHED_FILE)
        # Not `load_calibration`: a direction at odds with the wiring is what this may be mending.
        self.zeros = (
            dict(read_document(self.path, Calibration).joints) if self.path.exists() else {}
        )
        self.unfinished = (
            dict(read_document(waiting, Unfinished).joints) if waiting.exists() else {}
        )
        self.finished: list[str] = []  # in this run

    def begin(self, joints: dict[str, Held]) -> None:
        self.unfinished |= joints
        self._save_unfinished()

    def finish(self, joint: str, direction: Literal[1, -1]) -> None:
        held = self.unfinished[joint]
        angle = round(held.angle + direction * (held.reference - held.position), 5)
        self.zeros[joint] = Zero(reference=held.reference, angle=angle, direction=direction)
        save_calibration(self._wiring, Calibration(joints=self.zeros))
        self.finished.append(joint)
        del self.unfinished[joint]
        self._save_unfinished()

    def _save_unfinished(self) -> None:
        if self.unfinished:
            document = Unfinished(format=Unfinished.FORMAT, joints=self.unfinished)
            write_document(self.unfinished_path, document, _HEADING)
        else:
            self.unfinished_path.unlink(missing_ok=True)

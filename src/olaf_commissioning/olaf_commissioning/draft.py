"""A calibration in progress. Every step is on disk before the next begins."""

from pathlib import Path
from typing import Literal

from olaf_core.documents import Document, Section, read_document, write_document
from olaf_core.files import kept_in
from olaf_hardware.calibration import (
    Calibration,
    Zero,
    calibration_path,
    mounting_of,
    read_calibration,
    save_calibration,
)
from olaf_hardware.wiring import Wiring

UNFINISHED_FILE = "calibration.unfinished.yaml"

_HEADING = "Zeros whose directions are still to be found. `olaf calibrate` goes on from here."


class Held(Section):
    """A joint that was held at a known position."""

    reference: float  # rad, its position in the reference pose
    position: float  # rad, where it was held
    angle: float  # rad, what its actuator read
    encoder_settings: int | None = None  # as in `Zero`


class Unfinished(Document):
    joints: dict[str, Held]


class CalibrationDraft:
    """A joint keeps its old calibration until its new one is whole.

    The file as it was before the first change is kept as a backup.
    """

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self.path = wiring, calibration_path(wiring)
        self._unfinished_path = waiting = self.path.with_name(UNFINISHED_FILE)
        if not self.path.parent.exists():  # it may lie beside an installed wiring file
            waiting = wiring.path.with_name(UNFINISHED_FILE)
        # Not `load_calibration`: a direction at odds with the wiring is what this may be mending.
        self.calibration, _ = read_calibration(wiring)
        self.unfinished = (
            dict(read_document(waiting, Unfinished).joints) if waiting.exists() else {}
        )
        self.finished: list[str] = []  # in this run
        self._changed = False
        self._backup: Path | None = None

    @property
    def place(self) -> str:
        """Where the calibration is stored, and the old one, in words."""
        return f"{self.path}{kept_in(self._backup)}"

    def begin(self, joints: dict[str, Held]) -> None:
        self.unfinished |= joints
        self._save_unfinished()

    def finish(self, joint: str, direction: Literal[1, -1]) -> None:
        held = self.unfinished[joint]
        zero = Zero(
            reference=held.reference,
            angle=round(held.angle + direction * (held.reference - held.position), 5),
            direction=direction,
            encoder_settings=held.encoder_settings,
        )
        self._save(self.calibration.model_copy(update={"joints": self.zeros | {joint: zero}}))
        self.finished.append(joint)
        del self.unfinished[joint]
        self._save_unfinished()

    @property
    def zeros(self) -> dict[str, Zero]:
        return self.calibration.joints

    def record_mounting(self, right: bool) -> None:
        """Note whether the IMU was seen to be mounted as the wiring says."""
        self._record(mounting=mounting_of(self._wiring) if right else None)

    def record_direction(self, joint: str, right: bool) -> None:
        """Note whether a joint was seen to turn as its calibration says."""
        others = {j: way for j, way in self.calibration.verified.directions.items() if j != joint}
        self._record(directions=others | ({joint: self.zeros[joint].direction} if right else {}))

    def _record(self, **changes: object) -> None:
        verified = self.calibration.verified.model_copy(update=changes)
        self._save(self.calibration.model_copy(update={"verified": verified}))

    def _save(self, calibration: Calibration) -> None:
        if calibration != self.calibration:
            backup = save_calibration(self._wiring, calibration, keep_old=not self._changed)
            self.calibration, self._changed = calibration, True
            self._backup = self._backup or backup

    def _save_unfinished(self) -> None:
        if self.unfinished:
            document = Unfinished(format=Unfinished.FORMAT, joints=self.unfinished)
            write_document(self._unfinished_path, document, _HEADING, keep_old=False)
        else:
            self._unfinished_path.unlink(missing_ok=True)

"""Which whole-body clips the robot may try: those that its tracker has managed in simulation."""

import hashlib
import json
import shlex
from pathlib import Path

from pydantic import Field

from olaf_core.character import Character
from olaf_core.documents import Document, read_document, write_document
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes
from olaf_motion.footwork.routine import Routine
from olaf_policy.paths import MAX_BYTES, find_policy
from olaf_policy.skills.clip import ClipSkill

FILE = "rehearsed.yaml"


class Rehearsed(Document):
    clips: dict[str, str] = Field(default_factory=dict)  # a hash of footwork and tracker, by name


class Vetting:
    """The record lies beside the tracker. Editing the footwork or retraining voids an entry."""

    def __init__(
        self,
        character: Character,
        policies: Path | None = None,
        rehearsed_only: bool = True,
        whole_body: bool = True,
    ) -> None:
        self._rehearsed_only, self._whole_body = rehearsed_only, whole_body
        self.tracker = find_policy(character, ClipSkill.name, policies)
        self.record = self.tracker.with_name(FILE)
        self._network = read_bytes(self.tracker, MAX_BYTES) if self.tracker.exists() else b""
        self._character = ["--character", str(character.folder)]
        self._policies = ["--policies", str(policies)] if policies else []

    def __call__(self, name: str, routine: Routine) -> None:
        """Raises an `OlafError`, with the remedy, for a clip that he is not to try."""
        self.require_tracker(name)
        if self._rehearsed_only and self._hash(routine) not in self._read().values():
            command = shlex.join(["olaf", "rehearse", name, *self._character, *self._policies])
            raise OlafError(f"'{name}' has not passed in simulation as it is now; run: {command}")

    def require_tracker(self, name: str) -> None:
        if not self._whole_body:
            raise OlafError(f"'{name}' moves his legs, which needs --controller learned")
        if not self._network:
            out = ["--out", str(self.tracker.parent)]
            command = shlex.join(["olaf", "train", "clip", *self._character, *out])
            raise OlafError(f"'{name}' moves his legs, which needs a tracker; run: {command}")

    def note(self, name: str, routine: Routine, passed: bool) -> None:
        """Store the result of a rehearsal."""
        known, own = self._read(), self._hash(routine)
        clips = {other: each for other, each in known.items() if other != name and each != own}
        clips |= {name: own} if passed else {}
        if clips != known:
            record = Rehearsed(format=Rehearsed.FORMAT, clips=dict(sorted(clips.items())))
            write_document(self.record, record, "Written by olaf rehearse.", keep_old=False)

    def _read(self) -> dict[str, str]:
        return read_document(self.record, Rehearsed).clips if self.record.exists() else {}

    def _hash(self, routine: Routine) -> str:
        footwork = routine.footwork
        curves = (footwork.curves * 1e4).round().astype("<i4")
        steps = json.dumps(footwork.steps).encode()
        return hashlib.sha256(self._network + steps + curves.tobytes()).hexdigest()[:24]

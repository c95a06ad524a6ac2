"""One gait that is being edited: its history, its draft, and how it stands to its file."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from olaf_console.gait_editor.drafts import Drafts
from olaf_console.gait_editor.gait_file import GaitFile, Version
from olaf_console.gait_editor.history import History
from olaf_console.gait_editor.wording import check_style
from olaf_core.errors import OlafError
from olaf_motion.style import Style


@dataclass(eq=False)
class Origin:
    """The version of the file that a run of edits has taken account of. Saving them moves it on."""

    version: Version


class Snapshot(NamedTuple):
    style: Style
    origin: Origin  # undo takes it back too, so edits from before a Revert are known to be behind


class OpenGait:
    def __init__(self, file: GaitFile, drafts: Drafts) -> None:
        self.file, self._drafts = file, drafts
        self.history = History(self._on_disk())
        self.notice = ""
        self.source: Path | None = None  # the policy to fine-tune for it
        self._kept: tuple[Style, str] | None = None  # what its draft holds

    @property
    def style(self) -> Style:
        return self.history.state.style

    @property
    def revision(self) -> str:
        """Tells a page that is behind. It depends on the values alone, so it outlasts a restart."""
        return hashlib.sha256(self.style.model_dump_json().encode()).hexdigest()[:16]

    @property
    def unsaved(self) -> bool:
        return self.style != (self.file.version.style or self._origin.version.style)

    @property
    def behind(self) -> bool:
        """Whether the file has a change that saving would overwrite."""
        known, found = self._origin.version, self.file.version
        same = found.style is not None and found.style in (known.style, self.style)
        return known.digest != found.digest and not same

    @property
    def _origin(self) -> Origin:
        return self.history.state.origin

    def edit(self, style: Style, gesture: str = "") -> None:
        self.history.change(Snapshot(style, self._origin), gesture)

    def refresh(self) -> None:
        """Look at the file, and follow a change in it unless that would drop edits."""
        before, edited = self.file.version, self.style != self._origin.version.style
        self.file.refresh()
        if not self.behind:
            self._origin.version = self.file.version
        elif self.file.version != before and self.file.version.style and not edited:
            self.revert(f"{self.file.path.name} has changed on disk, and is shown as it is now.")

    def revert(self, notice: str = "This is the saved gait. Undo brings your edits back.") -> None:
        self.history.change(self._on_disk())
        self.notice = notice

    def saved(self) -> None:
        """Its style has just been written. Drafts from before then must not hide that."""
        self.file.refresh()
        self.refresh()
        self.keep_draft()
        for draft in self._drafts.left(self.file.path):
            self._drafts.set_aside(self.file.path, draft)

    def carry_on_from(self, other: "OpenGait") -> None:
        """Take over the history of the gait that was saved under this one's name."""
        origin = self._origin
        self.history = other.history.mapped(lambda step: Snapshot(step.style, origin))
        self.source = other.source

    def keep_draft(self) -> None:
        """Put unsaved edits where the next run finds them."""
        wanted = (self.style, self._origin.version.digest) if self.unsaved else None
        if wanted != self._kept:
            if wanted:
                self._drafts.keep(self.file.path, *wanted)
            else:
                self._drafts.drop(self._drafts.own(self.file.path))
            self._kept = wanted

    def set_aside(self) -> None:
        """Keep the unsaved edits among the drafts that can be asked for."""
        self.keep_draft()
        self._drafts.set_aside(self.file.path, self._drafts.own(self.file.path))
        self._kept = None

    def restore(self, draft: Path) -> None:
        style, digest = self._drafts.read(draft)
        check_style(self.file.character, style)
        self.set_aside()
        self._drafts.take(self.file.path, draft)
        found, self._kept = self.file.version, (style, digest)
        self.history.change(
            Snapshot(style, Origin(found if found.digest == digest else Version(digest)))
        )
        self.notice = "Unsaved edits from last time are back. Revert drops them." * self.unsaved

    def _on_disk(self) -> Snapshot:
        version = self.file.version
        if version.style is None:
            raise OlafError(f"{self.file.path.name} cannot be used: {version.problem}")
        return Snapshot(version.style, Origin(version))

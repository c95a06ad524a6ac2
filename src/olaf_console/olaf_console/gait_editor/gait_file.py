"""A gait file on disk, the backups of what it held, and the edits that are not yet in it."""

import hashlib
import re
import shlex
from contextlib import suppress
from pathlib import Path

from olaf_console.gait_editor.text import heading_of, style_text
from olaf_core.character import Character
from olaf_core.documents import MAX_BYTES, read_document
from olaf_core.errors import OlafError
from olaf_core.files import (
    is_installed,
    read_bytes,
    read_text,
    refuse_installed,
    replace_file,
    state_folder,
    write_atomic,
)
from olaf_motion.style import Style, load_style, style_path

NAME = re.compile(r"\w[\w-]{0,39}")


def default_drafts() -> Path:
    return state_folder() / "gait-drafts"


class GaitFile:
    """The one that `character` walks with. Unsaved edits go into the folder `drafts`."""

    def __init__(self, character: Character, drafts: Path) -> None:
        self.character = character
        self.path = style_path(character)
        self.name = self.path.stem
        self._bytes = read_bytes(self.path, MAX_BYTES)
        self.style = load_style(character)
        self._heading = heading_of(read_text(self.path, MAX_BYTES))
        digest = hashlib.sha256(bytes(self.path.resolve())).hexdigest()[:12]
        self.draft_path = drafts / f"{self.name}-{digest}.yaml"

    @property
    def changed_on_disk(self) -> bool:
        return self.path.exists() and read_bytes(self.path, MAX_BYTES) != self._bytes

    def path_for(self, name: str) -> Path:
        """Where a gait of that name goes: beside this one."""
        if name == self.name:
            return self.path
        if not NAME.fullmatch(name):
            raise OlafError(
                f"'{name[:60]}' cannot name a gait: use up to 40 letters, digits, _ and -"
            )
        return self.path.with_name(f"{name}.yaml")

    def require_writable(self, style: Style, name: str) -> None:
        """Refuse a gait of the installed Olaf, with the way to take `style` to a copy of him."""
        path = self.path_for(name)
        if is_installed(path):
            self.keep_draft(style)
            source = self.path if style == self.style else self.draft_path
            target = Path("my_olaf", Path(self.character.file.gait).with_name(path.name))
            carry = shlex.join(["cp", str(source), str(target)])
            remedy = f"make your own with `cp -rL {{olaf}} my_olaf; {carry}`"
            refuse_installed(path, f"{remedy}, and edit on with --character my_olaf --gait {name}")

    def write(self, style: Style, name: str) -> Path | None:
        """Returns where the file that it replaced is kept."""
        path = self.path_for(name)
        heading = self._heading if path == self.path else f"# Made from {self.name}.\n"
        return replace_file(path, style_text(style, heading).encode())

    def draft(self) -> Style | None:
        """The edits that an earlier run left unsaved."""
        return read_document(self.draft_path, Style) if self.draft_path.exists() else None

    def keep_draft(self, style: Style) -> None:
        if style == self.style:
            with suppress(OSError):
                self.draft_path.unlink()
        else:
            heading = f"# Unsaved edits of {self.name}, which `olaf gait edit` brings back.\n"
            write_atomic(self.draft_path, style_text(style, heading).encode())

"""A gait file on disk, which other programs may change at any time."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAMLError

from olaf_console.gait_editor.text import revised
from olaf_console.gait_editor.wording import check_style
from olaf_core.character import Character
from olaf_core.documents import MAX_BYTES, read_yaml_text
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes
from olaf_motion.style import Style, load_style, style_path

NAME = re.compile(r"\w[\w-]{0,39}")


@dataclass(frozen=True)
class Version:
    """What the file held at one moment."""

    digest: str
    style: Style | None = None  # None if it cannot be used
    problem: str = ""  # why not


class GaitFile:
    """The one that `character` walks with. It must be a usable gait at first."""

    def __init__(self, character: Character) -> None:
        self.character = character
        self.path = style_path(character)
        self.name = self.path.stem
        self.version = Version("")
        self._text, self._line_end = "", "\n"  # of the last version that could be used
        self.refresh()
        if self.version.problem:
            raise OlafError(f"{self.path}: {self.version.problem}")

    def refresh(self) -> None:
        """Look at the file again."""
        digest = "unreadable"
        try:
            data = read_bytes(self.path, MAX_BYTES)
            if (digest := hashlib.sha256(data).hexdigest()[:16]) == self.version.digest:
                return
            style = load_style(self.character)
            check_style(self.character, style)
            self._text = read_yaml_text(self.path)
            self.version, self._line_end = Version(digest, style), "\r\n" if b"\r" in data else "\n"
        except OlafError as error:
            self.version = Version(digest, None, str(error).removeprefix(f"{self.path}: "))

    def path_for(self, name: str) -> Path:
        """Where a gait of that name goes: beside this one."""
        if name == self.name:
            return self.path
        if not NAME.fullmatch(name):
            raise OlafError(
                f"'{name[:60]}' cannot name a gait: use up to 40 letters, digits, _ and -"
            )
        return self.path.with_name(f"{name}.yaml")

    def contents(self, style: Style, name: str) -> bytes:
        """This file with `style` in it, to be stored under `name`."""
        heading = "" if name == self.name else f"# Made from {self.name}.\n"
        try:
            text = heading + revised(self._text, style)
        except (OlafError, YAMLError) as error:
            raise OlafError(f"Not saved, since {self.path.name} is unusual: {error}") from None
        return text.replace("\n", self._line_end).encode()

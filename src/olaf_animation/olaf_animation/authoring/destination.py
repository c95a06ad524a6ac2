"""Where a new clip goes. It takes another's place only when asked to."""

import re
import tempfile
from itertools import count
from pathlib import Path

from olaf_animation.clip import Clip
from olaf_animation.clip_file import write_clip
from olaf_animation.library import FOLDER, SUFFIXES
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.files import COPY_CHARACTER, back_up, refuse_installed

LONGEST_NAME = 64


class Destination:
    """Checked when it is made, so that no performance is given only to be refused."""

    def __init__(self, character: Character, name: str, out: Path | None, force: bool) -> None:
        if out is None and not re.fullmatch(rf"\w[\w-]{{0,{LONGEST_NAME - 1}}}", name):
            raise OlafError(
                f"a clip's name is up to {LONGEST_NAME} letters, digits, _ and -, found '{name}'; "
                "to write a file elsewhere, give --out FILE"
            )
        path = out or character.folder / FOLDER / f"{name.lower()}{SUFFIXES[0]}"
        if path.suffix.lower() not in SUFFIXES:
            raise OlafError(f"{path}: a clip's file ends in {' or '.join(SUFFIXES)}")
        try:
            taken = _namesake(path)
            refuse_installed(taken or path, f"{COPY_CHARACTER}; or write elsewhere with --out FILE")
            folder = next(parent for parent in path.absolute().parents if parent.exists())
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise OlafError(f"{path}: cannot write it: {error.strerror}; see --out") from None
        if taken and taken.is_dir():
            raise OlafError(f"{taken}: cannot write it: it is a folder")
        if taken and not force:
            raise OlafError(f"{taken} exists; choose another name, or replace it with --force")
        self._path, self._force = taken or path, force
        self.backup: Path | None = None  # keeps the clip that `write` replaced

    def write(self, clip: Clip) -> Path:
        """If the name has been taken meanwhile, the clip gets a number."""
        path, numbers = self._path, count(2)
        while not self._force and _namesake(path):
            path = self._path.with_stem(f"{self._path.stem}_{next(numbers)}")
        self.backup = back_up(path)
        write_clip(path, clip)
        return path


def _namesake(path: Path) -> Path | None:
    """A file that the library would know by the same name."""
    names = {f"{path.stem}{suffix}".lower() for suffix in SUFFIXES}
    beside = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
    return path if path in beside else next((p for p in beside if p.name.lower() in names), None)

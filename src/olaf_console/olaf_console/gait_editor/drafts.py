"""Unsaved edits on disk.

Each running editor has its own draft of each gait, and holds a lock for as long as it runs. A draft
whose editor has ended is left for the next one. Its first line names the version of the gait file
that it was made from.
"""

import fcntl
import hashlib
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import IO

import yaml

from olaf_core.documents import parse_document, read_yaml_text
from olaf_core.errors import OlafError
from olaf_core.files import state_folder, write_atomic
from olaf_motion.style import Style

_ASIDE = ".aside"  # marks a draft that comes back only when it is asked for
_HEADING = re.compile(r"# .* from version (\w+)$", re.MULTILINE)


def default_drafts() -> Path:
    return state_folder() / "gait-drafts"


class Drafts:
    """One editor's use of the folder. `gait` is always the path of a gait file."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.run = folder, secrets.token_hex(6)
        self._lock: IO[str] | None = None

    def close(self) -> None:
        if self._lock:
            Path(self._lock.name).unlink(missing_ok=True)
            self._lock.close()
            self._lock = None

    def keep(self, gait: Path, style: Style, version: str) -> None:
        self._hold_lock()
        heading = f"# Unsaved edits of {gait.stem}, made from version {version}\n"
        data = style.model_dump(mode="json")
        text = yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None)
        write_atomic(self.own(gait), (heading + text).encode())

    def drop(self, draft: Path) -> None:
        with suppress(OSError):
            draft.unlink()

    def own(self, gait: Path) -> Path:
        return self.folder / f"{_prefix(gait)}.{self.run}.yaml"

    def left(self, gait: Path) -> dict[Path, float]:
        """The drafts that no running editor has, newest first, with the time of each."""
        found = {}
        for draft in self.folder.glob("*.yaml"):
            if draft.name.startswith(f"{_prefix(gait)}.") and not self._is_held(draft):
                with suppress(OSError):  # another editor has just taken it
                    found[draft] = draft.stat().st_mtime
        return dict(sorted(found.items(), key=lambda item: -item[1]))

    def newest(self, gait: Path) -> Path | None:
        """The one to bring back unasked."""
        return next((each for each in self.left(gait) if not each.stem.endswith(_ASIDE)), None)

    def read(self, draft: Path) -> tuple[Style, str]:
        """Its gait, and the version that it was made from. Release 0.1 did not note that."""
        text = read_yaml_text(draft)
        heading = _HEADING.match(text)
        return parse_document(text, Style, Path(draft.name)), heading[1] if heading else "unknown"

    def take(self, gait: Path, draft: Path) -> None:
        """Make it this editor's own, in one step, so that no other can have it too."""
        self._hold_lock()
        _rename(draft, self.own(gait))

    def set_aside(self, gait: Path, draft: Path) -> None:
        if draft.exists() and not draft.stem.endswith(_ASIDE):
            _rename(draft, self.folder / f"{_prefix(gait)}.{secrets.token_hex(6)}{_ASIDE}.yaml")

    def _hold_lock(self) -> None:
        if not self._lock:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                self._lock = (self.folder / f"{self.run}.lock").open("w")
                fcntl.flock(self._lock, fcntl.LOCK_EX)
            except OSError as error:
                raise OlafError(f"{self.folder}: cannot write there: {error.strerror}") from None

    def _is_held(self, draft: Path) -> bool:
        try:
            with (self.folder / f"{draft.stem.rpartition('.')[2]}.lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False


def _prefix(gait: Path) -> str:
    return f"{gait.stem}-{hashlib.sha256(bytes(gait.resolve())).hexdigest()[:12]}"


def _rename(draft: Path, target: Path) -> None:
    try:
        draft.rename(target)
    except OSError as error:
        raise OlafError(f"{draft.name}: cannot move it: {error.strerror}") from None

"""Putting an import on disk, without losing what a builder has there."""

import os
import shutil
from itertools import count
from pathlib import Path

from olaf_core.errors import OlafError
from olaf_core.files import write_atomic


def require_room(folder: Path, force: bool) -> None:
    try:
        if folder.exists() and not folder.is_dir():
            raise OlafError(f"{folder}: is a file; --out takes a folder")
        if folder.is_dir() and any(folder.iterdir()) and not force:
            raise OlafError(f"{folder}: is not empty; choose another folder, or add --force")
    except OSError as error:
        raise OlafError(f"{folder}: cannot use it: {error.strerror}") from None


def write_folder(folder: Path, files: dict[str, bytes]) -> Path | None:
    """A new folder appears whole. In an old one, returns where the replaced files were put."""
    try:
        if not folder.exists():
            partial = folder.with_name(f".{folder.name}.{os.getpid()}.partial")
            try:
                for name, data in files.items():
                    write_atomic(partial / name, data)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
            return None
        old = {name: (folder / name).read_bytes() for name in files if (folder / name).exists()}
    except OSError as error:
        raise OlafError(f"{folder}: cannot write it: {error.strerror}") from None
    replaced = {name: data for name, data in old.items() if data != files[name]}
    backups = (folder / f"before_import_{number}" for number in count(1))
    backup = next(path for path in backups if not path.exists())
    for name, data in replaced.items():
        write_atomic(backup / name, data)
    for name, data in files.items():
        write_atomic(folder / name, data)
    return backup if replaced else None

"""Reading text as people save it, and writing without ever leaving half a file."""

import codecs
import os
import shutil
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from olaf_core.errors import OlafError

BACKUPS = "backups"  # the folder, beside a replaced file, that keeps what it held
COPY_CHARACTER = "make your own with `cp -rL {olaf} my_olaf`, and give --character my_olaf"


def read_bytes(path: Path, limit: int) -> bytes:
    """The contents of a file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise OlafError(f"{path}: no such file") from None
    except OSError as error:
        raise OlafError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > limit:
        raise OlafError(f"{path}: larger than the limit of {limit / 1e6:g} MB")
    return data


def read_text(path: Path, limit: int) -> str:
    """Text in UTF-8, UTF-16 with a byte-order mark or Windows-1252, with any line ends."""
    data = read_bytes(path, limit)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomic(path: Path, data: bytes) -> None:
    """Replace `path` in one step, so that a crash leaves the old contents or the new."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if path.is_file():
                shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OlafError(f"{path}: cannot write it: {error.strerror}") from None


def replace_file(path: Path, data: bytes, remedy: str = COPY_CHARACTER) -> Path | None:
    """Write a file of the user's, and return where its old contents are kept.

    `gaits/a.yaml` is kept as `gaits/backups/a.1.yaml`, then `a.2.yaml`, and so on. Returns None if
    nothing was replaced. Both writes are atomic, a symbolic link stays one, and a path in an
    installed package is refused with `remedy`, as by `refuse_installed`.
    """
    refuse_installed(path, remedy)
    backup = None
    try:
        if path.exists():
            if (old := path.read_bytes()) == data:
                return None
            names = (f"{path.stem}.{number}{path.suffix}" for number in count(1))
            backup = next(p for name in names if not (p := path.parent / BACKUPS / name).exists())
            write_atomic(backup, old)
    except OSError as error:
        raise OlafError(f"{path}: cannot write it: {error.strerror}") from None
    write_atomic(Path(os.path.realpath(path)), data)
    return backup


def is_installed(path: Path) -> bool:
    """Whether `path` is in the shipped Olaf, in a Python package folder or in colcon's install/."""
    places = {Path(os.path.realpath(path)), Path(os.path.realpath(path.parent), path.name)}
    return any(
        folder in _description_folders()
        or folder.name in ("site-packages", "dist-packages")
        or os.path.lexists(folder / ".colcon_install_layout")
        for place in places
        for folder in (place, *place.parents)
    )


def refuse_installed(path: Path, remedy: str = COPY_CHARACTER) -> None:
    """Raise an `OlafError` if `path` is installed. Call it before work whose result goes there."""
    if is_installed(path):
        folders = (path.absolute(), *path.absolute().parents)
        characters = [folder for folder in folders if os.path.lexists(folder / "character.yaml")]
        remedy = remedy.replace("{olaf}", str((characters or folders[1:])[0]))
        raise OlafError(f"{path} is part of an installed package, which is never changed: {remedy}")


def _description_folders() -> list[Path]:
    spec = find_spec("olaf_description")
    return [Path(folder).resolve() for folder in (spec and spec.submodule_search_locations) or ()]

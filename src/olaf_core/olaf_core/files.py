"""Reading text as people save it, and writing without ever leaving half a file."""

import os
import shlex
import shutil
from contextlib import suppress
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from charset_normalizer import from_bytes

from olaf_core.errors import OlafError

BACKUPS = "backups"  # the folder, beside a replaced file, that keeps what it held
COPY_CHARACTER = "make your own with `cp -rL {olaf} my_olaf`, and give --character my_olaf"


def read_bytes(path: Path, limit: int) -> bytes:
    """The contents of a file of at most `limit` bytes."""
    try:
        size = path.stat().st_size  # 0 for a pipe
        with path.open("rb") as file:
            data = b"" if size > limit else file.read(size or limit + 1)
    except FileNotFoundError:
        raise OlafError(f"{path}: no such file") from None
    except OSError as error:
        raise OlafError(f"{path}: cannot read it: {error.strerror}") from None
    if max(size, len(data)) > limit:
        raise OlafError(f"{path}: larger than the limit of {limit / 1e6:g} MB")
    return data


def read_text(path: Path, limit: int) -> str:
    """Text in UTF-8, UTF-16 with a byte-order mark or Windows-1252, with any line ends."""
    # Judging one character only makes it take the first encoding that fits the bytes. Left to
    # judge the prose, it takes some UTF-8 with signs such as ° for Windows-1252.
    text = from_bytes(
        read_bytes(path, limit),
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"],
        preemptive_behaviour=False,
    ).best()
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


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


def replace_file(
    path: Path, data: bytes, remedy: str = COPY_CHARACTER, keep_old: bool = True
) -> Path | None:
    """Write a file of the user's, and return where its old contents are kept.

    `gaits/a.yaml` is kept as `gaits/backups/a.1.yaml`, then `a.2.yaml`, and so on. Returns None if
    nothing was replaced. Both writes are atomic, a symbolic link stays one, and a path in an
    installed package is refused with `remedy`, as by `refuse_installed`. Turn `keep_old` off only
    where this same run wrote the old contents.
    """
    with suppress(OSError):
        if path.is_file() and path.read_bytes() == data:
            return None
    refuse_installed(path, remedy)
    backup = back_up(path) if keep_old else None
    write_atomic(Path(os.path.realpath(path)), data)
    return backup


def refuse_to_replace(path: Path, force: bool) -> None:
    """Raise an `OlafError` unless a new YAML file may go to `path`. Call it before the work."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise OlafError(f"{path}: the file's name must end in .yaml or .yml")
    refuse_installed(path, f"{COPY_CHARACTER}; or write elsewhere with --out FILE")
    if os.path.lexists(path) and not force:
        raise OlafError(f"{path} exists; choose another name, or replace it with --force")


def back_up(path: Path) -> Path | None:
    """Copy a file, if there is one, into the folder of backups beside it. Returns the copy."""
    copies = (path.parent / BACKUPS / f"{path.stem}.{n}{path.suffix}" for n in count(1))
    try:
        if not path.exists():
            return None
        backup, old = next(copy for copy in copies if not copy.exists()), path.read_bytes()
    except OSError as error:
        raise OlafError(f"{path}: cannot write it: {error.strerror}") from None
    write_atomic(backup, old)
    return backup


def kept_in(backup: Path | None) -> str:
    """The end of a message about a written file: where its old contents are, if it had any."""
    return f"; what it held before is in {backup}" if backup else ""


def state_folder() -> Path:
    """Where this user's drafts, logs and calibrations go, outside any package."""
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    return (state if state.is_absolute() else Path.home() / ".local/state") / "olaf"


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
        remedy = remedy.replace("{olaf}", shlex.quote(str((characters or folders)[0])))
        raise OlafError(f"{path} is part of an installed package, which is never changed: {remedy}")


def _description_folders() -> list[Path]:
    spec = find_spec("olaf_description")
    return [Path(folder).resolve() for folder in (spec and spec.submodule_search_locations) or ()]

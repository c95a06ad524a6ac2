"""Reading text as people save it, and writing without ever leaving half a file."""

import codecs
import os
from pathlib import Path

from olaf_core.errors import OlafError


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
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OlafError(f"{path}: cannot write it: {error.strerror}") from None

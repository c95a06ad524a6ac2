"""A name for the character, where its file is only called `scene` or `robot`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from olaf_core.errors import OlafError
from olaf_core.files import read_text
from olaf_core.mjcf import MAX_BYTES

_SUFFIX = re.compile(r"[\s_-]+(scene|description)$", re.IGNORECASE)
_EMPTY = re.compile(
    r"(mujoco model|scene.*|robot|onshape|mujoco|mjcf|urdf|xacro|xmls?|models?|assets|src)?",
    re.IGNORECASE,
)


def name_for(path: Path, stated: str) -> str:
    """The first telling name among the model's, those it includes, the file's and its folders'."""
    names = (_SUFFIX.sub("", name).strip() for name in _candidates(path, stated))
    return next((name for name in names if not _EMPTY.fullmatch(name)), "robot")


def _candidates(path: Path, stated: str) -> Iterator[str]:
    yield stated
    for file in re.findall(r"<include\s+file=[\"']([^\"']+)", read_text(path, MAX_BYTES)):
        with suppress(OlafError):
            if "<body" in (text := read_text(path.parent / file, MAX_BYTES)):
                yield from re.findall(r"<mujoco\s+model=[\"']([^\"']+)", text)
                yield Path(file).stem
    yield path.name.partition(".")[0]
    yield from (folder.name for folder in path.resolve().parents)

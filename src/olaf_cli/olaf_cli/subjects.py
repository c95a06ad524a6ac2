"""Finds the clip, gait or show that a command is given, by its name or its file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from olaf_animation.library import Library
from olaf_core.character import Character
from olaf_core.documents import top_keys
from olaf_core.errors import OlafError, unknown_name
from olaf_motion.style import style_path
from olaf_stage.loading import SHOWS_FOLDER

Kind = Literal["clip", "gait", "show"]
KINDS: tuple[Kind, ...] = ("clip", "gait", "show")


def find_subject(character: Character, given: Path, kinds: Sequence[Kind]) -> tuple[Kind, Path]:
    """The kind and the file. A name is one of the character's own, in any letter case."""
    if given.is_file() or given.suffix or len(given.parts) > 1:
        keys = top_keys(given)
        kind: Kind = "gait" if "samples" in keys else "show" if "cues" in keys else "clip"
        if kind not in kinds:
            raise OlafError(f"{given}: expected a {' or a '.join(kinds)}, found a {kind}")
        return kind, given
    library = Library(character)
    files = {
        "clip": library.files() + library.stock(),
        "gait": sorted(style_path(character).parent.glob("*.yaml")),
        "show": sorted((character.folder / SHOWS_FOLDER).glob("*.yaml")),
    }
    own = [(kind, path) for kind in kinds for path in files[kind]]
    found = {kind: path for kind, path in own if path.stem.lower() == given.name.lower()}
    if not found:
        names = (path.stem.lower() for _, path in own)
        raise OlafError(unknown_name(" or ".join(kinds), given, names))
    if len(found) > 1:
        raise OlafError(f"'{given}' is a {' and a '.join(found)}; choose one with --kind")
    return found.popitem()


def with_gait_file(character: Character, path: Path) -> Character:
    """The character, walking with a gait file that may lie anywhere."""
    file = character.file.model_copy(update={"gait": str(path.absolute())})
    return Character(character.folder, file, character.spec())

"""Where a character's policy files are."""

from pathlib import Path

from olaf_core.character import Character
from olaf_motion.style import style_path

MAX_BYTES = 100_000_000  # of one


def policy_path(character: Character, kind: str, folder: Path | None = None) -> Path:
    """The file in `folder`, which by default is the character's own."""
    return (folder or character.folder / "policies") / f"{kind}.onnx"


def find_policy(character: Character, kind: str, folder: Path | None = None) -> Path:
    """The file in `folder` if there is one, and else the character's own for this gait."""
    for_gait = character.folder / "policies" / style_path(character).stem
    paths = (policy_path(character, kind, each) for each in (folder, for_gait) if folder)
    return next(filter(Path.exists, paths), policy_path(character, kind))

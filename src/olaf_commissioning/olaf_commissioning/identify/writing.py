"""Putting measured values into `character.yaml`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from olaf_core.character import CHARACTER_FILE
from olaf_core.documents import read_document
from olaf_core.editing import edit_document
from olaf_core.schema import CharacterFile


def write_values(
    folder: Path, joint: str, values: Mapping[str, Any], whole_type: bool
) -> tuple[str, Path | None]:
    """Under `measured.<joint>`, or else its type of actuator. Returns that, and the old file."""
    path = folder / CHARACTER_FILE
    before, own = read_document(path, CharacterFile), ("measured", joint)
    place = ("actuators", before.joints[joint].actuator) if whole_type else own
    changes = {(*place, key): value for key, value in values.items()}
    if whole_type and joint in before.measured:  # its older values would hide the type's
        old = before.measured[joint].model_dump(exclude_none=True)
        changes |= {(*own, key): value for key, value in values.items() if key in old}
    return ".".join(place), edit_document(path, CharacterFile, changes)

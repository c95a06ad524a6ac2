"""Finding a character by name among those that come with the project."""

from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

CHARACTER_FILE = "character.yaml"

_SHIPPED = "olaf_description"  # the package that holds them


def find_character(folder: Path | str) -> Path:
    """The folder itself or, where there is none, the shipped character of that name."""
    folder = Path(folder)
    if folder.exists() or len(folder.parts) != 1 or not find_spec(_SHIPPED):
        return folder
    # Named through a file, since an editable install spreads a package over several folders.
    shipped = Path(str(files(_SHIPPED) / folder.name / CHARACTER_FILE))
    return shipped.parent if shipped.exists() else folder

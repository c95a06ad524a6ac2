"""A character's sounds: the files in its `sounds` folder, each named by its stem."""

from pathlib import Path

from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_voice.sound import LONGEST, load_sound

SOUNDS_FOLDER = "sounds"
SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3")


def list_sounds(character: Path) -> list[str]:
    """The names of the sounds in a character's folder, whether or not they can be decoded."""
    return sorted({path.stem for path in _files(character)})


def find_sound(character: Path, name: str) -> Path:
    """The file of a sound. Its suffix is optional, and letter case matters only to tell apart."""
    files = _files(character)
    found = [path for path in files if name in (path.stem, path.name)] or [
        path for path in files if name.casefold() in (path.stem.casefold(), path.name.casefold())
    ]
    if not found:
        raise OlafError(unknown_name("sound", name, list_sounds(character)))
    if len(found) > 1:
        choices = " or ".join(path.name for path in found)
        raise OlafError(f"sound '{name}' could be {choices}; name the file in full, or remove one")
    return found[0]


def character_sound(character: Path, name: str, longest: float = LONGEST) -> Array:
    return load_sound(find_sound(character, name), longest)


def _files(character: Path) -> list[Path]:
    # macOS leaves a hidden ._NAME beside each file that it copies.
    paths = sorted((character / SOUNDS_FOLDER).glob("[!.]*"))
    return [path for path in paths if path.suffix.lower() in SUFFIXES]

"""A character's sounds: the files in its `sounds` folder, each named by its stem.

They are his voice. Music and effects, which he never mouths, are in the `music` folder.
"""

from pathlib import Path

from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_voice.sound import load_sound
from olaf_voice.tracks import LONGEST_TRACK

SOUNDS_FOLDER, MUSIC_FOLDER = "sounds", "music"
SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3")


def list_sounds(character: Path) -> list[str]:
    """The names of the sounds in a character's folder, whether or not they can be decoded."""
    return sorted({path.stem for path in _files(character)})


def find_sound(character: Path, name: str, music: bool = False) -> Path:
    """The file of a sound, or with `music` of a piece of music or an effect too.

    Its suffix is optional, and letter case matters only to tell apart.
    """
    files = _files(character) + (_files(character, MUSIC_FOLDER) if music else [])
    found = [path for path in files if name in (path.stem, path.name)] or [
        path for path in files if name.casefold() in (path.stem.casefold(), path.name.casefold())
    ]
    if not found:
        raise OlafError(unknown_name("sound", name, sorted({path.stem for path in files})))
    if len(found) > 1:
        choices = " or ".join(
            f"{path.parent.name}/{path.name}" if music else path.name for path in found
        )
        raise OlafError(f"sound '{name}' could be {choices}; name the file in full, or remove one")
    return found[0]


def character_sound(character: Path, name: str) -> Array:
    return load_sound(find_sound(character, name))


def character_track(character: Path, name: str) -> Array:
    return load_sound(find_sound(character, name, music=True), LONGEST_TRACK)


def _files(character: Path, folder: str = SOUNDS_FOLDER) -> list[Path]:
    # macOS leaves a hidden ._NAME beside each file that it copies.
    paths = sorted((character / folder).glob("[!.]*"))
    return [path for path in paths if path.suffix.lower() in SUFFIXES]

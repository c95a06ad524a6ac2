"""Scenes: a floor, the things on it and a load, read from a YAML file."""

from pathlib import Path

from olaf_core.character import Character
from olaf_core.documents import read_document
from olaf_core.errors import OlafError, unknown_name
from olaf_sim.scenes.schema import Scene

BARE = Scene(format=1)


def shipped_scenes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


def find_scene(name: str) -> Path:
    """The file of a shipped scene's name, or else the file that `name` is, as an absolute path."""
    shipped, path = shipped_scenes(), Path(name)
    if name.lower() in shipped:
        return shipped[name.lower()]
    if path.suffix or path.name != name or path.exists():
        return path.absolute()
    raise OlafError(f"{unknown_name('scene', name, shipped)}; or give a YAML file")


def load_scene(name: str, character: Character) -> Scene:
    """A scene by name or file, known to have room for the character. No name is a bare floor."""
    if not name:
        return BARE
    scene = read_document(path := find_scene(name), Scene)
    try:
        scene.start_height(character)
    except ValueError as error:
        raise OlafError(f"{path}: {error}") from None
    return scene

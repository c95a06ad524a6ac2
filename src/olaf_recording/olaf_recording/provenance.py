"""What a recording says about the run that made it."""

import hashlib
from contextlib import suppress
from pathlib import Path

from olaf_core.errors import OlafError
from olaf_description import OLAF

RECORD = "olaf"  # the name of the MCAP metadata record
FORMAT = "1"

_FILE = "sha256:"  # before a file's name, in a key
_SUFFIXES = (".yaml", ".yml", ".xml", ".onnx")


def describe(character: Path, policies: Path | None, namespace: str) -> dict[str, str]:
    return {
        "format": FORMAT,
        "namespace": namespace,
        # Olaf's own folder lies elsewhere on every computer.
        "character": "" if character.resolve() == OLAF.resolve() else str(character),
        "policies": str(policies or ""),
        **_digests(character, policies),
    }


def character_of(run: dict[str, str]) -> Path:
    return _folder(run, "character") or OLAF


def policies_of(run: dict[str, str]) -> Path | None:
    return _folder(run, "policies")


def changed_files(run: dict[str, str], character: Path, policies: Path | None) -> list[str]:
    """Those of the run's files that are now different or gone."""
    now = _digests(character, policies)
    then = {key: value for key, value in run.items() if key.startswith(_FILE)}
    return [key.removeprefix(_FILE) for key, digest in then.items() if now.get(key) != digest]


def _folder(run: dict[str, str], role: str) -> Path | None:
    if not (name := run.get(role)):
        return None
    if not Path(name).is_dir():
        raise OlafError(f"it was recorded with {name}, which is not here; give --{role} DIR")
    return Path(name)


def _digests(character: Path, policies: Path | None) -> dict[str, str]:
    found = sorted([*character.glob("*"), *character.glob("*/*"), *character.glob("policies/*/*")])
    paths = {str(path.relative_to(character)): path for path in found}
    if policies:
        paths |= {f"policies/{path.name}": path for path in policies.glob("*.onnx")}
    digests = {}
    for name, path in paths.items():
        with suppress(OSError):
            if path.suffix.lower() in _SUFFIXES and path.is_file():
                with path.open("rb") as file:
                    digests[_FILE + name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests

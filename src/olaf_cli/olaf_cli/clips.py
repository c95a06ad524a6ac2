"""`olaf clips`, `olaf clips import` and `olaf clips record`."""

import json
import re
import sys
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import tyro

from olaf_animation.authoring.destination import LONGEST_NAME, Destination
from olaf_animation.authoring.importing import import_bvh
from olaf_animation.authoring.review import Review, review_clip
from olaf_animation.check import Problem
from olaf_animation.clip import Clip
from olaf_animation.library import Library
from olaf_cli.recorder import record_puppet
from olaf_core.character import load_character
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import kept_in
from olaf_description import OLAF
from olaf_ros.client import RobotOptions, connect
from olaf_voice.library import character_sound


@dataclass(frozen=True, kw_only=True)
class _Common:
    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""
    json: bool = False
    """Print one JSON object."""


@dataclass(frozen=True, kw_only=True)
class _Writing(_Common):
    out: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """Write this file, and not one among the character's clips."""
    force: bool = False
    """Replace a clip of the same name, and keep the old one in backups/."""


@dataclass(frozen=True)
class List(_Common):
    """List and check clips; exits 1 if one has a problem. To make one: import, or record."""

    clips: tyro.conf.Positional[tuple[Path, ...]] = ()
    """Clips by name or file; by default all of the character's."""


@dataclass(frozen=True)
class ImportClip(_Writing):
    """Make a clip from a BVH file, such as Blender exports."""

    file: tyro.conf.Positional[Path]
    """The BVH file."""
    name: str = ""
    """The clip's name; by default the file's."""
    map: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """The bone map; by default the character's bones.yaml."""
    up: Annotated[str, tyro.conf.arg(metavar="AXIS")] = ""
    """The file's up axis, such as z or y; by default as the skeleton stands."""
    forward: Annotated[str, tyro.conf.arg(metavar="AXIS")] = ""
    """The axis that the skeleton faces, such as --forward=-y."""


@dataclass(frozen=True)
class Record(_Writing, RobotOptions):
    """Record the gamepad on a running robot as a clip. Ctrl-C saves it."""

    name: tyro.conf.Positional[str] = "recording"
    """The clip's name."""
    duration: float | None = None
    """Stop after this many seconds of the robot's clock."""


def main(argv: list[str]) -> int:
    commands: dict[str, Any] = {"list": List, "import": ImportClip, "record": Record}
    named = bool(argv) and argv[0] in (*commands, "-h", "--help")
    options = tyro.extras.subcommand_cli_from_dict(
        commands,
        prog="olaf clips",
        description="With no subcommand, it lists.",
        args=argv if named else ["list", *argv],
        config=(tyro.conf.FlagCreatePairsOff,),
    )
    if isinstance(options, List):
        return _list(options)
    return _import(options) if isinstance(options, ImportClip) else _record(options)


def _list(options: List) -> int:
    character = load_character(options.character)
    library, load_sound = Library(character), cache(partial(character_sound, character.folder))
    paths = [_file(library, clip) for clip in options.clips] or library.files() + library.stock()
    reviews = [review_clip(path, library, load_sound) for path in paths]
    valid = all(review.valid for review in reviews)
    if options.json:
        clips = [asdict(review) | {"valid": review.valid} for review in reviews]
        print(json.dumps({"clips": clips, "valid": valid}))
    else:
        width = max((len(review.name) for review in reviews), default=0)
        print("\n".join(_lines(r, width) for r in reviews) or f"No clips in {library.folder}")
    return 0 if valid else 1


def _file(library: Library, clip: Path) -> Path:
    own = {path.stem.lower(): path for path in library.files() + library.stock()}
    if clip.is_file() or clip.suffix or len(clip.parts) > 1:
        return clip
    if clip.name.lower() not in own:
        raise OlafError(f"{unknown_name('clip', clip, own)}; import or record comes first")
    return own[clip.name.lower()]


def _lines(review: Review, width: int) -> str:
    length = "" if review.duration is None else f"{review.duration:.1f} s"
    head = f"{review.name:{width}}  {length:>7}  {'ok' if review.valid else 'BROKEN':6}"
    faults = [review.error] if review.error else []
    faults += [f"{review.file}: {problem}" for problem in review.problems]
    faults += [f"skipped, as he has none: {', '.join(review.skipped)}"] if review.skipped else []
    lines = [f"{head}  {' '.join(review.description.split())}", *(f"    {f}" for f in faults)]
    return "\n".join(
        "".join(c if c.isprintable() else "?" for c in line).rstrip() for line in lines
    )


def _import(options: ImportClip) -> int:
    character = load_character(options.character)
    name = options.name or re.sub(r"\W+", "_", options.file.stem)[:LONGEST_NAME]
    destination = Destination(character, name, options.out, options.force)
    made = import_bvh(character, options.file, options.map, options.up, options.forward)
    bones = ", ".join(dict.fromkeys(made.bones.values()))
    print(f"Read with {made.up} up, facing {made.forward}, from {bones}", file=sys.stderr)
    found = {"up": made.up, "forward": made.forward, "bones": made.bones}
    return _save(destination, made.clip, made.limited, options.json, found)


def _record(options: Record) -> int:
    character = load_character(options.character)
    destination = Destination(character, options.name, options.out, options.force)
    if options.duration is not None and not options.duration > 0:
        raise OlafError(f"duration must be a positive number of seconds, found {options.duration}")
    # Saved within the session, where a second Ctrl-C cannot interrupt it.
    with connect(options, "record") as client:
        recording = record_puppet(client, character, options.duration, options.wait)
        return _save(destination, *recording.clip(options.name), options.json, {})


def _save(to: Destination, clip: Clip, limited: list[Problem], as_json: bool, more: dict) -> int:
    path, keys = to.write(clip), sum(map(len, clip.channels.values()))
    for problem in limited:
        print(f"olaf: {problem}", file=sys.stderr)
    if as_json:
        made = {"file": str(path), "duration": clip.duration, "channels": list(clip.channels)}
        made["backup"] = to.backup and str(to.backup)
        print(json.dumps(made | {"keys": keys, "limited": list(map(asdict, limited))} | more))
    else:
        size = f"{clip.duration:g} s, {keys} keys in {len(clip.channels)} channels"
        print(f"Saved {path}: {size}{kept_in(to.backup)}")
    return 0

"""`olaf clips`, which lists clips, and its sub-commands, which make and edit them."""

import json
import re
import sys
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import tyro

from olaf_animation.authoring.destination import LONGEST_NAME, Destination
from olaf_animation.authoring.editing import loop, retime, trim
from olaf_animation.authoring.importing import import_bvh
from olaf_animation.authoring.keyframes import Limited, percent, share_of_time
from olaf_animation.authoring.mirroring import mirror
from olaf_animation.authoring.review import Review, motion_problems, review_clip
from olaf_animation.clip import Clip
from olaf_animation.clip_file import read_clip
from olaf_animation.library import Library
from olaf_cli.recorder import record_puppet
from olaf_core.character import Character, load_character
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
    """Make a clip from a BVH file of motion capture, or from Blender, fitted to the character."""

    file: tyro.conf.Positional[Path]
    """The BVH file."""
    name: str = ""
    """The clip's name; by default the file's."""
    map: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """A bone map; by default bones are recognised by their usual names."""
    up: Annotated[str, tyro.conf.arg(metavar="AXIS")] = ""
    """The file's up axis, such as z or y; by default as the skeleton stands."""
    forward: Annotated[str, tyro.conf.arg(metavar="AXIS")] = ""
    """The axis that the skeleton faces, such as --forward=-y."""
    rest_frame: int | None = None
    """The frame, from 1, in which the actor stands at rest; by default it is found."""
    start: float = 0.0
    """Begin this many seconds into the file."""
    end: float | None = None
    """End this many seconds into the file."""
    no_steps: bool = False
    """Leave his legs alone, so that the clip also plays while he walks."""


@dataclass(frozen=True)
class Record(_Writing, RobotOptions):
    """Record the gamepad on a running robot as a clip. Ctrl-C saves it."""

    name: tyro.conf.Positional[str] = "recording"
    """The clip's name."""
    duration: float | None = None
    """Stop after this many seconds of the robot's clock."""


@dataclass(frozen=True)
class _Edit(_Writing):
    clip: tyro.conf.Positional[Path]
    """The clip, by name or file."""
    name: str = ""
    """The new clip's name; by default the old one's, with a word for the change."""


@dataclass(frozen=True)
class Trim(_Edit):
    """Keep a part of a clip, with the steps and sounds that lie within it."""

    start: float = 0.0
    """Where the part begins, in seconds."""
    end: float | None = None
    """Where it ends; by default with the clip."""


@dataclass(frozen=True)
class Retime(_Edit):
    """Make a clip slower or faster. With no option, as much slower as he needs it."""

    factor: float | None = None
    """Take this many times as long: 2 is half the speed."""
    duration: float | None = None
    """Take this many seconds."""


@dataclass(frozen=True)
class Mirror(_Edit):
    """Swap left and right in a clip."""


@dataclass(frozen=True)
class Loop(_Edit):
    """Repeat a clip, each time from where it left him."""

    times: int = 2
    """How many times it plays."""


_COMMANDS: dict[str, Any] = {"list": List, "import": ImportClip, "record": Record}
_COMMANDS |= {"trim": Trim, "retime": Retime, "mirror": Mirror, "loop": Loop}
_EDITED = {Trim: "trimmed", Retime: "retimed", Mirror: "mirrored", Loop: "looped"}


def main(argv: list[str]) -> int:
    named = bool(argv) and argv[0] in (*_COMMANDS, "-h", "--help")
    options = tyro.extras.subcommand_cli_from_dict(
        _COMMANDS,
        prog="olaf clips",
        description="With no subcommand, it lists.",
        args=argv if named else ["list", *argv],
        config=(tyro.conf.FlagCreatePairsOff,),
    )
    if isinstance(options, List):
        return _list(options)
    if isinstance(options, _Edit):
        return _edit(options)
    return _import(options) if isinstance(options, ImportClip) else _record(options)


def _list(options: List) -> int:
    character = load_character(options.character)
    library, load_sound = Library(character), cache(partial(character_sound, character.folder))
    paths = [_file(library, clip) for clip in options.clips] or library.files() + library.stock()
    reviews = [review_clip(path, character, library, load_sound) for path in paths]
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
    if factor := review.slow_by:
        faults.append(
            f"he could do it {factor:g} times slower: olaf clips retime --factor {factor:g}"
        )
    kind = f"[{_whole_body(review.steps)}] " if review.whole_body else ""
    lines = [f"{head}  {kind}{' '.join(review.description.split())}", *(f"    {f}" for f in faults)]
    return "\n".join(map(_printable, lines))


def _whole_body(steps: int) -> str:
    return "whole body" + (f", {steps} step{'s' * (steps > 1)}" if steps else "")


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in line).rstrip()


def _import(options: ImportClip) -> int:
    character = load_character(options.character)
    name = options.name or re.sub(r"\W+", "_", options.file.stem)[:LONGEST_NAME]
    destination = Destination(character, name, options.out, options.force)
    made = import_bvh(
        character,
        options.file,
        options.map,
        options.up,
        options.forward,
        rest_frame=options.rest_frame,
        steps=not options.no_steps,
        start=options.start,
        end=options.end,
    )
    bones = ", ".join(dict.fromkeys(made.bones.values()))
    lines = [f"Read with {made.up} up, facing {made.forward}, from {bones}"]
    lines += [f"olaf: {note}" for note in made.notes]
    if made.dropped:
        lines.append(f"olaf: dropped, with the bones below them: {', '.join(made.dropped)}")
    if made.slowed > 1:
        lines.append(f"olaf: it takes {made.slowed:g} times as long, so that he can keep in step")
    print("\n".join(map(_printable, lines)), file=sys.stderr)
    found = {
        key: getattr(made, key) for key in ("up", "forward", "bones", "dropped", "slowed", "notes")
    }
    return _save(destination, made.clip, options.json, found | _report(made.limited))


def _edit(options: _Edit) -> int:
    character = load_character(options.character)
    library = Library(character)
    clip = read_clip(_file(library, options.clip))
    word = _EDITED[type(options)]
    stem = re.sub(r"[^\w-]+", "_", clip.name)[: LONGEST_NAME - len(word) - 1]
    destination = Destination(
        character, options.name or f"{stem}_{word}", options.out, options.force
    )
    match options:
        case Trim():
            edited = trim(clip, options.start, options.end)
        case Loop():
            edited = loop(clip, options.times)
        case Retime():
            edited = retime(clip, _factor(options, clip, character, library))
        case _:
            edited = mirror(clip, character)
    problems, factor = motion_problems(edited, character, library.casting)
    if problems:
        remedy = [f"he could do that {factor:g} times slower"] if factor else []
        reasons = "; ".join([*map(str, problems), *remedy])
        raise OlafError(f"he could not play {clip.name} {word}, so it is not saved: {reasons}")
    return _save(destination, edited, options.json, {})


def _factor(options: Retime, clip: Clip, character: Character, library: Library) -> float:
    if options.duration is not None:
        if options.factor is not None:
            raise OlafError("give --factor or --duration, not both")
        return options.duration / clip.duration
    if options.factor is not None:
        return options.factor
    problems, factor = motion_problems(clip, character, library.casting)
    if not problems:
        raise OlafError(f"he can play {clip.name} as it is; give --factor or --duration")
    return factor or 1.0  # where no slowing helps, the problems are then reported


def _record(options: Record) -> int:
    character = load_character(options.character)
    destination = Destination(character, options.name, options.out, options.force)
    if options.duration is not None and not options.duration > 0:
        raise OlafError(f"duration must be a positive number of seconds, found {options.duration}")
    # Saved within the session, where a second Ctrl-C cannot interrupt it.
    with connect(options, "record") as client:
        recording = record_puppet(client, character, options.duration, options.wait)
        clip, limited = recording.clip(options.name)
        return _save(destination, clip, options.json, _report(limited))


def _report(limited: list[Limited]) -> dict[str, Any]:
    """Print where the motion did not fit, and return the same for JSON."""
    held = share_of_time([each for each in limited if not each.scaled])
    scaled = share_of_time([each for each in limited if each.scaled])
    lines = [f"olaf: {each}" for each in limited]
    lines.append(f"Some channel is held at a limit {percent(held)} of the time")
    lines[-1] += f"; before scaling, one was beyond its range {percent(scaled)}" * bool(scaled)
    print("\n".join(lines), file=sys.stderr)
    fields = ("channel", "time", "message", "share", "scaled")
    entries = [{field: getattr(each, field) for field in fields} for each in limited]
    return {"limited": entries, "limited_share": held, "scaled_share": scaled}


def _save(to: Destination, clip: Clip, as_json: bool, more: dict[str, Any]) -> int:
    path, curves = to.write(clip), {**clip.legs, **clip.channels}
    keys = sum(map(len, curves.values()))
    if as_json:
        made = {
            "file": str(path),
            "duration": clip.duration,
            "channels": list(curves),
            "keys": keys,
        }
        made |= {"whole_body": clip.whole_body, "steps": len(clip.steps)}
        print(json.dumps(made | {"backup": to.backup and str(to.backup)} | more))
    else:
        size = f"{clip.duration:g} s, {keys} keys in {len(curves)} channels"
        size += f", {_whole_body(len(clip.steps))}" * clip.whole_body
        print(f"Saved {path}: {size}{kept_in(to.backup)}")
    return 0

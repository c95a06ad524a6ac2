"""`olaf style`."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import tyro

from olaf_animation.authoring.destination import Destination
from olaf_animation.clip_file import read_clip
from olaf_animation.library import Library
from olaf_animation.styles import fitting
from olaf_animation.styles.clips import style_clip
from olaf_animation.styles.gaits import style_gait
from olaf_animation.styles.settings import FOLDER, StyleSettings, read_style, style_files
from olaf_cli.subjects import Kind, find_subject, with_gait_file
from olaf_core.character import Character, load_character
from olaf_core.documents import read_document, validate, write_document
from olaf_core.errors import OlafError
from olaf_core.files import kept_in, refuse_to_replace
from olaf_description import OLAF
from olaf_motion.style import Style, load_style, style_path

_KINDS: tuple[Kind, ...] = ("clip", "gait")
_NUMBERS = ("tempo", "exaggeration", "anticipation", "follow_through")


@dataclass(frozen=True, kw_only=True)
class List:
    """List the styles, with their settings."""

    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""


@dataclass(frozen=True, kw_only=True)
class _Writing(List):
    name: str = ""
    """The name of the result."""
    out: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """Write this file, and not one in the character's folder."""
    force: bool = False
    """Replace a file of the same name, and keep the old one in backups/."""
    kind: Kind | None = None
    """Which is meant, where a name belongs to a clip and a gait."""


@dataclass(frozen=True)
class Apply(_Writing):
    """Make a new clip or gait in a style. The options below replace the style's own settings."""

    plain: tyro.conf.Positional[Path]
    """A clip or a gait, by name or file."""
    style: tyro.conf.Positional[str] = ""
    """A style by name, such as happy, sad or shy, or by file."""
    strength: float = 1.0
    """From 0, which changes nothing, to 2."""
    tempo: float | None = None
    """2 is twice as fast."""
    exaggeration: float | None = None
    """The factor on every move."""
    anticipation: float | None = None
    """A wind-up against each move; try 0.5."""
    follow_through: float | None = None
    """An overshoot after each move; try 0.5."""
    posture: Annotated[dict[str, float] | None, tyro.conf.arg(metavar="CHANNEL OFFSET ...")] = None
    """Added throughout, in rad or m, such as neck_pitch 0.2."""


@dataclass(frozen=True)
class Fit(_Writing):
    """Find a style from a plain and a styled take of one action: two clips, or two gaits."""

    plain: tyro.conf.Positional[Path]
    """The plain take, by name or file."""
    styled: tyro.conf.Positional[Path]
    """The styled take."""


def main(argv: list[str]) -> int:
    commands: dict[str, Any] = {"apply": Apply, "fit": Fit, "list": List}
    if not argv or argv[0] not in (*commands, "-h", "--help"):
        argv = ["list" if not argv or argv[0].startswith("-") else "apply", *argv]
    options = tyro.extras.subcommand_cli_from_dict(
        commands,
        prog="olaf style",
        description="`olaf style wave sad` is short for `olaf style apply wave sad`.",
        args=argv,
        config=(tyro.conf.FlagCreatePairsOff,),
    )
    character = load_character(options.character)
    if isinstance(options, Apply):
        _apply(options, character)
    elif isinstance(options, Fit):
        _fit(options, character)
    else:
        for name, path in style_files(character).items():
            print(f"{name}: {_summary(read_style(character, path))}")
    return 0


def _apply(options: Apply, character: Character) -> None:
    given = {key: getattr(options, key) for key in (*_NUMBERS, "posture")}
    given = {key: value for key, value in given.items() if value is not None}
    if not (options.style or given):
        raise OlafError(f"name a style ({', '.join(style_files(character))}), or give a setting")
    base = read_style(character, options.style) if options.style else StyleSettings()
    given["posture"] = base.posture | given.get("posture", {})
    style = validate(base.model_dump() | given, StyleSettings, "the options")
    style, library = style.at_strength(options.strength), Library(character)
    kind, path = find_subject(character, options.plain, [options.kind] if options.kind else _KINDS)
    name = options.name or f"{path.stem}_{Path(options.style).stem or 'styled'}".lower()
    if kind == "clip":
        destination = Destination(character, name, options.out, options.force)
        clip, notes = style_clip(read_clip(path), style, character, library)
        saved = f"{destination.write(clip)}: {clip.duration:.2f} s{kept_in(destination.backup)}"
    else:
        out = _file(style_path(character).parent, name, options)
        plain = load_style(with_gait_file(character, path))
        gait, notes = style_gait(plain, style, character, library)
        backup = write_document(out, gait, f"{path.stem}, with {_summary(style)}.")
        saved = f"{out}{kept_in(backup)}"
        if gait.contents() != plain.contents():
            saved += f". Among his gaits, it needs a policy: olaf train walk --gait {out.stem}"
    for note in notes:
        print(f"olaf: {note}", file=sys.stderr)
    print(f"Saved {saved}")


def _fit(options: Fit, character: Character) -> None:
    kind, plain = find_subject(character, options.plain, [options.kind] if options.kind else _KINDS)
    _, styled = find_subject(character, options.styled, [kind])
    wanted = options.name or options.out
    out = _file(character.folder / FOLDER, options.name, options) if wanted else None
    library = Library(character)
    if kind == "clip":
        style, share = fitting.fit_clips(read_clip(plain), read_clip(styled), character, library)
    else:
        gaits = read_document(plain, Style), read_document(styled, Style)
        style, share = fitting.fit_gaits(*gaits, character, library)
    print(f"{_summary(style)}\nThis explains {share:.0%} of the motion in {styled.stem}.")
    if out:
        backup = write_document(out, style, f"Fitted from {plain.stem} and {styled.stem}.")
        print(f"Saved {out}{kept_in(backup)}")


def _file(folder: Path, name: str, options: _Writing) -> Path:
    if not options.out and not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise OlafError(f"a name is up to 64 letters, digits, _ and -, found '{name}'")
    path = options.out or folder / f"{name.lower()}.yaml"
    refuse_to_replace(path, options.force)
    return path


def _summary(style: StyleSettings) -> str:
    numbers = [f"{key.replace('_', '-')} {getattr(style, key):.3g}" for key in _NUMBERS]
    posture = [f"{name} {value:+.3g}" for name, value in style.posture.items() if value]
    return ", ".join(numbers) + f"; posture {', '.join(posture)}" * bool(posture)

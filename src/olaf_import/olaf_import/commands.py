"""`olaf import` and `olaf check`."""

import json
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import tyro

from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError, unknown_name
from olaf_core.placeholders import placeholders_of
from olaf_description.catalogue import catalogue
from olaf_import.folder import require_room, write_folder
from olaf_import.printing import print_notes, print_report, print_verdict
from olaf_import.stance import Knees
from olaf_import.upright import AXES
from olaf_motion.feasibility import Feasibility, check
from olaf_motion.style import load_style
from olaf_policy.fitness import warn
from olaf_policy.gaits import choose_gait

_CONFIG = [tyro.conf.FlagCreatePairsOff]
Axis = Annotated[str | None, tyro.conf.arg(metavar="AXIS")]


@dataclass(frozen=True, kw_only=True)
class Import:
    """Make a character folder from a biped's URDF, xacro or MJCF."""

    model: Annotated[tyro.conf.Positional[Path], tyro.conf.arg(metavar="MODEL")]
    """The model file. An MJCF may be a scene that includes the robot."""
    out: Annotated[Path, tyro.conf.arg(metavar="DIR")]
    """The folder to make."""
    name: str | None = None
    """The character's name; by default the model's."""
    up: Axis = None
    """The model's axis that points up, such as z or -y."""
    forward: Axis = None
    """The model's axis that points forward."""
    feet: Annotated[tuple[str, str] | None, tyro.conf.arg(metavar="LEFT RIGHT")] = None
    """The links that are the feet."""
    knees: Knees | None = None
    """The way that the knees point, where they could bend either way."""
    servo: Annotated[tyro.conf.UseAppendAction[list[str]], tyro.conf.arg(metavar="[JOINTS=]NAME")]
    """A servo of the catalogue, for every joint or, as in ankle,neck=RS02, for some. Repeat it."""
    arg: Annotated[tyro.conf.UseAppendAction[list[str]], tyro.conf.arg(metavar="NAME=VALUE")]
    """An argument of a xacro. Repeat it."""
    allow_lag: bool = False
    """Keep faster commands, though the motors lag there and `olaf check` fails."""
    force: bool = False
    """Write into a folder that is not empty. Files that change are kept in a subfolder."""
    json: bool = False
    """Print one JSON object."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """Say whether a character's gait and poses are within its joints' range, speed and torque."""

    character: Annotated[tyro.conf.Positional[Path], tyro.conf.arg(metavar="DIR")]
    """The character's folder."""
    gait: Annotated[str | None, tyro.conf.arg(metavar="NAME")] = None
    """Another of its gait files."""
    json: bool = False
    """Print one JSON object."""


def import_command(argv: list[str]) -> int:
    options = tyro.cli(Import, args=_join_axes(argv), prog="olaf import", config=_CONFIG)
    up, forward = _axis("--up", options.up), _axis("--forward", options.forward)
    require_room(options.out, options.force)
    from olaf_import.importer import Hints, import_model  # trimesh takes a second to load
    from olaf_import.picture import PICTURE_FILE, draw_import

    arguments = dict(map(_argument, options.arg))
    anatomy = options.name, up, forward, options.feet, options.knees
    hints = Hints(*anatomy, options.servo, options.allow_lag, arguments)
    imported = import_model(options.model, hints)
    picture = {PICTURE_FILE: draw_import(imported.character, imported.files)}
    backup = write_folder(options.out, imported.files | picture)
    character = load_character(options.out)
    report = check(character, load_style(character))
    if options.json:
        places = {"folder": str(options.out), "backup": backup and str(backup)}
        places["picture"] = str(options.out / PICTURE_FILE)
        print(json.dumps(places | asdict(imported.notes) | _verdict(report)))
    else:
        print_notes(imported.notes)
        print(f"\nWrote {options.out}." + (f" What it replaced is in {backup}." if backup else ""))
        print(f"See what it understood in {options.out / PICTURE_FILE}.")
        folder = shlex.quote(str(options.out))
        print_verdict(report)
        print(f"See him walk with no training: olaf sim --character {folder} --controller dcm")
        print(f"Next: olaf check {folder}, then olaf train all --character {folder}")
    return 0 if report.trainable else 1


def check_command(argv: list[str]) -> int:
    argv = [word for word in argv if word != "--character"]  # as other commands spell it
    options = tyro.cli(Check, args=argv, prog="olaf check", config=_CONFIG)
    character = load_character(options.character)
    character.require_walker("olaf check")
    character, policies = choose_gait(character, options.gait or "")
    report = check(character, load_style(character))
    warn(character, policies)
    if options.json:
        print(json.dumps(_verdict(report) | {"rests_on": _guesses(character)} | asdict(report)))
    else:
        print_report(report, _guesses(character))
    return 0 if report.passed else 1


def _verdict(report: Feasibility) -> dict[str, object]:
    return {"passed": report.passed, "trainable": report.trainable, "problems": report.problems}


def _guesses(character: Character) -> list[str]:
    """The values behind a check that nobody has stated or measured, a sentence each."""
    servos = dict.fromkeys(character.file.joints[name].servo for name in character.body.names)
    return list(placeholders_of(character)) + [
        f"The catalogue's estimates for the {name}: {', '.join(servo.estimated)}."
        for name in servos
        if name and (servo := catalogue().get(name)) and servo.estimated
    ]


def _argument(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise OlafError(f"--arg: '{text}' is not NAME=VALUE")
    return name.removesuffix(":"), value


def _join_axes(argv: list[str]) -> list[str]:
    """`--up -y` as one word, or the axis would be taken for a flag."""
    words: list[str] = []
    for word in argv:
        if words[-1:] in (["--up"], ["--forward"]) and not word.startswith("--"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _axis(flag: str, text: str | None) -> str | None:
    if text is None:
        return None
    name = text.strip().lower().rjust(2, "+")
    if name not in AXES:
        raise OlafError(f"{flag}: {unknown_name('axis', text, AXES)}")
    return name

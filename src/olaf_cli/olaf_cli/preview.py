"""`olaf preview`."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from pathlib import Path
from typing import Annotated

import numpy as np
import tyro

from olaf_animation.check import refuse
from olaf_animation.clip_file import read_clip
from olaf_animation.library import Library
from olaf_cli.film import rehearse_show
from olaf_cli.subjects import KINDS, Kind, find_subject, with_gait_file
from olaf_console import contact_sheet as sheets
from olaf_console.camera import BEARING
from olaf_console.encoding import FORMATS, check_writable
from olaf_console.previews import clip_moments, gait_moments
from olaf_console.shot import Shot
from olaf_console.video import Moment, film
from olaf_core import TICK
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError, unknown_name
from olaf_description import OLAF
from olaf_sim.kinematic_loop import kinematic_rehearsal
from olaf_stage.loading import load_show
from olaf_stage.script import LONGEST
from olaf_voice.sound import RATE

CYCLES = 6  # of a gait, in its film
USUAL_SPEED = 0.7  # of his fastest, at which a gait is shown


@dataclass(frozen=True)
class Options(Shot):
    """Draw a clip, a gait or a show as it is planned, with no physics and no trained policy.

    Exits 1 if a clip passes his limits, after drawing it all the same.
    """

    name: tyro.conf.Positional[Path]
    """A clip, gait or show: one of the character's by name, or a file."""
    out: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """A PNG or JPEG for a contact sheet, or a GIF or MP4 for a film; by default NAME.png."""
    frames: int = sheets.FRAMES
    """The number of moments on a contact sheet."""
    velocity: Annotated[
        tuple[float, float, float] | None, tyro.conf.arg(metavar="FORWARD LEFT TURN")
    ] = None
    """Of a gait, in m/s and rad/s; by default forward at 70 % of his fastest."""
    kind: Kind | None = None
    """Which is meant, where a name belongs to more than one."""
    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""
    voice: str = ""
    """The Piper .onnx file or espeak-ng voice that speaks a show's texts."""


@dataclass(frozen=True)
class _Take:
    moments: Iterable[Moment]
    length: float  # s
    bearing: float = np.radians(BEARING)  # of a film's camera
    problems: Sequence[object] = ()


def main(argv: list[str]) -> int:
    config = [tyro.conf.FlagCreatePairsOff]
    options = tyro.cli(Options, args=argv, prog="olaf preview", config=config)
    character = load_character(options.character)
    kind, path = find_subject(character, options.name, [options.kind] if options.kind else KINDS)
    out = options.out or Path(f"{path.stem}.png")
    if out.suffix.lower() not in (suffixes := [*sheets.SUFFIXES, *FORMATS]):
        raise OlafError(f"{out}: {unknown_name('suffix', out.suffix, suffixes)}")
    if not options.out and out.exists() and not sheets.is_sheet(out):
        raise OlafError(f"{out} exists, and is no earlier preview; choose a file with --out")
    check_writable(out)
    if options.velocity and kind != "gait":
        raise OlafError(f"--velocity goes with a gait, and {path} is a {kind}")
    is_film = out.suffix.lower() in FORMATS
    if kind == "clip":
        take, options = _clip(character, path), replace(options, stage=True)
    elif kind == "gait":
        take = _gait(with_gait_file(character, path), options, CYCLES if is_film else 1)
    else:
        show = load_show(character, path, options.voice, trained=False)
        gaits = [cue.gait for cue in show.script.cues if cue.gait]
        run = rehearse_show(kinematic_rehearsal(character, gaits), show, options.end)
        take = _Take(run.moments, run.length, show.script.camera, run.problems)
    if is_film:
        film(character, take.moments, out, take.length, take.bearing, RATE, shot=options)
    else:
        title = "; ".join([f"{path.stem}: front and side", *map(str, take.problems)])
        sheets.contact_sheet(
            character, take.moments, out, take.length, title, options.frames, options
        )
    for problem in take.problems:
        print(f"olaf: {path}: {problem}", file=sys.stderr)
    print(f"Wrote {out}")
    return 1 if take.problems else 0


def _clip(character: Character, path: Path) -> _Take:
    cast = Library(character).casting.cast(read_clip(path))
    try:
        moments, faults = clip_moments(character, cast.clip)
    except OlafError:
        refuse(cast.problems, path)
        raise
    length = (len(moments) - 1) * TICK
    return _Take(chain(moments, repeat(moments[-1])), length, problems=[*cast.problems, *faults])


def _gait(character: Character, options: Options, cycles: int) -> _Take:
    lowest, highest = character.commands.velocity.T
    velocity = np.array(options.velocity or highest * (USUAL_SPEED, 0, 0))
    if not np.all((lowest <= velocity) & (velocity <= highest)):
        raise OlafError(f"--velocity: must be from {lowest.tolist()} to {highest.tolist()}")
    moments, cycle = gait_moments(character, velocity)
    return _Take(moments, min(options.end or options.start + cycles * cycle, LONGEST))

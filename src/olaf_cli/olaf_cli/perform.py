"""`olaf perform`."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from olaf_cli.go_key import GoKey
from olaf_console.shot import Shot
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_policy.gaits import check_policies, choose_gait
from olaf_ros.client import RobotOptions, connect
from olaf_stage.live import perform_live
from olaf_stage.loading import find_show, load_show
from olaf_stage.script import GO


@dataclass(frozen=True)
class Options(Shot, RobotOptions):
    """Run a show on a running robot, or film it. Enter gives Go, and Ctrl-C stops him."""

    show: tyro.conf.Positional[Path]
    """A show's YAML file, or the name of one of the character's own."""
    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""
    voice: str = ""
    """The Piper .onnx file or espeak-ng voice that speaks the show's texts."""
    check: bool = False
    """Only check the show, and list when its cues come."""
    json: bool = False
    """Print the outcome as one JSON object."""
    video: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """Need no robot, and film the show in simulation into this GIF or MP4 file."""
    policies: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """Policies to film with, in place of the character's."""
    gait: str = ""
    """Another of the character's gaits to film with."""


def main(argv: list[str]) -> int:
    options = tyro.cli(
        Options, args=argv, prog="olaf perform", config=[tyro.conf.FlagCreatePairsOff]
    )
    for name in ("policies", "gait"):
        if getattr(options, name) and not options.video:
            raise OlafError(f"--{name} goes with --video; a running robot has its own")
    if options.given and not options.video:
        raise OlafError(f"{options.given[0]} goes with --video")
    character = load_character(options.character)
    path = find_show(character, options.show)
    show = load_show(character, path, options.voice, policies=options.policies)
    for warning in show.warnings:
        _tell(f"{path}: warning: {warning}")
    if options.check:
        success = True
    elif options.video:
        from olaf_cli.film import film_show  # graphics load only for those who ask for them

        character, policies = choose_gait(character, options.gait, options.policies)
        check_policies(character, policies)
        success = film_show(character, show, options.video, policies, options)
    else:
        with connect(options, "perform") as client:
            success = perform_live(client, show, path.stem, options.wait, _tell, GoKey())
    cues, length = len(show.script.cues), round(show.length, 2)
    if options.json:
        outcome = {"show": str(path), "cues": cues, "length": length, "success": success}
        print(json.dumps(outcome | {"warnings": list(show.warnings)}))
    elif options.check:
        for cue, start, end in show.timeline:
            print(f"{start:7.2f} to {end:7.2f} s  {'on Go: ' * (cue.after == GO)}{cue.title}")
        verdict = "but see the warnings" if show.warnings else "and he can play them all"
        print(f"{path}: {cues} cues in {length:g} s, {verdict}")
    return 0 if success else 1


def _tell(news: str) -> None:
    print(f"olaf: {news}", file=sys.stderr)

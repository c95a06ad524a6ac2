"""`olaf rehearse`: try whole-body clips in simulation, so that a real robot may play them."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from olaf_animation.library import Library
from olaf_animation.vetting import Vetting
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.suites.clips import figures_of, perform
from olaf_policy.policy import Policy
from olaf_policy.reference import Motions
from olaf_policy.skills.clip import ClipSkill
from olaf_training.options import CharacterFolder
from olaf_training.trials.trial import Series

ROBOTS = 24  # randomised as in training; none may fall
HELPED = 1  # of them at most may need a step of recovery


@dataclass(frozen=True)
class Rehearse:
    """Try whole-body clips on simulated robots. A real one plays only those that have passed."""

    names: tyro.conf.Positional[tuple[str, ...]] = ()
    """By default all of them. Exits 1 if one fails."""
    character: CharacterFolder = OLAF
    """The character folder."""
    policies: Annotated[Path | None, tyro.conf.arg(metavar="DIR")] = None
    """A folder with clip.onnx; by default the character's own."""


def main(argv: list[str]) -> int:
    options = tyro.cli(Rehearse, args=argv, prog="olaf rehearse")
    character = load_character(options.character)
    library, vetting = Library(character), Vetting(character, options.policies)
    routines = {}
    for name in options.names or library.routines:
        if not (routine := (track := library.track(name)).routine):
            raise OlafError(f"'{name}' moves no foot or pelvis, and so needs no rehearsal")
        vetting.require_tracker(name)
        routines[track.clip.name] = routine
    if not routines:
        raise OlafError(f"{library.folder} has no whole-body clip that can be played")
    Policy(vetting.tracker, character, ClipSkill.name)  # says why, if it does not fit
    broken = {} if options.names else library.broken
    for name, problem in broken.items():
        print(f"{name} cannot be played: {problem}")
    motions, failed = Motions(character), bool(broken)
    for name, routine in routines.items():
        played = perform(Series(motions, options.policies), library, [name] * ROBOTS)
        done, figures = int(played.completed.sum()), figures_of(played)
        passed = done >= ROBOTS - HELPED and not figures["falls"]
        vetting.note(name, routine, passed)
        train = shlex.join(["olaf", "train", "clip", name, "--character", str(character.folder)])
        print(
            f"{name}: {done} of {ROBOTS} completed it and {figures['falls']} fell, with a joint "
            f"error of {figures['joint_error_deg']:.1f}°. "
            + ("It passes." if passed else f"It is refused; ease it, or run: {train}")
        )
        failed |= not passed
    return int(failed)

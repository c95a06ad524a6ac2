"""What a user should know before a gait is saved, and the commands that come after."""

import hashlib
import os
import shlex
import sys
from itertools import count
from pathlib import Path
from typing import Any

from olaf_console.gait_editor.findings import GaitFinding
from olaf_console.gait_editor.open_gait import OpenGait
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.files import BACKUPS, write_atomic
from olaf_motion.style import load_style
from olaf_policy.gaits import fits, training_commands
from olaf_policy.policy import Policy, UnusablePolicy, policy_path
from olaf_policy.skills import HUB, installed_skills
from olaf_policy.skills.walk import with_own_gait

Steps = dict[str, Any]  # a title, a text, and steps that each have a text and a command


def concerns(gait: OpenGait, name: str, findings: list[GaitFinding]) -> dict[str, str]:
    """Reasons to think twice before the gait is saved under `name`, each under a key."""
    file, found = gait.file, {}
    path = file.path_for(name)
    kept = f"A copy will be kept in {path.parent.name}/{BACKUPS}."
    if path != file.path and path.exists():
        found["exists"] = f"There is already a gait named {name}. {kept}"
    if path == file.path and gait.behind and path.exists():
        found[f"changed to {file.version.digest}"] = (
            f"Something else has changed {path.name} since these edits began. {kept}"
        )
    if stale := _stale_policies(gait, name):
        found["stale"] = (
            f"This makes {', '.join(_short(each, file.character) for each in stale)} stale: it"
            f" learnt {name} as it is now, and will be refused until it is fine-tuned. Saving"
            " under a new name keeps both."
        )
    if limits := [each for each in findings if each.is_limit]:
        more = f" (and {len(limits) - 1} more)" if len(limits) > 1 else ""
        found["limit"] = f"At some velocity it is beyond a limit{more}: {limits[0].text}."
    return found


def starting_policy(gait: OpenGait) -> Path | None:
    """The policy that a gait made from this one is best fine-tuned from."""
    character = gait.file.character
    known = _walking_policies(character)
    return next(
        iter([each for each in known if fits(each, character, gait.file.name)] + known), None
    )


def copying_steps(gait: OpenGait, name: str, folder: Path) -> Steps:
    """How to take the edits to a copy of an installed character. They wait in `folder`."""
    character, data = gait.file.character, gait.file.contents(gait.style, name)
    target = gait.file.path_for(name)
    edited = folder / hashlib.sha256(data).hexdigest()[:12] / target.name
    write_atomic(edited, data)
    places = (Path(f"my_{character.folder.name}{f'-{n}' * (n > 1)}") for n in count(1))
    copy = next(place for place in places if not place.exists()).absolute()
    steps = [
        _step("Copy his folder", "cp", "-rL", character.folder.absolute(), copy),
        _step("Put your gait in it", "cp", edited, copy / target.relative_to(character.folder)),
        _step("Edit on in the copy", *_olaf(), "gait", "edit", "--character", copy, "--gait", name),
    ]
    text = "The installed character is never changed. These commands make a copy that is yours."
    return {"title": "Save into a copy of him", "text": text, "steps": steps}


def training_steps(gait: OpenGait) -> Steps:
    """From the saved gait to the real robot."""
    character, name = gait.file.character, gait.file.name
    home = character.folder.absolute() / "policies"
    own = with_own_gait(character).file.gait == character.file.gait
    whose = ["--character", home.parent]
    robot = [*_olaf(), "robot", *whose, *([] if own else ["--gait", name])]
    learnt = next((p for p in _walking_policies(character) if fits(p, character, name)), None)
    others = _other_stale_skills(character) if own else []
    if learnt and not others:
        step = _step("Run the robot", *robot, "--policies", learnt.parent.absolute())
        text = f"{_short(learnt, character)} has learnt this gait, so it needs no training."
        return {"title": f"Walk with {name}", "text": text, "steps": [step]}

    source = learnt or gait.source or starting_policy(gait)
    source = source and source.absolute()
    train, watch = (shlex.split(each)[1:] for each in training_commands(character, name, source))
    run = Path(train[-1]).absolute()
    train[-1] = watch[-1] = str(run)
    places = {"walk": home if own else home / name} | dict.fromkeys(others, home)
    if policy_path(character, HUB).exists():
        steps = [_step("Teach him the gait", *_olaf(), *train, timed=True)]
    else:
        everything = ["train", "all", *whose, "--gait", name, "--out", run]
        steps = [_step("Teach him to walk and to stand", *_olaf(), *everything, timed=True)]
        places[HUB] = home
    for skill in others:
        again = ["train", skill, *whose, "--from", home / f"{skill}.onnx", "--out", run]
        steps.append(_step(f"Teach it to {skill}, which uses it too", *_olaf(), *again, timed=True))
    steps.append(_step("Watch him in simulation, and end that with Ctrl-C", *_olaf(), *watch))
    for skill, place in places.items():
        files = (run / f"{skill}{suffix}" for suffix in (".onnx", ".checkpoint.npz"))
        text = f"Give him the new {skill} policy; an old one is kept beside it"
        steps.append(_step(text, "install", "-Dm644", "--backup=numbered", "-t", place, *files))
    steps.append(_step("Run the robot", *robot))
    text = (
        "He cannot walk this gait until a policy has learnt it. Training ends in an acceptance"
        " test. With a policy that fails it the robot will not arm, and says how to train on."
    )
    return {"title": f"Take {name} to the robot", "text": text, "steps": steps}


def _step(text: str, *words: object, timed: bool = False) -> dict[str, Any]:
    """A timed command takes `--minutes`, which the page adds."""
    return {"text": text, "command": shlex.join(map(str, words)), "timed": timed}


def _olaf() -> list[str]:
    """The command by its whole path, since it is seldom on the PATH of another terminal."""
    script = Path(os.environ.get("OLAF_COMMAND") or Path(sys.executable).with_name("olaf"))
    return [str(script)] if script.is_file() else [sys.executable, "-m", "olaf_cli"]


def _other_stale_skills(character: Character) -> list[str]:
    """Those beside the walk, such as recovery, whose policies learnt the gait as it was."""
    stale = []
    for skill in sorted(installed_skills().keys() - {"walk"}):
        try:
            Policy(policy_path(character, skill), character, skill)
        except OlafError as error:
            if isinstance(error, UnusablePolicy) and error.field == "gait_hash":
                stale.append(skill)
    return stale


def _stale_policies(gait: OpenGait, name: str) -> list[Path]:
    character = gait.file.character
    try:
        if load_style(character.with_gait(name)).contents() == gait.style.contents():
            return []
    except OlafError:  # no such gait, or one that no policy could load
        return []
    return [policy for policy in _walking_policies(character) if fits(policy, character, name)]


def _walking_policies(character: Character) -> list[Path]:
    """The character's own comes first."""
    own = policy_path(character, "walk")
    return [*own.parent.glob(own.name), *sorted(own.parent.glob(f"*/{own.name}"))]


def _short(path: Path, character: Character) -> str:
    return str(path.relative_to(character.folder))

"""The stage of a run that no recipe describes: one of `--rewards`, or one from release 0.1."""

import argparse
import shlex
from collections.abc import Sequence
from contextlib import suppress

from olaf_training.options import Preset
from olaf_training.recipe import Stage, load_recipe
from olaf_training.settings import Settings
from olaf_training.tasks import task_named

# What `--rewards quiet` and `train all` set in release 0.1, whose policies store only commands.
_RELEASED_QUIET = {"landing": 0, "touch_down": 2000, "sole_tilt": 800, "survival": 90}
_RELEASED_QUIET |= {
    "torso_position": 18,
    "swing_height": 8,
    "temperature": 60,
    "neck_position": 120,
}
_RELEASED_ALL = {"temperature": 0, "landing": 0, "impact": 0, "contact": 3, "path": 4}


def preset_stage(skill: str, preset: Preset) -> Stage:
    if preset == "quiet":
        stage = load_recipe("full").stage("walk-fine")
        return stage.model_copy(update={"name": "quiet", "starts_from": None, "steps": None})
    settings = Settings(max_push=task_named(skill).max_push, strain_share=0.7)
    return Stage(name=preset, skill=skill, rewards=preset, schedule=(settings,))


def released_stage(skill: str, weights: dict[str, float], quiet: bool, robots: int) -> Stage:
    """Today's settings for that kind of run, with the weights that it had."""
    stage = preset_stage(skill, "quiet" if quiet else "default")
    kept = {"weights": weights, "targets": {}, "robots": robots, "schedule": stage.schedule[-1:]}
    return stage.model_copy(update=kept)


def stage_from_commands(skill: str, commands: Sequence[str]) -> Stage:
    """Replay the stored commands. In that release only `--resume` inherited the weights."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--rewards")
    parser.add_argument("--weight", nargs="*", default=[])
    parser.add_argument("--robots", type=int, default=512)
    parser.add_argument("--resume", action="store_true")
    task = task_named(skill)
    presets = {"paper": task.paper_weights, "quiet": task.weights | _RELEASED_QUIET}
    weights, quiet, robots = dict(task.weights), False, 512
    for index, command in enumerate(commands):
        with suppress(ValueError, argparse.ArgumentError):  # a program may store any text
            given, others = parser.parse_known_args(shlex.split(command))
            if given.rewards or not (given.resume and index):
                weights = dict(presets.get(given.rewards) or task.weights)
                weights |= _RELEASED_ALL if others[2:3] == ["all"] else {}
                quiet = given.rewards == "quiet"
            pairs = zip(given.weight[::2], given.weight[1::2], strict=True)
            weights |= {name: float(value) for name, value in pairs if name in task.terms}
            robots = given.robots
    return released_stage(skill, dict.fromkeys(task.terms, 0.0) | weights, quiet, robots)

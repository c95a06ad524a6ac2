"""How a policy or checkpoint from release 0.1 was trained, which it does not store whole."""

import argparse
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from olaf_policy.contract import CurriculumName, Recipe
from olaf_policy.observation import Kind
from olaf_training.rewards import FIRST_POLICY, TERMS, Preset, weights_for

_SMALL_REWARDS = ("temperature", "uncapped_temperature", "landing", "touch_down")


def implied_curriculum(weights: dict[str, float], quiet: bool) -> CurriculumName:
    """That release paced the pushes of any run with no reward for heat or landing."""
    if quiet:
        return "quiet"
    return "scheduled" if any(map(weights.get, _SMALL_REWARDS)) else "paced"


def recipe_from_commands(kind: Kind, commands: Sequence[str]) -> Recipe:
    """Replay the stored commands. In that release only `--resume` inherited the weights."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--rewards")
    parser.add_argument("--weight", nargs="*", default=[])
    parser.add_argument("--robots", type=int)
    parser.add_argument("--resume", action="store_true")
    weights, quiet, robots = weights_for(kind, "default"), False, None
    for index, command in enumerate(commands):
        with suppress(ValueError, argparse.ArgumentError):  # a program may store any text
            given, others = parser.parse_known_args(shlex.split(command))
            chosen = given.rewards in get_args(Preset)
            if chosen or not (given.resume and index):
                weights = weights_for(kind, given.rewards if chosen else "default")
                weights |= FIRST_POLICY if others[2:3] == ["all"] else {}
                quiet = given.rewards == "quiet"
            pairs = zip(given.weight[::2], given.weight[1::2], strict=True)
            weights |= {name: float(value) for name, value in pairs if name in TERMS}
            robots = given.robots
    return Recipe(weights=weights, curriculum=implied_curriculum(weights, quiet), robots=robots)

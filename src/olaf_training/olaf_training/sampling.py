"""Random commands."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Command


def uniform_commands(
    character: Character, walk: bool, count: int, random: np.random.Generator
) -> Command:
    """Evenly over the character's whole ranges."""

    def draw(ranges: Array) -> Array:
        return random.uniform(ranges[:, 0], ranges[:, 1], (count, len(ranges)))

    ranges = character.commands
    return Command(
        np.full(count, walk), draw(ranges.velocity), draw(ranges.neck), draw(ranges.torso)
    )


def training_commands(
    character: Character, walk: bool, count: int, random: np.random.Generator
) -> Command:
    """Uniform, plus what that would hardly ever draw and people often ask: zeros and extremes."""
    command, ranges = uniform_commands(character, walk, count, random), character.commands
    for values, bounds, zero in (
        (command.velocity, ranges.velocity, 0.3),
        (command.torso, ranges.torso, 0.2),
        (command.neck, ranges.neck, 0.1),
    ):
        chance = random.random(values.shape)
        values[:] = np.where(
            chance > 0.88, bounds[:, 1], np.where(chance > 0.83, bounds[:, 0], values)
        )
        values[chance < zero] = 0
        values[random.random(count) < 0.1] = 0
    return command


def assign(command: Command, ids: Array, rows: Command) -> None:
    """Overwrite some robots' commands."""
    for field, values in vars(rows).items():
        getattr(command, field)[ids] = values

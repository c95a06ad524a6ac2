"""The animation engine: what the character does with the operator's input."""

from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Command


@dataclass(frozen=True)
class Performance:
    command: Command  # for the policies
    show: Array  # rad, of the show functions


def perform(character: Character, velocity: Array) -> Performance:
    """Walk at any velocity but zero, looking ahead, with the show functions at home."""
    count = len(velocity)
    command = Command.still(character, count)
    command.walk = np.count_nonzero(velocity, axis=1) > 0
    command.velocity = velocity
    return Performance(command, character.show.home[None].repeat(count, axis=0))

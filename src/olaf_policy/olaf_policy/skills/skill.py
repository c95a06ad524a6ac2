"""The seam behind which a behaviour is added. docs/skills.md builds one from nothing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.signals import Command, Pose
from olaf_policy.estimator import Estimator
from olaf_policy.observation import COMMON_BLOCKS, Block
from olaf_policy.smoothing import SmoothCommand

if TYPE_CHECKING:
    from olaf_policy.reference import Motions

# s by which the targets lead the reference: the hold's tick, the filter and the mean delay.
LEAD = 0.03


@dataclass
class Situation:
    """What a skill decides on in one tick. Every array has a row for each robot."""

    command: Command  # as asked
    smooth: SmoothCommand  # as it is being carried out
    estimator: Estimator
    phase: Array  # from 0 to 1
    last_phase: Array
    pose: Pose  # the reference, in the last tick
    rate: Pose  # of that pose
    stepping: Array  # whether the skill in charge takes steps
    path_velocity: Array  # of the path frame, in the last tick
    troubled: Array  # whether the skill in charge asks for one that interrupts


class Skill(ABC):
    """A behaviour: the motion to imitate, what its policy observes, and when it is in charge.

    One object serves a batch of robots. Its methods answer for all of them, and the caller keeps
    the rows that this skill is in charge of. `pose` alone is given those rows, as it is costly.
    """

    name: ClassVar[str]
    required: ClassVar[bool] = False  # a character that it suits cannot run without its policy
    steps: ClassVar[bool] = False  # the path frame moves at the velocity command; mode `walking`
    follows_feet: ClassVar[bool] = False  # the path frame drifts to his feet, though it `steps`
    interrupts: ClassVar[bool] = False  # it takes over from any skill whenever it is `needed`
    borrows: ClassVar[str] = ""  # the skill whose policy it runs, if it has none of its own
    replaced_by: ClassVar[str] = ""  # a skill that does its job better, once that has a policy
    remark: ClassVar[str] = ""  # for the operator, in `status`, while it is in charge
    blocks: ClassVar[tuple[Block, ...]] = COMMON_BLOCKS  # what a new policy is trained to observe

    def __init__(self, motions: "Motions", count: int) -> None:
        self.motions, self.count = motions, count
        self.policy = self.borrows or self.name  # the key of the policy that it runs

    @classmethod
    def suits(cls, character: Character) -> bool:
        """Whether this character can have it. By default its motion needs feet that do not roll."""
        return character.file.skates is None

    @classmethod
    def period(cls, motions: "Motions") -> float:
        """s that the phase takes to go round, with no velocity commanded."""
        return TICK

    @classmethod
    def layout(cls, character: Character) -> dict[str, int]:
        """The size of each block, in order."""
        return {block.name: block.size_for(character) for block in cls.blocks}

    @classmethod
    def command_ranges(cls, character: Character) -> dict[str, tuple[float, float]]:
        """The ranges of the commands that it follows, beside the neck's."""
        return {}

    @classmethod
    def fingerprint(cls, character: Character) -> str:
        """Changes whenever the motion does, so that a policy for the old motion is refused."""
        return ""

    def reset(self, ids: Array) -> None:  # noqa: B027
        """Forget the past of these robots."""

    def sense(self, now: Situation) -> None:  # noqa: B027
        """Called first in every tick, whichever skill is in charge."""

    def asked(self, command: Command) -> Array:
        """Whether the command asks for this skill."""
        return np.zeros_like(command.walk)

    def needed(self, now: Situation, in_charge: Array) -> Array:
        """Whether a skill that `interrupts` must have him. It is called in every tick."""
        return np.zeros(self.count, dtype=bool)

    def in_trouble(self, now: Situation) -> Array:
        """Whether it cannot go on, so that a skill that `interrupts` is to take over."""
        return np.zeros(self.count, dtype=bool)

    def may_enter(self, now: Situation) -> Array:
        """Whether it can take over from standing, now that it is asked for."""
        return np.ones(self.count, dtype=bool)

    @abstractmethod
    def may_leave(self, now: Situation) -> Array:
        """Whether it can hand over, now that another skill is asked for."""

    def enter(self, now: Situation, robots: Array) -> Array:
        """Take `robots` over, and return the phase to start at."""
        return now.phase

    def goal(self, now: Situation, staying: Array) -> tuple[Array | float, Array | float]:
        """The velocity and torso pose to move towards. `staying` is false once he must leave."""
        return 0.0, 0.0

    def path_velocity(self, now: Situation) -> Array:
        """Forward, left and turn of the path frame, for a skill that `steps`."""
        return now.smooth.velocity

    def next_phase(self, now: Situation) -> Array:
        """The phase one tick after `now.phase`."""
        return now.phase

    @abstractmethod
    def pose(self, now: Situation, robots: Array) -> tuple[Pose, Array]:
        """For `robots`: the reference in the path frame, and the set points `LEAD` ahead."""

    def contact(self, phase: Array) -> Array:
        """[n, 2], whether the left and the right foot should be on the floor."""
        return np.ones((len(phase), 2), dtype=bool)

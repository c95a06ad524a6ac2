"""The seam behind which a skill's training is added. docs/skills.md builds one from nothing."""

from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.signals import Command
from olaf_policy.reference import Motions
from olaf_sim.closed_loop import ticks
from olaf_sim.variation import Variation, training_variation
from olaf_training.rewards import TERMS, Outcome
from olaf_training.sampling import training_commands
from olaf_training.starts import Starts, standing, striding
from olaf_training.trials.tracking import STOP_TIME
from olaf_training.trials.trial import Series

Findings = Iterator[tuple[dict[str, float], int]]  # each trial's figures, and its falls

# As many robot-seconds as `olaf eval tracking` follows for, but side by side, which is quicker.
FOLLOWING = (20, 30.0)  # robots, s

_STARTS = 4096


class Task:
    """How a skill is trained: its rewards, starts, endings and pass mark.

    The defaults suit a skill that keeps both feet down. An episode always ends at a fall.
    """

    skill: ClassVar[str]
    weights: ClassVar[dict[str, float]]  # of the rewards, by name; the others are zero
    paper_weights: ClassVar[dict[str, float] | None] = None
    terms: ClassVar[dict[str, Callable[[Outcome], Array]]] = TERMS
    episode: ClassVar[float] = 6.0  # s
    command_time: ClassVar[float] = 2.5  # s between new commands, on average
    max_push: ClassVar[float] = 0.35  # m/s, where no recipe says otherwise
    first_push: ClassVar[tuple[float, float]] = (0.5, 4.0)  # s into an episode
    # Skills whose policies have the robot until this one takes over, if all of them that suit the
    # character have been trained.
    partners: ClassVar[tuple[str, ...]] = ()
    waits: ClassVar[float] = np.inf  # s into an episode, after which a partner in charge ends it
    pass_mark: ClassVar[tuple[str, ...]] = ("falls", "contact_match")  # of `acceptance.BARS`
    further_bars: ClassVar[tuple[str, ...]] = ()  # that `trials` measures, for a stage's `until`
    # For the skill in which he travels: the default of `train all`, and the s that a stop may take.
    recipe: ClassVar[str] = "quick"
    stop_time: ClassVar[float] = STOP_TIME

    def __init__(self, motions: Motions, partnered: bool = False, focus: str = "") -> None:
        """`focus` names what to practise most, for a task that has such things."""
        self.motions, self.character, self.partnered = motions, motions.character, partnered
        self.focus = focus

    @classmethod
    def check_focus(cls, character: Character, focus: str) -> None:
        raise OlafError(f"focus '{focus}': the skill {cls.skill} has nothing to focus on")

    def variation(self) -> Variation:
        """What the robots and their floors are drawn from."""
        return training_variation(self.character)

    def prepare(self, robots: int, random: np.random.Generator) -> None:
        """Called once before training, for so many robots side by side."""
        self._starts = self.starts(min(_STARTS, 32 * robots), random)

    def begin(self, ids: Array, fell: Array, random: np.random.Generator) -> Starts:
        """New episodes for the robots `ids`, of which `fell` says whose last ended in a fall."""
        return self._starts[random.integers(len(self._starts), size=len(ids))]

    def direct(self, command: Command) -> Array:
        """Once a tick, for a command that changes in every one. Returns whose episode is over."""
        return np.zeros_like(command.walk)

    def commands(self, walking: Array, random: np.random.Generator) -> Command:
        """New commands, which ask for this skill. `walking` is which robots were asked to walk."""
        return training_commands(self.character, False, len(walking), random)

    def starts(self, count: int, random: np.random.Generator) -> Starts:
        """States for episodes to begin in."""
        return standing(self.motions, self.commands(np.zeros(count, dtype=bool), random), random)

    def under_way(self, count: int, random: np.random.Generator) -> Starts:
        """For a skill in which he travels: on its reference, at random commands and phases."""
        return striding(self.motions, count, random)

    def trials(self, series: Series) -> Findings:
        """The acceptance test's trials, the cheapest first. It ends at the first missed bar."""
        count, seconds = FOLLOWING
        trial, agrees = series.trial(count), []
        for tick in ticks(seconds):
            if tick % len(ticks(2.5)) == 0:
                trial.command = self.commands(trial.command.walk, trial.random)
            trial.step()
            agrees.append(trial.robot.engine.feet_down == trial.reference.contact)
        yield {"contact_match": float(np.mean(agrees))}, int(trial.fell.sum())

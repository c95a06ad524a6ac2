"""Training to recover. Each episode is one real hand-over from the standing or walking policy."""

from typing import ClassVar

import numpy as np

from olaf_core import Array
from olaf_core.signals import Command
from olaf_training.sampling import training_commands
from olaf_training.starts import Starts, standing
from olaf_training.tasks.task import Findings, Task
from olaf_training.tasks.walk import WalkTask
from olaf_training.trials import tracking
from olaf_training.trials.following import follow_random_commands
from olaf_training.trials.trial import Series

_FROM_STANDING = 0.45  # share of the episodes
_UNPUSHED = (20, 15.0)  # robots and s, in which it must not fell a robot that needed no help


class RecoverTask(Task):
    skill = "recover"
    partners = ("stand", "walk")
    episode = 8.0
    max_push = 1.2
    first_push = (0.04, 0.2)
    waits = 0.9
    pass_mark = ("falls", "stand_push_survival", "push_survival")
    weights: ClassVar = WalkTask.weights | {
        "temperature": 0,
        "landing": 0,
        "impact": 0,
        "contact": 3,
        "path": 4,
    }

    def commands(self, walking: Array, random: np.random.Generator) -> Command:
        command = training_commands(self.character, True, len(walking), random)
        command.walk = walking.copy()
        return command

    def starts(self, count: int, random: np.random.Generator) -> Starts:
        command = training_commands(self.character, False, round(count * _FROM_STANDING), random)
        still = standing(self.motions, command, random)
        return still + self.under_way(count - len(still), random)

    def trials(self, series: Series) -> Findings:
        series.kinds, series.step_out = None, True
        yield {"stand_push_survival": tracking.survive_standing(series, count=128)}, 0
        yield {"push_survival": tracking.survive_pushes(series, each=2)}, 0
        yield {}, follow_random_commands(series, True, *_UNPUSHED).falls


TASK = RecoverTask

"""Training to walk."""

from typing import ClassVar

import numpy as np

from olaf_core import Array
from olaf_core.signals import Command
from olaf_training.rewards import PAPER_WEIGHTS
from olaf_training.sampling import training_commands
from olaf_training.starts import Starts, standing
from olaf_training.tasks.task import FOLLOWING, Findings, Task
from olaf_training.trials import tracking
from olaf_training.trials.following import follow_random_commands
from olaf_training.trials.trial import Series

_FROM_STANDING = 0.35  # share of the episodes, which begin as the robot's walks do

_PAPER = PAPER_WEIGHTS | {
    "torso_position": 4,
    "torso_orientation": 1.5,
    "velocity_xy": 2.5,
    "contact": 1,
    "leg_action_rate": 5,
    "neck_action_rate": 10,
    "leg_action_acceleration": 1,
    "neck_action_acceleration": 10,
    "lower_limit": 0.2,
    "upper_limit": 0.2,
}


class WalkTask(Task):
    skill = "walk"
    further_bars = ("foot_lift_m", "speed_error", "walk_error_deg")
    episode = 15.0
    max_push = 0.7
    paper_weights: ClassVar = _PAPER
    # docs/training.md gives the reason for each difference.
    weights: ClassVar = _PAPER | {
        "torso_position": 7,
        "survival": 35,
        "leg_position": 20,
        "contact": 1.5,
        "leg_action_rate": 1.5,
        "leg_action_acceleration": 0.45,
        "neck_action_rate": 5,
        "neck_action_acceleration": 5,
        "uncapped_temperature": 0,
        "temperature": 20,
        "landing": 140,
        "swing_height": 1.5,
    }

    def commands(self, walking: Array, random: np.random.Generator) -> Command:
        return training_commands(self.character, True, len(walking), random)

    def starts(self, count: int, random: np.random.Generator) -> Starts:
        command = training_commands(self.character, True, round(count * _FROM_STANDING), random)
        command.torso *= 0.2
        from_rest = standing(self.motions, command, random)
        return from_rest + self.under_way(count - len(from_rest), random)

    def trials(self, series: Series) -> Findings:
        series.kinds = ("walk",)
        lift, _, falls = tracking.stride(series)
        yield {"foot_lift_m": lift}, falls
        speeds, falls = tracking.hold_speeds(series)
        yield {"speed_error": tracking.speed_error(self.character, speeds)}, falls
        run = follow_random_commands(series, True, *FOLLOWING)
        error, contact = float(run.error.mean()), float(run.contact_agrees.mean())
        yield {"walk_error_deg": error, "contact_match": contact}, run.falls


TASK = WalkTask

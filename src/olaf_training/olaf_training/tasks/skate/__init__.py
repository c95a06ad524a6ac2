"""Training to skate. The policy learns residuals on the swizzle, which cannot balance by itself."""

from typing import ClassVar

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Command
from olaf_policy.skills.skate import Skate
from olaf_training.rewards import PAPER_WEIGHTS, TERMS
from olaf_training.sampling import training_commands
from olaf_training.starts import Starts, standing
from olaf_training.tasks.skate import trials
from olaf_training.tasks.task import FOLLOWING, Findings, Task
from olaf_training.trials.trial import Series

_FROM_STANDING = 0.3  # share of the episodes


class SkateTask(Task):
    skill = "skate"
    recipe = "skating"
    episode = 15.0
    command_time = 5.0  # he takes seconds to reach a speed
    pass_mark = ("falls", "speed_error")
    # The paper's terms for velocity are nearly flat near the command, and on wheels no planted
    # foot holds him to it. These two keep their slope.
    terms: ClassVar = TERMS | {
        "speed": lambda o: -np.hypot(*o.velocity_error[:, :2].T),
        "heading": lambda o: -np.abs(o.orientation_error[:, 2]),
    }
    weights: ClassVar = PAPER_WEIGHTS | {
        "survival": 35,
        "speed": 30,
        "heading": 20,
        "torso_position": 2,
        "torso_orientation": 4,
        "velocity_xy": 4,
        "leg_position": 10,
        "contact": 1.5,
        "leg_action_rate": 2,
        "neck_action_acceleration": 5,
        "uncapped_temperature": 0,
        "impact": 0,
    }

    def commands(self, walking: Array, random: np.random.Generator) -> Command:
        return training_commands(self.character, True, len(walking), random)

    def starts(self, count: int, random: np.random.Generator) -> Starts:
        command = training_commands(self.character, True, round(count * _FROM_STANDING), random)
        command.torso *= 0.2
        from_rest = standing(self.motions, command, random)
        from_rest.phase[:] = 0
        return from_rest + self.under_way(count - len(from_rest), random)

    def trials(self, series: Series) -> Findings:
        series.kinds = ("skate",)
        held = trials.hold_speeds(series)
        yield {"speed_error": held.error}, held.falls
        yield {}, trials.roam(series, *FOLLOWING, stops=False).falls

    def under_way(self, count: int, random: np.random.Generator) -> Starts:
        command, phase = self.commands(np.ones(count), random), random.random(count)
        swizzle, step = Skate(self.motions, count).swizzle, TICK / Skate.period(self.motions)
        command.velocity = swizzle.within_reach(command.velocity, command.velocity[:, 0])
        pose, later = (
            swizzle.pose(command.velocity, at, command.neck) for at in (phase, phase + step)
        )
        velocity = np.hstack([np.zeros((count, 6)), (later.joints - pose.joints) / TICK])
        velocity[:, (0, 1, 5)] = command.velocity
        return Starts(pose, velocity, command, phase)


TASK = SkateTask

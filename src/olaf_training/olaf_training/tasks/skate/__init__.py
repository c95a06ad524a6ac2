"""Training to skate. The policy learns residuals on the swizzle, which cannot balance by itself."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Command
from olaf_policy.skills.skate import Skate
from olaf_sim.variation import Variation
from olaf_training.rewards import PAPER_WEIGHTS, TERMS
from olaf_training.sampling import training_commands
from olaf_training.starts import Starts, standing
from olaf_training.tasks.skate import trials
from olaf_training.tasks.task import FOLLOWING, Findings, Task
from olaf_training.trials.trial import Series

_FROM_STANDING = 0.3  # share of the episodes
_FRICTION = (0.25, 1.05)  # of the floors; wheels grip less than soles


class SkateTask(Task):
    skill = "skate"
    recipe = "skating"
    stop_time = 6.5  # he brakes gently, and then finishes his swizzle
    episode = 15.0
    command_time = 5.0  # he takes seconds to reach a speed
    pass_mark = ("falls", "speed_error")
    # The paper's terms for velocity are nearly flat near the command, and on wheels no planted
    # foot holds him to it. These keep their slope, even while he drags the path frame along.
    terms: ClassVar = TERMS | {
        "speed": lambda o: -np.hypot(*o.velocity_error[:, :2].T),
        "turning": lambda o: -np.abs(o.angular_velocity_error[:, 2]),
        "heading": lambda o: -np.abs(o.orientation_error[:, 2]),
    }
    weights: ClassVar = PAPER_WEIGHTS | {
        "survival": 60,
        "speed": 40,
        "turning": 6,
        "heading": 20,
        "torso_position": 2,
        "torso_orientation": 4,
        "velocity_xy": 4,
        "leg_position": 10,
        "contact": 1.5,
        "acceleration": 1e-5,  # his legs are stiff, so a restless policy rattles the wheels
        "leg_action_rate": 15,
        "leg_action_acceleration": 12,
        "neck_action_acceleration": 5,
        "uncapped_temperature": 0,
        "impact": 0,
    }

    def commands(self, walking: Array, random: np.random.Generator) -> Command:
        """Half are a glide, since most others are too slow for a turn."""
        command = training_commands(self.character, True, len(walking), random)
        gliding, top = random.random(len(walking)) < 0.5, self.character.commands.velocity[0, 1]
        command.velocity[gliding, 0] = random.uniform(top / 3, top, gliding.sum())
        return command

    def variation(self) -> Variation:
        return replace(super().variation(), floor_friction=_FRICTION)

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

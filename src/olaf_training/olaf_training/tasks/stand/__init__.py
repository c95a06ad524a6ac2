"""Training to stand. Some episodes begin walking or skating, and that policy hands over."""

from typing import ClassVar

import numpy as np

from olaf_policy.policy import find_policy
from olaf_policy.skills import travelling_skill
from olaf_sim.variation import Variation
from olaf_training.rewards import PAPER_WEIGHTS
from olaf_training.starts import Starts
from olaf_training.tasks import task_named
from olaf_training.tasks.task import FOLLOWING, Findings, Task
from olaf_training.trials import tracking
from olaf_training.trials.following import follow_random_commands
from olaf_training.trials.trial import Series

_FROM_WALKING = 0.3  # share of the episodes


class StandTask(Task):
    skill = "stand"
    further_bars = ("stand_error_deg",)
    partners = ("walk", "skate")
    paper_weights: ClassVar = PAPER_WEIGHTS
    # docs/training.md gives the reason for each difference.
    weights: ClassVar = PAPER_WEIGHTS | {
        "leg_position": 30,
        "neck_action_acceleration": 5,
        "uncapped_temperature": 0,
        "temperature": 20,
    }

    @property
    def _travel(self) -> Task:
        return task_named(travelling_skill(self.character).name)(self.motions)

    def variation(self) -> Variation:
        """He stands on the floors that he travels on."""
        return self._travel.variation()

    def starts(self, count: int, random: np.random.Generator) -> Starts:
        if not self.partnered:
            return super().starts(count, random)
        walking = round(count * _FROM_WALKING)
        return super().starts(count - walking, random) + self._travel.under_way(walking, random)

    def trials(self, series: Series) -> Findings:
        """The walk takes part only to hand over. No step may save a standing policy from a fall."""
        series.step_out = False
        partner = self._travel
        if find_policy(self.character, partner.skill, series.policies).exists():
            series.kinds = ("stand", partner.skill)
            yield {}, tracking.switch(series, times=1, stop_time=partner.stop_time)
        series.kinds = ("stand",)
        run = follow_random_commands(series, False, *FOLLOWING)
        error, contact = float(run.error.mean()), float(run.contact_agrees.mean())
        yield {"stand_error_deg": error, "contact_match": contact}, run.falls


TASK = StandTask

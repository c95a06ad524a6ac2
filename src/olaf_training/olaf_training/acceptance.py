"""The acceptance test: whether a policy is good enough, by the trials of `olaf eval tracking`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from olaf_policy.contract import Verdict
from olaf_policy.observation import KINDS, Kind
from olaf_policy.policy import policy_path
from olaf_training.trials import tracking
from olaf_training.trials.bars import Bar
from olaf_training.trials.following import follow_random_commands
from olaf_training.trials.trial import Series

# As many robot-seconds as `olaf eval tracking` follows for, but side by side, which is quicker.
_FOLLOWING = (20, 30.0)  # robots, s

# The joint errors are the paper's.
BARS = tracking.BARS | {"walk_error_deg": Bar("≤", 4.02), "stand_error_deg": Bar("≤", 3.87)}


@dataclass(frozen=True)
class Criteria:
    """Which figures must meet their bars, and when an early test is worth its time."""

    kind: Kind
    bars: tuple[str, ...]
    min_push: float = 0.0  # m/s, that the curriculum must have reached
    min_interval: float = math.inf  # steps


UPRIGHT = ("falls", "contact_match")  # what is asked of every policy, whatever its gait
WALKS = Criteria("walk", (*UPRIGHT, "foot_lift_m", "speed_error", "walk_error_deg"), 0.2, 2e5)
STANDS = Criteria("stand", (*UPRIGHT, "stand_error_deg"), 0.2, 2e5)
TAKES_KICKS = Criteria("walk", (*WALKS.bars, "push_survival"), 0.6, 1e6)


class AcceptanceTest:
    """Each run of it has new robots and commands, and ends at the first bar that is missed."""

    def __init__(self, criteria: Criteria, series: Series) -> None:
        self._criteria, self._series = criteria, series
        bars = tracking.bars_for(series.motions.character, BARS)
        self._bars = {name: bar for name, bar in bars.items() if name in criteria.bars}
        self.untested = Verdict(status="untested", bars=criteria.bars)
        self.steps = 0  # of training, when it last ran
        self.figures: dict[str, float] = {}
        self.missed: list[str] = []
        self.passed = False

    def due(self, steps: int, push: float) -> bool:
        interval = max(self._criteria.min_interval, self.steps / 4)  # longer for a slow learner
        return steps - self.steps >= interval and push >= self._criteria.min_push

    def run(self, steps: int) -> Verdict:
        """Test the policy as last saved, which has had `steps` of training."""
        self.steps, figures, falls = steps, dict[str, float](), 0
        trials = self._walking() if self._criteria.kind == "walk" else self._standing()
        for measured, fell in trials:
            falls += fell
            figures |= {name: measured[name] for name in measured if name in self._bars}
            figures["falls"] = falls
            missed = [name for name, value in figures.items() if not self._bars[name].met_by(value)]
            if missed:
                break
        self.figures, self.missed, self.passed = figures, missed, not missed
        status = "passed" if self.passed else "failed"
        return self.untested.model_copy(update={"status": status, "summary": self.summary()})

    def summary(self) -> str:
        if self.passed:
            return "passes: " + ", ".join(f"{k} {value:.3g}" for k, value in self.figures.items())
        bars = self._bars
        return "misses " + ", ".join(
            f"{name} ({self.figures[name]:.3g}, bar {bars[name].relation} {bars[name].bound:.3g})"
            for name in self.missed
        )

    def _walking(self) -> Iterator[tuple[dict[str, float], int]]:
        """Figures and falls, the cheapest trial first."""
        series = self._series
        series.kinds = ("walk",)
        lift, _, falls = tracking.stride(series)
        yield {"foot_lift_m": lift}, falls
        speeds, falls = tracking.hold_speeds(series)
        yield {"speed_error": tracking.speed_error(series.motions.character, speeds)}, falls
        yield self._follow()
        if "push_survival" in self._bars:
            yield {"push_survival": tracking.survive_pushes(series)}, 0

    def _standing(self) -> Iterator[tuple[dict[str, float], int]]:
        """The walk takes part only to hand over. It must not save a standing policy from a fall."""
        series = self._series
        series.step_out, folders = False, (series.policies, None)
        if any(policy_path(series.motions.character, "walk", each).exists() for each in folders):
            series.kinds = KINDS
            yield {}, tracking.switch(series, times=1)
        series.kinds = ("stand",)
        yield self._follow()

    def _follow(self) -> tuple[dict[str, float], int]:
        kind = self._criteria.kind
        run = follow_random_commands(self._series, kind == "walk", *_FOLLOWING)
        error, contact = float(run.error.mean()), float(run.contact_agrees.mean())
        return {f"{kind}_error_deg": error, "contact_match": contact}, run.falls

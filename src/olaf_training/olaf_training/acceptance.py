"""The acceptance test: whether a policy is good enough, by the trials of `olaf eval tracking`."""

import time
from collections.abc import Callable

from olaf_policy.contract import Verdict
from olaf_training.ranks import Ranks
from olaf_training.recipe import Stage
from olaf_training.tasks import task_named
from olaf_training.trials import plays, tracking
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series

# The joint errors are the paper's.
BARS = tracking.BARS | plays.BARS
BARS |= {"walk_error_deg": Bar("≤", 4.02), "stand_error_deg": Bar("≤", 3.87)}

_LONGEST_WAIT = 1e6  # steps for the pushes to grow; a weak robot may pass without ever taking them


class AcceptanceTest:
    """Each run of it has new robots and commands, and ends at the first bar that is missed.

    The bars are the task's pass mark, the stage's `until`, and those `owed` from an earlier test.
    """

    def __init__(
        self,
        stage: Stage,
        series: Series,
        owed: tuple[str, ...] = (),
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._stage, self._series, self._clock = stage, series, clock
        self._task = task_named(stage.skill)(series.motions, focus=stage.focus)
        names = tuple(dict.fromkeys(("falls", *self._task.pass_mark, *stage.until, *owed)))
        bars = tracking.bars_for(series.motions.character, BARS)
        self._bars = {name: bar for name, bar in bars.items() if name in names}
        self.untested = Verdict(status="untested", bars=names)
        self.steps = 0  # of training, when it last ran
        self.longest = 0.0  # minutes that one run of it has taken
        self.figures: dict[str, float] = {}
        self.missed: list[str] = []
        self.passed = False

    def due(self, steps: int, push: float) -> bool:
        """Whether an early test is worth its time, with pushes of `push` m/s reached."""
        interval = max(self._stage.test_every, self.steps / 4)  # longer for a slow learner
        reached = push >= self._stage.test_from_push
        return steps - self.steps >= (interval if reached else max(interval, _LONGEST_WAIT))

    def run(self, steps: int) -> Verdict:
        """Test the policy as last saved, which has had `steps` of training.

        Of several ranks only the first runs the trials, since unlike processors may disagree.
        """
        ranks, began = Ranks(), self._clock()
        self.steps = self._series.stream = steps  # so the robots are also new after --resume
        self.figures = ranks.from_first({} if ranks.rank else self._measure())
        self.missed = self._misses(self.figures)
        self.passed = not self.missed
        self.longest = max(self.longest, (self._clock() - began) / 60)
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

    def _measure(self) -> dict[str, float]:
        figures, falls = dict[str, float](), 0
        for measured, fell in self._task.trials(self._series):
            falls += int(fell)
            figures |= {name: float(measured[name]) for name in measured if name in self._bars}
            figures["falls"] = falls
            if self._misses(figures):
                break
        return figures

    def _misses(self, figures: dict[str, float]) -> list[str]:
        return [name for name, value in figures.items() if not self._bars[name].met_by(value)]

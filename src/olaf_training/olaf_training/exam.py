"""Whether a policy in training is good enough yet, by the trials of `olaf eval tracking`."""

from collections.abc import Iterator
from dataclasses import dataclass

from olaf_policy.observation import Kind
from olaf_training.evaluation import tracking
from olaf_training.evaluation.bars import Bar
from olaf_training.evaluation.following import follow_random_commands
from olaf_training.evaluation.trial import Bench

# As many robot-seconds as `olaf eval tracking` follows for, but side by side, which is quicker.
_FOLLOWING = (20, 30.0)  # robots, s


@dataclass(frozen=True)
class Level:
    """Bars, and when training is far enough for a try at them to be worth its time."""

    kind: Kind
    bars: dict[str, Bar]
    push: float  # m/s, that the lesson must have reached
    every: float  # steps, at least


_UPRIGHT = {name: tracking.BARS[name] for name in ("falls", "contact_match")}
_STEPPING = {name: tracking.BARS[name] for name in ("foot_lift_m", "speed_error")}
# The errors are the paper's.
WALKS = Level("walk", _UPRIGHT | _STEPPING | {"walk_error_deg": Bar("≤", 4.02)}, 0.2, 2e5)
STANDS = Level("stand", _UPRIGHT | {"stand_error_deg": Bar("≤", 3.87)}, 0.2, 2e5)
TAKES_KICKS = Level(
    "walk", WALKS.bars | {"push_survival": tracking.BARS["push_survival"]}, 0.6, 1e6
)


class Exam:
    """Each sitting has new robots and commands. It ends at the first bar that is missed."""

    def __init__(self, level: Level, bench: Bench) -> None:
        self._level, self._bench = level, bench
        self._bars = tracking.bars_for(bench.motions.character, level.bars)
        self.steps = 0  # of training, at the last sitting
        self.figures: dict[str, float] = {}
        self.missed: list[str] = []
        self.passed = False

    def due(self, steps: int, push: float) -> bool:
        rest = max(self._level.every, self.steps / 4)  # a slow learner is asked less often
        return steps - self.steps >= rest and push >= self._level.push

    def sit(self, steps: int) -> None:
        """With the policy as last saved, which has had `steps` of training."""
        self.steps, figures, falls = steps, dict[str, float](), 0
        for measured, fell in self._walking() if self._level.kind == "walk" else self._standing():
            falls += fell
            figures |= measured | {"falls": falls}
            missed = [name for name, value in figures.items() if not self._bars[name].met_by(value)]
            if missed:
                break
        self.figures, self.missed, self.passed = figures, missed, not missed

    def verdict(self) -> str:
        if self.passed:
            return "passes: " + ", ".join(f"{k} {value:.3g}" for k, value in self.figures.items())
        bars = self._bars
        return "misses " + ", ".join(
            f"{name} ({self.figures[name]:.3g}, bar {bars[name].relation} {bars[name].bound:.3g})"
            for name in self.missed
        )

    def _walking(self) -> Iterator[tuple[dict[str, float], int]]:
        """Figures and falls, the cheapest trial first."""
        bench = self._bench
        lift, _, falls = tracking.stride(bench)
        yield {"foot_lift_m": lift}, falls
        speeds, falls = tracking.hold_speeds(bench)
        yield {"speed_error": tracking.speed_error(bench.motions.character, speeds)}, falls
        yield self._follow()
        if "push_survival" in self._bars:
            yield {"push_survival": tracking.survive_pushes(bench)}, 0

    def _standing(self) -> Iterator[tuple[dict[str, float], int]]:
        yield {}, tracking.switch(self._bench, times=1)
        yield self._follow()

    def _follow(self) -> tuple[dict[str, float], int]:
        kind = self._level.kind
        run = follow_random_commands(self._bench, kind == "walk", *_FOLLOWING)
        error, contact = float(run.error.mean()), float(run.contact_agrees.mean())
        return {f"{kind}_error_deg": error, "contact_match": contact}, run.falls

"""`olaf train all`: walk, stand, then take kicks, so that there is soon a robot to try."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from olaf_core.errors import OlafError
from olaf_policy.observation import KINDS
from olaf_policy.policy import policy_path
from olaf_policy.reference import Motions
from olaf_training.evaluation.trial import Bench
from olaf_training.exam import STANDS, TAKES_KICKS, WALKS, Exam, Level
from olaf_training.options import Train
from olaf_training.plan import DEFAULT_MINUTES
from olaf_training.train import character_of, cores, refuse_to_overwrite, train

# Heat and quiet pay off only after far longer training, and a young policy is tempted to shuffle.
_FIRST_STEPS = {"temperature": 0.0, "landing": 0.0, "impact": 0.0, "contact": 3.0, "path": 4.0}
_WALK_SHARE = 0.4  # of the time, at most, before standing has its turn
_STAND_SHARE = 0.15
_LEAST = 0.01  # minutes, which gives any policy one update


@dataclass
class Result:
    """Of the latest exam of each policy."""

    exams: dict[str, Exam] = field(default_factory=dict)
    minutes: float = 0.0
    interrupted: bool = False

    @property
    def passed(self) -> bool:
        return not self.interrupted and all(exam.passed for exam in self.exams.values())

    def as_json(self) -> dict[str, Any]:
        policies = {
            kind: exam.figures | {"missed": exam.missed, "steps": exam.steps}
            for kind, exam in self.exams.items()
        }
        return {"passed": self.passed, "minutes": self.minutes} | policies


class Course:
    """The time counts from here: references, workers and exams are all within it."""

    def __init__(
        self, options: Train, command: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._options, self._command, self._clock = options, command, clock
        self._began, self._minutes = clock(), options.minutes or DEFAULT_MINUTES
        character = character_of(options)
        paths = {kind: policy_path(character, kind, options.out) for kind in KINDS}
        self._begun = {kind for kind, path in paths.items() if options.resume and path.exists()}
        if options.resume and not self._begun:
            raise OlafError(f"{options.out}: no run to resume there")
        for kind in paths.keys() - self._begun:
            refuse_to_overwrite(paths[kind])
        self._bench = Bench(
            Motions(character), options.out, options.seed or 0, threads=cores(options)
        )
        self.result = Result()

    def run(self) -> Result:
        self.study(WALKS, _WALK_SHARE)
        self.study(STANDS, _STAND_SHARE)
        self.study(TAKES_KICKS, stop=not self._options.all_time)
        return self.result

    def study(self, level: Level, share: float = 1, stop: bool = True) -> None:
        """Train for at most a share of the whole time. With `stop`, a pass ends it sooner."""
        if self.result.interrupted:
            return
        options, kind, bench = self._options, level.kind, self._bench
        left = self._minutes - (self._clock() - self._began) / 60
        resume = kind in self._begun
        stage = replace(
            options,
            kind=kind,
            minutes=max(min(left, share * self._minutes), _LEAST),
            resume=resume,
            weight=options.weight
            if resume and not options.rewards
            else _FIRST_STEPS | options.weight,
        )
        bench.kinds = ("walk",) if kind == "walk" else KINDS
        self.result.exams[kind] = exam = Exam(level, bench)
        self.result.interrupted = not train(stage, self._command, self._clock, exam, stop)
        self.result.minutes = (self._clock() - self._began) / 60
        self._begun.add(kind)

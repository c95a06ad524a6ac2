"""`olaf train all`: walk, stand, then take kicks, so that there is soon a robot to try."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from olaf_core.errors import OlafError
from olaf_policy.observation import KINDS
from olaf_policy.policy import policy_path
from olaf_policy.reference import Motions
from olaf_training.acceptance import STANDS, TAKES_KICKS, WALKS, AcceptanceTest, Criteria
from olaf_training.checkpoint import checkpoint_path
from olaf_training.options import Train, TrainAll, Training
from olaf_training.plan import DEFAULT_MINUTES
from olaf_training.rewards import FIRST_POLICY
from olaf_training.train import character_of, cores, refuse_to_overwrite, train
from olaf_training.trials.trial import Series

_WALK_SHARE = 0.4  # of the time, at most, before standing has its turn
_STAND_SHARE = 0.15
_LEAST = 0.01  # minutes, which gives any policy one update


@dataclass
class Result:
    """Of the latest acceptance test of each policy."""

    tests: dict[str, AcceptanceTest] = field(default_factory=dict)
    minutes: float = 0.0
    interrupted: bool = False

    @property
    def passed(self) -> bool:
        return not self.interrupted and all(test.passed for test in self.tests.values())

    def as_json(self) -> dict[str, Any]:
        policies = {
            kind: test.figures | {"missed": test.missed, "steps": test.steps}
            for kind, test in self.tests.items()
        }
        return {"passed": self.passed, "minutes": self.minutes} | policies


class Pipeline:
    """Three training runs in one time budget, which also covers references, workers and tests."""

    def __init__(
        self, options: TrainAll, command: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._options, self._command, self._clock = options, command, clock
        self._began, self._minutes = clock(), options.minutes or DEFAULT_MINUTES
        character, out = character_of(options), options.folder
        paths = {kind: policy_path(character, kind, out) for kind in KINDS}
        self._begun = {k for k in KINDS if options.resume and checkpoint_path(paths[k]).exists()}
        if options.resume and not self._begun:
            raise OlafError(f"{out}: no checkpoint to resume there")
        for kind in paths.keys() - self._begun:
            refuse_to_overwrite(paths[kind])
        self._series = Series(Motions(character), out, options.seed or 0, threads=cores(options))
        self.result = Result()

    def run(self) -> Result:
        self.train_until(WALKS, _WALK_SHARE)
        self.train_until(STANDS, _STAND_SHARE)
        if self._options.all_time:
            self.train_until(replace(TAKES_KICKS, min_interval=float("inf")))
        else:
            self.train_until(TAKES_KICKS)
        return self.result

    def train_until(self, criteria: Criteria, share: float = 1) -> None:
        """Train until a test is passed, or for at most `share` of the whole time."""
        if self.result.interrupted:
            return
        options, kind = self._options, criteria.kind
        left = self._minutes - (self._clock() - self._began) / 60
        resume = kind in self._begun
        shared = {each.name: getattr(options, each.name) for each in fields(Training)}
        minutes = max(min(left, share * self._minutes), _LEAST)
        run = replace(Train(kind, **shared), out=options.folder, minutes=minutes, resume=resume)
        if options.rewards or not resume:
            weight, curriculum = FIRST_POLICY | options.weight, options.curriculum or "paced"
            run = replace(run, weight=weight, curriculum=curriculum)
        self.result.tests[kind] = test = AcceptanceTest(criteria, self._series)
        self.result.interrupted = not train(run, self._command, self._clock, test)
        self.result.minutes = (self._clock() - self._began) / 60
        self._begun.add(kind)

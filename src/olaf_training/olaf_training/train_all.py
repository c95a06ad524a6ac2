"""`olaf train all`: the stages of a recipe, in order, from where they were left."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from itertools import permutations
from pathlib import Path
from typing import Any

from olaf_core.errors import OlafError
from olaf_core.files import write_atomic
from olaf_motion.style import style_path
from olaf_policy.contract import contract_for
from olaf_policy.policy import open_network, policy_path
from olaf_policy.skills import travelling_skill
from olaf_training.acceptance import AcceptanceTest
from olaf_training.checkpoint import checkpoint_path, load_checkpoint
from olaf_training.options import Shared, Train, TrainAll
from olaf_training.plan import DEFAULT_MINUTES
from olaf_training.ranks import Ranks
from olaf_training.recipe import Stage, load_recipe
from olaf_training.tasks import task_named
from olaf_training.train import character_of, refuse_to_overwrite, train

_LEAST = 0.01  # minutes, which gives any policy one update
# Time kept for a stage's last test, in earlier stages' longest. Recovery's takes a little longer.
_TESTS_IN_HAND = 1.5


@dataclass
class Result:
    """Of the latest acceptance test of each policy, by its path within --out."""

    tests: dict[str, AcceptanceTest] = field(default_factory=dict)
    minutes: float = 0.0
    interrupted: bool = False

    @property
    def passed(self) -> bool:
        return not self.interrupted and all(test.passed for test in self.tests.values())

    def as_json(self) -> dict[str, Any]:
        policies = {
            name: test.figures | {"missed": test.missed, "steps": test.steps}
            for name, test in self.tests.items()
        }
        return {"passed": self.passed, "minutes": self.minutes} | policies


class Pipeline:
    """A stage trains its policy in place. One with `steps` leaves a copy in stages/ when it ends.

    That copy marks it as done, and later stages branch from it. The other stages share --minutes,
    which also covers references, workers and tests, and train on at each --resume until they pass.
    """

    def __init__(
        self, options: TrainAll, command: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._character = character = character_of(options)
        recipe = options.recipe or task_named(travelling_skill(character).name).recipe
        self._options, self._command, self._clock = replace(options, recipe=recipe), command, clock
        self._began, self._minutes = clock(), options.minutes or DEFAULT_MINUTES
        self._recipe = load_recipe(recipe)
        self.stages = [self._recipe.stage(name) for name in options.only] or self._recipe.stages
        self.result = Result()
        self._check()

    def run(self) -> Result:
        for stage in self.stages:
            if not (self.result.interrupted or self._is_done(stage)):
                self.train(stage)
        return self.result

    def train(self, stage: Stage) -> None:
        options, policy = self._options, self._policy(stage)
        if options.all_time and stage is self.stages[-1]:
            stage = stage.model_copy(update={"test_every": 1e15})
        if options.rewards:
            stage = stage.model_copy(update={"rewards": options.rewards})
        shared = {each.name: getattr(options, each.name) for each in fields(Shared)}
        shared |= {"out": policy.parent, "gait": stage.gait or options.gait}
        run = replace(Train(stage.skill, stage=stage, **shared), resume=self._has_begun(stage))
        if not run.resume and stage.starts_from:
            run = replace(run, start_from=self._result_of(self._recipe.stage(stage.starts_from)))
        if stage.steps:
            # One that has run to its end and failed its test gets a quarter more.
            more = stage.steps / 4 if run.resume and self._copy(stage).exists() else None
            run = replace(run, minutes=None, steps=more, tested=not self._successors(stage))
        else:
            longest = max((test.longest for test in self.result.tests.values()), default=0.0)
            left = self._minutes - (self._clock() - self._began) / 60 - _TESTS_IN_HAND * longest
            run = replace(run, minutes=max(min(left, stage.time_share * self._minutes), _LEAST))
        test = train(run, self._command, self._clock, partners=options.folder)
        self.result.minutes = (self._clock() - self._began) / 60
        if test is None:
            self.result.interrupted = True
            return
        if run.tested:
            self.result.tests[str(Path(stage.folder or "", stage.skill))] = test
        if stage.steps and Ranks().writes:
            copy = self._copy(stage)
            write_atomic(checkpoint_path(copy), checkpoint_path(policy).read_bytes())
            write_atomic(copy, policy.read_bytes())
        Ranks().all_agree(True)

    def _check(self) -> None:
        """Everything that can be refused before any work starts."""
        options = self._options
        if (options.minutes or options.all_time) and all(stage.steps for stage in self.stages):
            raise OlafError(f"the recipe {options.recipe} counts steps, and takes no --minutes")
        for stage in self.stages:
            self._check_stage(stage)
        self._check_gaits()
        policies = {self._policy(stage) for stage in self.stages}
        begun = {policy for policy in policies if checkpoint_path(policy).exists()}
        if options.resume and not any(options.folder.rglob("*.checkpoint.npz")):
            raise OlafError(f"{options.folder}: no checkpoint to resume there")
        for policy in sorted(policies - begun if options.resume else policies):
            refuse_to_overwrite(policy)
        for policy in sorted(begun):
            run = load_checkpoint(checkpoint_path(policy))[0]
            last = run.stage
            if (last.steps or run.quiet) and not any(map(last.same_as, self._recipe.stages)):
                raise OlafError(
                    f"{policy} is from a stage '{last.name}' that the recipe {options.recipe} does "
                    "not have, and would unlearn it; give the --recipe that it began with"
                )

    def _check_gaits(self) -> None:
        """The policies that end up in one folder are used together, so they share a gait."""
        last = [stage for stage in self._recipe.stages if not self._successors(stage)]
        for one, other in permutations(last, 2):
            gaits = {stage.gait or style_path(self._character).stem for stage in (one, other)}
            if one.gait and one.folder == other.folder and len(gaits) > 1:
                raise OlafError(
                    f"stage '{one.name}': its gait '{one.gait}' is not that of '{other.name}', "
                    "whose folder it shares; give it a `folder` of its own"
                )

    def _check_stage(self, stage: Stage) -> None:
        character = self._character
        observed = contract_for(character, stage.skill).observation  # if the skill suits him
        if stage.gait:
            character.with_gait(stage.gait)
        if stage.focus:
            task_named(stage.skill).check_focus(character, stage.focus)
        if not stage.starts_from:
            return
        source = self._recipe.stage(stage.starts_from)
        if not set(contract_for(character, source.skill).observation) <= set(observed):
            raise OlafError(
                f"starts_from of '{stage.name}': '{source.name}' is a {source.skill} policy, "
                f"which observes what {stage.skill} does not"
            )
        if source not in self.stages and not self._result_of(source).exists():
            raise OlafError(f"stage {stage.name} starts from {source.name}; train that first")

    def _policy(self, stage: Stage) -> Path:
        return policy_path(
            self._character, stage.skill, self._options.folder / (stage.folder or "")
        )

    def _copy(self, stage: Stage) -> Path:
        return self._options.folder / "stages" / f"{stage.name}.onnx"

    def _result_of(self, stage: Stage) -> Path:
        return self._copy(stage) if stage.steps else self._policy(stage)

    def _is_done(self, stage: Stage) -> bool:
        if not self._options.resume:
            return False
        if not stage.steps:
            current = self._current(stage)
            return bool(current and any(map(current.same_as, self._successors(stage))))
        if not self._copy(stage).exists():
            return False
        if self._successors(stage):
            return True
        verdict = open_network(self._policy(stage))[1].provenance.verdict
        return bool(verdict and verdict.status == "passed")

    def _successors(self, stage: Stage) -> list[Stage]:
        """The later stages that replace its policy."""
        same = [each for each in self._recipe.stages if self._policy(each) == self._policy(stage)]
        return same[[each.name for each in same].index(stage.name) + 1 :]

    def _current(self, stage: Stage) -> Stage | None:
        """The stage that last trained this one's policy."""
        checkpoint = checkpoint_path(self._policy(stage))
        return load_checkpoint(checkpoint)[0].stage if checkpoint.exists() else None

    def _has_begun(self, stage: Stage) -> bool:
        """A stage without `steps` also takes up a policy that was trained with no recipe."""
        if not (current := self._current(stage)):
            return False
        is_foreign = not any(map(current.same_as, self._recipe.stages))
        return current.same_as(stage) or (is_foreign and not stage.steps)

"""What a training run is to do, from its stage and the policy that it starts from."""

from typing import Any, Literal

from pydantic import model_validator

from olaf_core.character import Character
from olaf_core.documents import Document, Section, validate
from olaf_core.errors import OlafError, unknown_name
from olaf_policy.contract import Contract, Metadata, Provenance, Verdict, contract_for, mismatch
from olaf_training.options import Train
from olaf_training.presets import preset_stage, released_stage, stage_from_commands
from olaf_training.recipe import Stage
from olaf_training.tasks import task_named

DEFAULT_MINUTES = 30.0


class Budget(Section):
    """The span of the policy's total minutes or steps that this run covers."""

    unit: Literal["minutes", "steps"]
    start: float
    end: float


class Training(Section):
    """A policy's recipe and how far it got, which is all that a fine-tune needs to go on."""

    stages: tuple[Stage, ...]  # that led to the policy; the last is the current one
    stage_start: int = 0  # the policy's steps when that began
    weights: dict[str, float]  # of the rewards, as adapted
    push: float = 0.0  # m/s

    @property
    def stage(self) -> Stage:
        return self.stages[-1]

    @property
    def quiet(self) -> bool:
        return bool(self.weights.get("touch_down"))


class Run(Document, Training):
    """The header of a checkpoint."""

    contract: Contract
    provenance: Provenance
    budget: Budget

    @model_validator(mode="before")
    @classmethod
    def _from_release_0_1(cls, data: Any) -> Any:
        """Its checkpoints have only the weights, and whether the run was a quiet one."""
        if isinstance(data, dict) and "stages" not in data:
            data, made = dict(data), data["provenance"]
            stage = stage_from_commands(data["contract"]["kind"], made["commands"])
            quiet, push = data.pop("quiet", False), data.pop("hardest_push", None)
            data["stages"] = [released_stage(stage.skill, data["weights"], quiet, stage.robots)]
            data["push"] = push or 0.0
        return data

    @property
    def training(self) -> Training:
        return Training(**{name: getattr(self, name) for name in Training.model_fields})

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        budget = self.budget
        done = float(getattr(self.provenance, budget.unit)) - budget.start
        return min(done / (budget.end - budget.start), 1.0)

    def after(self, minutes: float, steps: int, weights: dict[str, float], push: float) -> "Run":
        made = self.provenance
        totals = {"minutes": round(made.minutes + minutes, 3), "steps": made.steps + steps}
        made = made.model_copy(update=totals)
        return self.model_copy(update={"provenance": made, "weights": dict(weights), "push": push})

    def judged(self, verdict: Verdict) -> "Run":
        made = self.provenance.model_copy(update={"verdict": verdict})
        return self.model_copy(update={"provenance": made})


def training_of(source: Run | Metadata) -> Training:
    if isinstance(source, Run):
        return source.training
    if source.training:
        return validate(source.training, Training, "the policy's recipe")
    stage = stage_from_commands(source.contract.kind, source.provenance.commands)
    return Training(stages=(stage,), weights=stage.first_weights({}))


def plan(options: Train, character: Character, command: str, source: Run | Metadata | None) -> Run:
    """`source` is the checkpoint or else the policy to start from."""
    contract, terms = contract_for(character, options.kind), task_named(options.kind).terms
    for name in options.weight:
        if name not in terms:
            raise OlafError(f"--weight: {unknown_name('reward', name, terms)}")
    same_skill = bool(source and source.contract.kind == options.kind)
    if source and same_skill:
        _check_fit(options, character, source.contract, contract)
    made = source.provenance if source else Provenance(commands=(), seed=0, minutes=0, steps=0)
    seed = made.seed if options.seed is None else options.seed
    commands = made.commands if made.commands[-1:] == (command,) else (*made.commands, command)
    verdict = made.verdict if same_skill else None
    training = _training(options, training_of(source) if source else None, made.steps)
    if training.stage.focus:
        task_named(options.kind).check_focus(character, training.stage.focus)
    return Run(
        format=Run.FORMAT,
        contract=contract,
        provenance=made.model_copy(update={"commands": commands, "seed": seed, "verdict": verdict}),
        budget=_budget(options, made, source, training.stage_start),
        **dict(training),
    )


def _check_fit(options: Train, character: Character, found: Contract, needed: Contract) -> None:
    if misfit := mismatch(found, needed, any_gait=not options.resume):
        hint = "; give the --gait that it began with, or fine-tune it with --from"
        raise OlafError(
            f"{options.start_from or options.folder}: the checkpoint does not fit "
            f"{character.name}: {misfit.text}{hint if misfit.field == 'gait_hash' else ''}"
        )


def _training(options: Train, before: Training | None, steps: int) -> Training:
    """Unless a stage or --rewards is given, the source's own stage goes on where it was."""
    own = before if before and before.stage.skill == options.kind else None
    if own and (own.stage.same_as(options.stage) if options.stage else not options.rewards):
        stage, earlier, start = options.stage or own.stage, own.stages[:-1], own.stage_start
    else:
        stage = options.stage or preset_stage(options.kind, options.rewards or "default")
        earlier, start = before.stages if before else (), steps
    robots = options.robots or (own.stage if own and not options.stage else stage).robots
    stage = stage.with_weights(options.weight).model_copy(update={"robots": robots})
    stage = stage.model_copy(update={"focus": options.focus or stage.focus})
    return Training(
        stages=(*earlier, stage),
        stage_start=start,
        weights=stage.first_weights(own.weights if own else {}),
        push=before.push if before else 0.0,
    )


def _budget(
    options: Train, made: Provenance, source: Run | Metadata | None, stage_start: int
) -> Budget:
    if options.steps:
        return Budget(unit="steps", start=made.steps, end=made.steps + options.steps)
    if options.stage and options.stage.steps:
        return Budget(unit="steps", start=stage_start, end=stage_start + options.stage.steps)
    if options.resume and isinstance(source, Run) and not options.minutes:
        if source.progress >= 1:
            raise OlafError(f"the run in {options.folder} is finished; add --minutes to train on")
        return source.budget
    end = made.minutes + (options.minutes or DEFAULT_MINUTES)
    return Budget(unit="minutes", start=made.minutes, end=end)

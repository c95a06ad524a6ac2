"""What a training run is to do, from its options and the checkpoint that it starts from."""

from typing import Any, Literal

from pydantic import computed_field, model_validator

from olaf_core.character import Character
from olaf_core.documents import Document, Section
from olaf_core.errors import OlafError, unknown_name
from olaf_policy.contract import (
    Contract,
    Metadata,
    Provenance,
    Recipe,
    Verdict,
    contract_for,
    mismatch,
)
from olaf_training.options import Train
from olaf_training.rewards import TERMS, weights_for
from olaf_training.stored_recipes import implied_curriculum, recipe_from_commands

DEFAULT_MINUTES = 30.0
DEFAULT_ROBOTS = 512


class Budget(Section):
    """The span of the policy's total minutes or steps that this run covers."""

    unit: Literal["minutes", "steps"]
    start: float
    end: float


class Run(Document, Recipe):
    """The header of a checkpoint."""

    contract: Contract
    provenance: Provenance
    budget: Budget

    @model_validator(mode="before")
    @classmethod
    def _name_the_curriculum(cls, data: Any) -> Any:
        """A checkpoint from release 0.1 has only `quiet`."""
        if isinstance(data, dict) and isinstance(data.get("weights"), dict):
            data = dict(data)
            data.setdefault(
                "curriculum", implied_curriculum(data["weights"], data.pop("quiet", False))
            )
        return data

    @computed_field  # type: ignore[prop-decorator]
    @property
    def quiet(self) -> bool:
        return self.curriculum == "quiet"

    @property
    def recipe(self) -> Recipe:
        return Recipe(**{name: getattr(self, name) for name in Recipe.model_fields})

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        budget = self.budget
        done = float(getattr(self.provenance, budget.unit)) - budget.start
        return min(done / (budget.end - budget.start), 1.0)

    def after(self, minutes: float, steps: int, hardest_push: float | None = None) -> "Run":
        made = self.provenance
        totals = {"minutes": round(made.minutes + minutes, 3), "steps": made.steps + steps}
        made = made.model_copy(update=totals)
        return self.model_copy(update={"provenance": made, "hardest_push": hardest_push})

    def judged(self, verdict: Verdict) -> "Run":
        made = self.provenance.model_copy(update={"verdict": verdict})
        return self.model_copy(update={"provenance": made})


def plan(options: Train, character: Character, command: str, source: Run | Metadata | None) -> Run:
    """`source` is the checkpoint or else the policy to start from, whose recipe is inherited."""
    contract = contract_for(character, options.kind)
    for name in options.weight:
        if name not in TERMS:
            raise OlafError(f"--weight: {unknown_name('reward', name, TERMS)}")
    if source and (found := mismatch(source.contract, contract, any_gait=not options.resume)):
        hint = "; give the --gait that it began with, or fine-tune it with --from"
        raise OlafError(
            f"{options.start_from or options.folder}: the checkpoint does not fit "
            f"{character.name}: {found.text}{hint if found.field == 'gait_hash' else ''}"
        )
    made = source.provenance if source else Provenance(commands=(), seed=0, minutes=0, steps=0)
    if options.steps:
        budget = Budget(unit="steps", start=made.steps, end=made.steps + options.steps)
    elif options.resume and isinstance(source, Run) and not options.minutes:
        if source.progress >= 1:
            raise OlafError(f"the run in {options.folder} is finished; add --minutes to train on")
        budget = source.budget
    else:
        end = made.minutes + (options.minutes or DEFAULT_MINUTES)
        budget = Budget(unit="minutes", start=made.minutes, end=end)
    replayed = recipe_from_commands(options.kind, made.commands)
    inherited = (source and source.recipe) or replayed
    weights, curriculum = inherited.weights, inherited.curriculum
    if options.rewards:
        weights = weights_for(options.kind, options.rewards)
        curriculum = "quiet" if options.rewards == "quiet" else "scheduled"
    seed = made.seed if options.seed is None else options.seed
    return Run(
        format=Run.FORMAT,
        contract=contract,
        provenance=made.model_copy(update={"commands": (*made.commands, command), "seed": seed}),
        budget=budget,
        weights=weights | options.weight,
        curriculum=options.curriculum or curriculum,
        robots=options.robots or inherited.robots or replayed.robots or DEFAULT_ROBOTS,
        hardest_push=inherited.hardest_push,
    )

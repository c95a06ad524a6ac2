"""What a training run is to do, from its options and the checkpoint that it starts from."""

from typing import Literal

from olaf_core.character import Character
from olaf_core.documents import Document, Section
from olaf_core.errors import OlafError, unknown_name
from olaf_policy.contract import Contract, Provenance, contract_for, mismatch
from olaf_training.options import Train
from olaf_training.rewards import TERMS, weights_for

DEFAULT_MINUTES = 30.0


class Budget(Section):
    """The span of the policy's total minutes or steps that this run covers."""

    unit: Literal["minutes", "steps"]
    start: float
    end: float


class Run(Document):
    contract: Contract
    provenance: Provenance
    weights: dict[str, float]  # of the rewards
    budget: Budget
    hardest_push: float | None = None  # of the last lesson
    quiet: bool = False  # whether it has the lessons and the optimiser of `--rewards quiet`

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


def plan(
    options: Train,
    character: Character,
    command: str,
    previous: Run | None,
    history: Provenance | None = None,
) -> Run:
    """`history` is that of a starting policy which has no checkpoint."""
    contract = contract_for(character, options.single_kind)
    for name in options.weight:
        if name not in TERMS:
            raise OlafError(f"--weight: {unknown_name('reward', name, TERMS)}")
    weights = weights_for(options.single_kind, options.rewards or "default")
    quiet = options.rewards == "quiet"
    made, budget = history or Provenance(commands=(), seed=0, minutes=0, steps=0), None
    if previous:
        made, found = previous.provenance, previous.contract
        if options.resume:
            weights = weights if options.rewards else previous.weights
            quiet = quiet if options.rewards else previous.quiet
            budget = None if options.minutes or options.steps else previous.budget
        else:
            found = found.model_copy(update={"gait_hash": contract.gait_hash})
        if problem := mismatch(found, contract):
            source = options.start_from or options.out
            if problem.startswith("gait_hash"):
                problem += "; give the --gait that it began with, or fine-tune it with --from"
            raise OlafError(f"{source}: the checkpoint does not fit {character.name}: {problem}")
        if budget and previous.progress >= 1:
            raise OlafError(f"the run in {options.out} is finished; add --minutes to train longer")
    if options.steps:
        budget = Budget(unit="steps", start=made.steps, end=made.steps + options.steps)
    end = made.minutes + (options.minutes or DEFAULT_MINUTES)
    seed = made.seed if options.seed is None else options.seed
    return Run(
        format=Run.FORMAT,
        contract=contract,
        provenance=made.model_copy(update={"commands": (*made.commands, command), "seed": seed}),
        weights=weights | options.weight,
        budget=budget or Budget(unit="minutes", start=made.minutes, end=end),
        hardest_push=previous.hardest_push if previous else None,
        quiet=quiet,
    )

"""Reasons not to arm a real robot, though its policies load and run in simulation."""

import json
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from olaf_core.character import CHARACTER_FILE, Character
from olaf_core.errors import OlafError
from olaf_core.placeholders import placeholders_of
from olaf_motion.style import style_path
from olaf_policy.contract import Contract, Provenance
from olaf_policy.dynamics import Dynamics, material_changes
from olaf_policy.policy import Policy, UnusablePolicy, load_policies


class Objection(NamedTuple):
    problem: str
    remedy: str


def objections(character: Character, policies: Mapping[str, Policy]) -> list[str]:
    """Why this character must not be armed on hardware with these policies, each with its remedy.

    The causes are an import's placeholder values, a policy that did not pass its acceptance test,
    and actuators, limits or masses that have changed materially since a policy was trained.
    """
    found = [*to_placeholders(character), *to_policies(character, policies)]
    return [f"{problem}; {remedy}" for problem, remedy in found]


def warn(character: Character, folder: Path | None = None) -> None:
    """Print the objections on standard error, for a command that runs without the policies."""
    policies: dict[str, Policy] = {}
    with suppress(OlafError):  # whatever needs a policy says why it does not load
        policies = load_policies(character, folder, left_out=print_left_out)
    own = [kind for kind, policy in policies.items() if folder and policy.path.parent != folder]
    if own and folder and not folder.is_relative_to(character.folder):
        print(f"{folder} lacks {', '.join(own)}, so he uses his own.", file=sys.stderr)
    print_warnings(objections(character, policies))


def print_left_out(error: UnusablePolicy) -> None:
    print(f"warning: he runs without one of his skills: {error}", file=sys.stderr)


def print_warnings(found: list[str]) -> None:
    for objection in found:
        print(f"warning: not fit for a real robot: {objection}", file=sys.stderr)


def to_placeholders(character: Character) -> Iterator[Objection]:
    if guesses := placeholders_of(character):
        yield Objection(
            f"{character.name} has placeholder values from its import: "
            + " ".join(f"({number}) {guess}" for number, guess in enumerate(guesses, 1)),
            f"correct or confirm each, then write `placeholders: []` in "
            f"{character.folder / CHARACTER_FILE}",
        )


def to_policies(character: Character, policies: Mapping[str, Policy]) -> Iterator[Objection]:
    """The walk comes first, since it is to be trained first."""
    whose = ["--character", str(character.folder), "--gait", style_path(character).stem]
    for kind in sorted(policies, reverse=True):
        path, metadata = policies[kind].path, policies[kind].metadata
        train, verdict = ["olaf", "train", kind, *whose], metadata.provenance.verdict
        trained = trained_on(metadata.contract, metadata.provenance)
        if changes := material_changes(trained or {}, character):
            command = shlex.join([*train, "--from", str(path), "--out", "runs/refit"])
            yield Objection(
                f"{path} is stale, since after its training {', '.join(changes)}",
                f"fine-tune it with `{command}`, and give --policies runs/refit",
            )
        if verdict and verdict.status != "passed":
            command = shlex.join([*train, "--out", str(path.parent), "--resume", "--minutes", "10"])
            problem = {
                "failed": f"failed its acceptance test: it {verdict.summary}",
                "untested": "was saved during training, and has had no acceptance test",
            }[verdict.status]
            yield Objection(f"{path} {problem}", f"train on with `{command}`")


def trained_on(contract: Contract, provenance: Provenance) -> Dynamics | None:
    """The dynamics that a policy learnt, or None if that cannot be known.

    Files from release 0.1 do not hold them. But one whose last command names no `--character` was
    trained on the packaged Olaf, whose values of then are in olaf_0_1.json. That covers every
    policy in a copy of that release's Olaf folder.
    """
    if contract.dynamics is not None or not provenance.commands:
        return contract.dynamics
    if "--character" in provenance.commands[-1]:
        return None
    released: Dynamics = json.loads(Path(__file__).with_name("olaf_0_1.json").read_bytes())
    return released if tuple(released["gain"]) == contract.joints else None

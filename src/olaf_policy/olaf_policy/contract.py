"""What a policy assumes about its robot. It travels in the ONNX file, and is checked at load."""

from typing import Any, Literal, NamedTuple

import numpy as np

from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.documents import Document, Section
from olaf_core.errors import OlafError
from olaf_hardware.gate import CUT_OFF
from olaf_policy.dynamics import Dynamics, dynamics_of
from olaf_policy.skills import skill_named, skills_of
from olaf_policy.skills.skill import LEAD
from olaf_policy.tracker import ACTION_SCALE

METADATA_KEY = "olaf"


class Contract(Section):
    """A policy loads only if every field matches, except `dynamics`, which `fitness` judges."""

    kind: str  # the skill
    joints: tuple[str, ...]
    kp: dict[str, float]
    kd: dict[str, float]
    joint_ranges: dict[str, tuple[float, float]]
    rate_hz: float
    filter_hz: float
    lead_s: float
    action_scale: float
    observation: tuple[tuple[str, int], ...]
    command_ranges: dict[str, tuple[float, float]]
    stance: dict[str, float]
    gait_hash: str  # the skill's fingerprint
    dynamics: Dynamics | None = None


class Verdict(Section):
    """The result of the acceptance test with which a training run ends."""

    status: Literal["untested", "failed", "passed"]
    bars: tuple[str, ...]  # the figures that it is judged on
    summary: str = ""


class Provenance(Section):
    """How the policy was made."""

    commands: tuple[str, ...]  # the first run, then each one that resumed it
    seed: int
    minutes: float
    steps: int
    verdict: Verdict | None = None


class Metadata(Document):
    """Files from release 0.1 have no `training`, `verdict` or `dynamics`."""

    contract: Contract
    provenance: Provenance
    training: dict[str, Any] | None = None  # its recipe and how far that got, for olaf_training
    sample_input: tuple[float, ...]
    sample_output: tuple[float, ...]


def contract_for(character: Character, kind: str) -> Contract:
    """The contract that a policy must have to run on this character."""
    body, commands = character.body, character.file.commands
    skill = skill_named(kind)
    if not skill.suits(character):
        has = ", ".join(skills_of(character))
        raise OlafError(f"the skill {kind} does not suit {character.name}, whose skills are {has}")

    def by_joint(values: Any) -> dict[str, Any]:
        return dict(zip(body.names, values.tolist(), strict=True))

    return Contract(
        kind=kind,
        joints=body.names,
        kp=by_joint(body.kp),
        kd=by_joint(body.kd),
        joint_ranges=by_joint(np.column_stack([body.lower, body.upper]).round(6)),
        rate_hz=1 / TICK,
        filter_hz=CUT_OFF,
        lead_s=LEAD,
        action_scale=ACTION_SCALE,
        observation=tuple(skill.layout(character).items()),
        command_ranges=skill.command_ranges(character) | commands.neck,
        stance=character.file.stance.model_dump(),
        gait_hash=skill.fingerprint(character),
        dynamics=dynamics_of(character),
    )


class Mismatch(NamedTuple):
    field: str  # of the contract
    text: str


def mismatch(found: Contract, needed: Contract, any_gait: bool = False) -> Mismatch | None:
    """The first difference that keeps a policy from loading."""
    for field in Contract.model_fields:
        has, needs, what = getattr(found, field), getattr(needed, field), field
        if has == needs or field == "dynamics" or (any_gait and field == "gait_hash"):
            continue
        if field == "observation" and set(has) <= set(needs):
            continue  # a policy is fed the blocks that it names
        if isinstance(has, dict):
            key = next(key for key in needs | has if has.get(key) != needs.get(key))
            has, needs, what = has.get(key), needs.get(key), f"{field} of {key}"
        return Mismatch(field, f"{what} is {has} in the policy, but {needs} here")
    return None

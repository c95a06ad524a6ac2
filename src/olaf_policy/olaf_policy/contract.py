"""What a policy assumes about its robot. It travels in the ONNX file, and is checked at load."""

import hashlib
import json
from typing import Any, Literal, NamedTuple

import numpy as np

from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.documents import Document, Section
from olaf_hardware.gate import CUT_OFF
from olaf_motion.style import load_style
from olaf_policy.dynamics import Dynamics, dynamics_of
from olaf_policy.observation import Kind, layout
from olaf_policy.skills.skill import LEAD
from olaf_policy.tracker import ACTION_SCALE

METADATA_KEY = "olaf"

CurriculumName = Literal["scheduled", "paced", "quiet"]


class Contract(Section):
    """A policy loads only if every field matches, except `dynamics`, which `fitness` judges."""

    kind: Kind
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
    gait_hash: str
    dynamics: Dynamics | None = None


class Verdict(Section):
    """The result of the acceptance test with which a training run ends."""

    status: Literal["untested", "failed", "passed"]
    bars: tuple[str, ...]  # the figures that it is judged on
    summary: str = ""


class Recipe(Section):
    """The settings of a policy's last training run, which a fine-tune inherits."""

    weights: dict[str, float]  # of the rewards
    curriculum: CurriculumName
    robots: int | None = None
    hardest_push: float | None = None  # m/s, that the curriculum had reached


class Provenance(Section):
    """How the policy was made."""

    commands: tuple[str, ...]  # the first run, then each one that resumed it
    seed: int
    minutes: float
    steps: int
    verdict: Verdict | None = None


class Metadata(Document):
    """Files from release 0.1 have no `recipe`, `verdict` or `dynamics`."""

    contract: Contract
    provenance: Provenance
    recipe: Recipe | None = None
    sample_input: tuple[float, ...]
    sample_output: tuple[float, ...]


def contract_for(character: Character, kind: Kind) -> Contract:
    """The contract that a policy must have to run on this character."""
    body, commands = character.body, character.file.commands
    moving = commands.velocity if kind == "walk" else commands.torso
    gait = json.dumps(load_style(character).contents(), sort_keys=True)
    if character.file.feedforward != "weight":
        gait += character.file.feedforward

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
        observation=tuple(layout(character, kind).items()),
        command_ranges=moving.model_dump() | commands.neck,
        stance=character.file.stance.model_dump(),
        # Standing imitates no gait, so a new style keeps the standing policy.
        gait_hash=hashlib.sha256(gait.encode()).hexdigest()[:16] if kind == "walk" else "",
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
        if isinstance(has, dict):
            key = next(key for key in needs | has if has.get(key) != needs.get(key))
            has, needs, what = has.get(key), needs.get(key), f"{field} of {key}"
        return Mismatch(field, f"{what} is {has} in the policy, but {needs} here")
    return None

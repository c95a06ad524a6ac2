"""What a policy assumes about its robot. It travels in the ONNX file, and is checked at load."""

import hashlib
import json
from typing import Any

import numpy as np

from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.documents import Document, Section
from olaf_hardware.gate import CUT_OFF
from olaf_motion.style import load_style
from olaf_policy.observation import Kind, layout
from olaf_policy.reference import LEAD
from olaf_policy.tracker import ACTION_SCALE

METADATA_KEY = "olaf"


class Contract(Section):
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


class Provenance(Section):
    """How the policy was made."""

    commands: tuple[str, ...]  # the first run, then each one that resumed it
    seed: int
    minutes: float
    steps: int


class Metadata(Document):
    contract: Contract
    provenance: Provenance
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
    )


def mismatch(found: Contract, needed: Contract) -> str | None:
    """The first difference, in words."""
    for field in Contract.model_fields:
        has, needs = getattr(found, field), getattr(needed, field)
        if has == needs:
            continue
        if isinstance(has, dict):
            key = next(key for key in needs | has if has.get(key) != needs.get(key))
            return f"{field} of {key} is {has.get(key)} in the policy, but {needs.get(key)} here"
        return f"{field} is {has} in the policy, but {needs} here"
    return None

"""`rise.yaml`: the motions that get a character up from the floor, and what they assume of him."""

import hashlib
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.documents import Document, Section, read_document
from olaf_core.errors import OlafError
from olaf_hardware.gate import CUT_OFF
from olaf_policy.contract import Provenance
from olaf_policy.dynamics import Dynamics, dynamics_of, material_changes

RISE_FILE = "rise.yaml"
SHORTEST_MOVE = 0.1  # s

_JUDGED_APART = ("shapes", "dynamics")  # a change of these only keeps a real robot from rising


class RiseContract(Section):
    """The motions load only if every field matches, except `shapes` and `dynamics`."""

    joints: tuple[str, ...]
    kp: dict[str, float]
    kd: dict[str, float]
    joint_ranges: dict[str, tuple[float, float]]
    rate_hz: float
    filter_hz: float
    stance: dict[str, float]
    shapes: str  # a digest of the solid shapes, on which he lies and rolls
    dynamics: Dynamics


class Keyframe(Section):
    seconds: Annotated[float, Field(ge=SHORTEST_MOVE, le=5)]  # that the move to it takes
    angles: tuple[float, ...]  # rad, of the contract's joints


class Motion(Section):
    """It begins and ends in the crouch, the lowest pose of a rest."""

    name: str  # of the way that he lies, for the reader
    up: tuple[float, float, float]  # the way that he lies: the vertical, in the torso's frame
    keyframes: Annotated[tuple[Keyframe, ...], Field(min_length=1, max_length=16)]
    return_seconds: Annotated[float, Field(ge=SHORTEST_MOVE, le=5)]  # back to the crouch

    @model_validator(mode="after")
    def _up_is_a_direction(self) -> Self:
        if abs(np.linalg.norm(self.up) - 1) > 0.01:
            raise ValueError("up must have a length of 1")
        return self


class RiseFile(Document):
    motions: Annotated[tuple[Motion, ...], Field(min_length=1, max_length=32)]
    provenance: Provenance
    contract: RiseContract
    tested: str = ""  # the `digest` of the motions that the verdict is about

    @model_validator(mode="after")
    def _every_joint_has_an_angle_in_its_range(self) -> Self:
        joints, ranges = self.contract.joints, self.contract.joint_ranges
        for motion in self.motions:
            for keyframe in motion.keyframes:
                where = f"each keyframe of '{motion.name}'"
                if len(keyframe.angles) != len(joints):
                    raise ValueError(f"{where} must have {len(joints)} angles")
                for joint, angle in zip(joints, keyframe.angles, strict=True):
                    low, high = ranges.get(joint, (angle, angle))
                    if not low <= angle <= high:
                        raise ValueError(f"{where} must keep {joint} from {low:g} to {high:g} rad")
        return self


def digest(motions: Sequence[Motion]) -> str:
    played = "".join(motion.model_dump_json(exclude={"name"}) for motion in motions)
    return hashlib.sha256(played.encode()).hexdigest()[:16]


def rise_contract(character: Character) -> RiseContract:
    body, model = character.body, character.model
    ranges = np.column_stack([body.lower, body.upper]).round(6)
    solid = model.geom_contype + model.geom_conaffinity > 0
    fields = model.geom_type[:, None], model.geom_size, model.geom_pos, model.geom_quat
    shapes = np.rint(np.hstack(fields)[solid] * 1e4).astype("<i8")
    return RiseContract(
        joints=body.names,
        kp=dict(zip(body.names, body.kp.tolist(), strict=True)),
        kd=dict(zip(body.names, body.kd.tolist(), strict=True)),
        joint_ranges=dict(zip(body.names, ranges.tolist(), strict=True)),
        rate_hz=1 / TICK,
        filter_hz=CUT_OFF,
        stance=character.file.stance.model_dump(),
        shapes=hashlib.sha256(shapes.tobytes()).hexdigest()[:16],
        dynamics=dynamics_of(character),
    )


def find_rise(character: Character, folder: Path | None = None) -> Path:
    """The file in `folder` if there is one, and else the character's own."""
    if folder and (folder / RISE_FILE).exists():
        return folder / RISE_FILE
    return character.folder / "policies" / RISE_FILE


def load_rise(character: Character, folder: Path | None = None) -> RiseFile:
    """Raises an `OlafError`, with the remedy, unless there is a file that fits the character."""
    path, remedy = find_rise(character, folder), _search_with(character)
    if not path.exists():
        raise OlafError(
            f"{character.name} has no motions for getting up; stand him up by hand, or {remedy}"
        )
    try:
        file = read_document(path, RiseFile)
    except OlafError as error:
        raise OlafError(f"{error}; {remedy}") from None
    needed = rise_contract(character)
    for field in RiseContract.model_fields:
        has, needs, what = getattr(file.contract, field), getattr(needed, field), field
        if has == needs or field in _JUDGED_APART:
            continue
        if isinstance(has, dict):
            key = next(key for key in needs | has if has.get(key) != needs.get(key))
            has, needs, what = has.get(key), needs.get(key), f"{field} of {key}"
        raise OlafError(
            f"{path} does not fit {character.name}: {what} is {has} in the file, "
            f"but {needs} here; {remedy}"
        )
    return file


def unfitness(character: Character, file: RiseFile) -> str:
    """Why a real robot must not play these motions, with the remedy; empty if it may."""
    changes = material_changes(file.contract.dynamics, character)
    if file.contract.shapes != rise_contract(character).shapes:
        changes.append("his solid shapes changed")
    verdict = file.provenance.verdict
    if changes:
        problem = f"is stale, since after its search {', '.join(changes)}"
    elif verdict is None or verdict.status == "untested":
        problem = "has had no acceptance test under his policies"
    elif file.tested != digest(file.motions):
        problem = "was edited after its acceptance test"
    elif verdict.status == "failed":
        problem = f"failed its acceptance test: he {verdict.summary}"
    else:
        return ""
    return f"{RISE_FILE} {problem}; {_search_with(character)}, or add --retest to keep these"


def _search_with(character: Character) -> str:
    command = shlex.join(["olaf", "train", "rise", "--character", str(character.folder)])
    return f"search for motions with `{command}`"

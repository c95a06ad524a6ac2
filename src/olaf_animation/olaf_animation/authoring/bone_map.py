"""Bone maps: files that say which bone of a capture moves which channels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator

from olaf_animation.authoring.bvh import Bone
from olaf_animation.channels import Channels
from olaf_core import Array
from olaf_core.documents import Document, Section, Text
from olaf_core.errors import OlafError, unknown_name

BONE_MAP_FILE = "bones.yaml"
AXES = ("x", "y", "z", "-x", "-y", "-z")


def axis_name(name: Any) -> str:
    axis = str(name).strip().lower().removeprefix("+")
    if axis not in AXES:
        raise ValueError(unknown_name("axis", name, AXES))
    return axis


def direction(axis: str) -> Array:
    return np.vstack([np.eye(3), -np.eye(3)])[AXES.index(axis)]


Axis = Annotated[str, BeforeValidator(axis_name)]
Factor = Annotated[float, Field(ge=-100, le=100)]
Names = Annotated[
    tuple[Text, ...],
    Field(min_length=1, max_length=50),
    BeforeValidator(lambda names: names if isinstance(names, list) else [names]),
]


class BoneEntry(Section):
    bone: Names  # the first that the capture has
    channels: Names
    gain: Factor = 1.0
    offset: dict[str, Factor] = Field(default_factory=dict)  # rad or m, by channel


class BoneMap(Document):
    up: Axis | None = None  # by default, as the skeleton stands
    forward: Axis | None = None
    scale: PositiveFloat | None = None  # m of the robot, for a unit of the file
    rest_frame: PositiveInt | None = None  # counted from 1; by default the skeleton's own rest pose
    bones: Annotated[tuple[BoneEntry, ...], Field(max_length=200)] = ()
    feet: tuple[Text, Text] | None = None  # the left and the right, whose steps become his

    @model_validator(mode="after")
    def _one_bone_a_channel(self) -> Self:
        named = [name.lower() for entry in self.bones for name in entry.channels]
        for name in named:
            if named.count(name) > 1:
                raise ValueError(f"bones: channel '{name}' is given twice")
        for entry in self.bones:
            for name in entry.offset:
                if name.lower() not in map(str.lower, entry.channels):
                    raise ValueError(f"offset: {unknown_name('channel', name, entry.channels)}")
        return self


@dataclass(frozen=True)
class ResolvedEntry:
    """An entry, resolved for one capture and one character."""

    bone: Bone
    offsets: dict[int, float]  # by the index of each channel that it moves
    gain: float


def link_bones(
    bone_map: BoneMap, bones: Sequence[Bone], channels: Channels, source: Path, strict: bool
) -> list[ResolvedEntry]:
    """Unless `strict`, entries whose bone is absent are left out."""
    links, valid = [], [bone.name for bone in bones]
    try:
        for entry in bone_map.bones:
            offsets = dict.fromkeys(map(channels.index, entry.channels), 0.0)
            offsets |= {channels.index(name): value for name, value in entry.offset.items()}
            if (last := max(offsets)) >= channels.topics.start:
                raise OlafError(f"'{channels.names[last]}' is no joint, so no bone can turn it")
            if bone := next(filter(None, (find_bone(name, bones) for name in entry.bone)), None):
                links.append(ResolvedEntry(bone, offsets, entry.gain))
            elif strict:
                raise OlafError(unknown_name("bone", entry.bone[0], valid))
        for name in bone_map.feet or ():
            if strict and not find_bone(name, bones):
                raise OlafError(f"feet: {unknown_name('bone', name, valid)}")
    except OlafError as error:
        raise OlafError(f"{source}: {error}") from None
    return links


def find_bone(name: str, bones: Sequence[Bone]) -> Bone | None:
    """The bone of exactly this name, or else the only one that is spelt much like it."""
    found = [bone for bone in bones if bone.name == name]
    found = found or [bone for bone in bones if plain(bone.name) == plain(name)]
    return only_bone(name, found)


def only_bone(name: str, found: Sequence[Bone]) -> Bone | None:
    if len(found) > 1:
        choices = " or ".join(f"'{bone.name}'" for bone in found)
        raise OlafError(f"bone '{name}' could be {choices}; give it in full in a bone map")
    return found[0] if found else None


def plain(name: str) -> str:
    """Without letter case, separators, or a rig's prefix such as `mixamorig:`."""
    return re.sub(r"[\W_]", "", name.rpartition(":")[2]).casefold()

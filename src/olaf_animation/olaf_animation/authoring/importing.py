"""A clip from a BVH file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from olaf_animation.authoring.bone_map import BONE_MAP_FILE, BoneMap, axis_name, link_bones
from olaf_animation.authoring.bvh import read_bvh
from olaf_animation.authoring.keyframes import reduce_motion
from olaf_animation.authoring.retarget import Retargeting
from olaf_animation.channels import Channels
from olaf_animation.check import Problem
from olaf_animation.clip import Clip
from olaf_animation.clip_file import MAX_DURATION
from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.documents import read_document
from olaf_core.errors import OlafError

POSE_LENGTH = 1.0  # s, for which a single frame is held


@dataclass(frozen=True)
class ImportedClip:
    clip: Clip
    up: str
    forward: str
    bones: dict[str, str]  # by channel
    limited: list[Problem]


def import_bvh(
    character: Character,
    path: Path,
    map_path: Path | None = None,
    up: str | None = None,
    forward: str | None = None,
) -> ImportedClip:
    """Without `map_path`, the character's own map applies to whichever of its bones are there."""
    capture, channels = read_bvh(path), Channels(character)
    length = (len(capture.frames) - 1) * capture.period or POSE_LENGTH
    if length > MAX_DURATION:
        raise OlafError(f"{path}: it lasts {length:g} s, and a clip at most {MAX_DURATION:g} s")
    source = map_path or character.folder / BONE_MAP_FILE
    if not map_path and not source.exists():
        raise OlafError(f"{character.name} has no {BONE_MAP_FILE}; give a bone map with --map")
    bone_map = read_document(source, BoneMap)
    try:
        given = {key: axis_name(axis) for key, axis in (("up", up), ("forward", forward)) if axis}
    except ValueError as error:
        raise OlafError(str(error)) from None
    links = link_bones(bone_map, capture.bones, channels, source, strict=map_path is not None)
    try:
        retargeting = Retargeting(character, capture, bone_map.model_copy(update=given), links)
        frames = retargeting.motion()
    except OlafError as error:
        raise OlafError(f"{path}: {error}") from None

    # The last tick shows the last frame, whatever the frame rate.
    ticks = np.arange(max(round(length / TICK), 1) + 1) * TICK / capture.period
    ticks[-1] = len(capture.frames) - 1
    motion = {name: np.interp(ticks, np.arange(len(each)), each) for name, each in frames.items()}
    keyframes, limited = reduce_motion(motion, channels)
    bones = {channels.names[index]: link.bone.name for link in links for index in link.offsets}
    if not keyframes:
        mapped = ", ".join(dict.fromkeys(bones.values()))
        raise OlafError(f"{path}: the mapped bones ({mapped}) move none of his channels")
    clip = Clip(path.stem.lower(), keyframes, description=f"Imported from {path.name}")
    return ImportedClip(clip, retargeting.up, retargeting.forward, bones, limited)

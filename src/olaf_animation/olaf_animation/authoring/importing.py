"""A clip from a BVH file, fitted to the character."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from olaf_animation import roles
from olaf_animation.authoring.actor import Actor
from olaf_animation.authoring.anatomy import recognise
from olaf_animation.authoring.bone_map import (
    BONE_MAP_FILE,
    BoneMap,
    ResolvedEntry,
    find_bone,
    link_bones,
)
from olaf_animation.authoring.bvh import Bone, Capture, read_bvh
from olaf_animation.authoring.fitting import Fitted, LegsCannotFollow, fit_motion
from olaf_animation.authoring.footfalls import find_footfalls
from olaf_animation.authoring.keyframes import Limited
from olaf_animation.authoring.retarget import Retargeting
from olaf_animation.channels import Channels
from olaf_animation.clip import Clip
from olaf_animation.clip_file import MAX_DURATION
from olaf_core.character import Character
from olaf_core.documents import read_document, validate
from olaf_core.errors import OlafError
from olaf_motion.footwork import FEET

_STILL_ANGLE = 1.0  # degrees within which a bone counts as not moving
_STILL_SHIFT = 0.01  # share of the longest bone, likewise


@dataclass(frozen=True)
class ImportedClip:
    clip: Clip
    up: str
    forward: str
    bones: dict[str, str]  # by channel
    limited: list[Limited]
    dropped: list[str]  # bones that move, with those below them, and move nothing of his
    slowed: float  # times as long as the actor took
    notes: list[str]  # what was guessed or left out, and how to overrule it


def import_bvh(
    character: Character,
    path: Path,
    map_path: Path | None = None,
    up: str | None = None,
    forward: str | None = None,
    *,
    rest_frame: int | None = None,
    steps: bool = True,
    start: float = 0.0,
    end: float | None = None,
) -> ImportedClip:
    """Only the bones in `map_path` are followed, if it is given.

    Otherwise bones are recognised by their names and play his roles, except where the character's
    own map has an entry. Without `steps`, or without feet, the clip leaves his legs alone.
    `start` and `end` choose a part of the capture, in s.
    """
    capture, channels = read_bvh(path), Channels(character)
    part = _part(capture, start, end, path)
    source = map_path or character.folder / BONE_MAP_FILE
    bone_map = read_document(source, BoneMap) if map_path or source.exists() else BoneMap(format=1)
    options = {"up": up or None, "forward": forward or None, "rest_frame": rest_frame}
    given = {key: value for key, value in options.items() if value is not None}
    checked = validate({"format": 1} | given, BoneMap, "the options")
    bone_map = bone_map.model_copy(update={key: getattr(checked, key) for key in given})
    links = link_bones(bone_map, capture.bones, channels, source, strict=map_path is not None)
    try:
        anatomy = recognise(capture.bones, _mapped_parts(bone_map, links, capture, channels))
        if not (links or anatomy.chest or anatomy.head or any(anatomy.arms) or anatomy.legs):
            names = ", ".join(bone.name for bone in capture.bones[:40])
            raise OlafError(f"no bone has a usual name ({names}); give a bone map with --map")
        actor = Actor(capture, anatomy, bone_map, part)
        on_legs = steps and bool(anatomy.legs) and bool(bone_map.feet or not map_path)

        def attempt(on_legs: bool) -> tuple[Retargeting, Fitted]:
            footfalls = find_footfalls(actor) if on_legs else []
            asked = Retargeting(character, actor, bone_map, stepping=bool(footfalls))
            asked.follow_map(links)
            if not map_path:
                asked.follow_roles()
            return asked, fit_motion(character, asked, actor.period, footfalls, on_legs)

        try:
            retargeting, fitted = attempt(on_legs)
        except LegsCannotFollow as error:
            actor.notes.append(f"the legs are left out: {error}")
            retargeting, fitted = attempt(on_legs := False)
    except OlafError as error:
        raise OlafError(f"{path}: {error}") from None

    bones = {channels.names[index]: bone.name for index, bone in retargeting.bones.items()}
    feet = [foot.descendants() for _, foot in actor.anatomy.legs if on_legs]
    bones |= {f"{side}_foot": foot[0].name for side, foot in zip(FEET, feet, strict=False)}
    dropped = _dropped(capture, [*retargeting.used, *(bone for foot in feet for bone in foot)])
    if not (fitted.clip.channels or fitted.clip.whole_body):
        mapped = ", ".join(dict.fromkeys(bones.values()))
        unused = f"; {', '.join(dropped)} would need a bone map (--map)" if dropped else ""
        raise OlafError(f"{path}: the mapped bones ({mapped}) move none of his channels{unused}")
    clip = replace(fitted.clip, name=path.stem.lower(), description=f"Imported from {path.name}")
    return ImportedClip(
        clip, actor.up, actor.forward, bones, fitted.limited, dropped, fitted.slowed, actor.notes
    )


def _part(capture: Capture, start: float, end: float | None, path: Path) -> range:
    """The frames from `start` to `end`."""
    length = (len(capture.frames) - 1) * capture.period
    until = length if end is None else min(end, length)
    if not 0 <= start <= until:
        raise OlafError(
            f"{path}: it lasts {length:g} s, so nothing is from {start:g} to {until:g} s"
        )
    if until - start > MAX_DURATION:
        raise OlafError(
            f"{path}: it lasts {until - start:g} s, and a clip at most {MAX_DURATION:g} s;"
            " --start and --end choose a part"
        )
    return range(round(start / capture.period), round(until / capture.period) + 1)


def _mapped_parts(
    bone_map: BoneMap, links: Sequence[ResolvedEntry], capture: Capture, channels: Channels
) -> dict[str, Bone]:
    """The parts of the actor that a map names, for `recognise`."""
    known = {}
    for link in links:
        for index in link.offsets:
            name = channels.names[index].lower()
            if index < 3:
                known["chest"] = link.bone
            elif channels.neck.start <= index < channels.neck.stop:
                known["head"] = link.bone
            elif name in roles.ARMS:
                known[name.rpartition("_")[0]] = link.bone
    for side, name in zip(FEET, bone_map.feet or (), strict=False):
        if foot := find_bone(name, capture.bones):
            known[f"{side}_foot"] = foot
    return known


def _dropped(capture: Capture, used: Collection[Bone]) -> list[str]:
    """The first moving bone of each branch that nothing follows."""
    covered = {link for bone in used for link in bone.lineage()}
    size = max(np.linalg.norm(bone.offset) for bone in capture.bones)
    spans, dropped = np.ptp(capture.frames, axis=0), []
    for bone in capture.bones:
        if bone not in covered and any(
            spans[column] > (_STILL_SHIFT * size if name.endswith("position") else _STILL_ANGLE)
            for name, column in bone.columns
        ):
            dropped.append(bone.name)
            covered.update(bone.descendants())
    return dropped

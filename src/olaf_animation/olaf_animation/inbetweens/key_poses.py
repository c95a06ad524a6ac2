"""Key poses, read from a file of poses or from a clip with few keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from olaf_animation.channels import Channels
from olaf_animation.clip import Clip, Cue
from olaf_animation.clip_file import MAX_CUES, Distance, Sound, Time, Value, read_clip
from olaf_animation.curves import Key, sample
from olaf_core import TICK
from olaf_core.documents import Document, Section, Text, read_document, top_keys
from olaf_core.errors import OlafError, unknown_name
from olaf_motion.footwork import FEET, LEG_CHANNELS, Foot

MOST_POSES = 200  # and keys of one channel


class Stance(NamedTuple):
    """Where a foot is at one time: where it would be if he stood at this place and heading."""

    time: float  # s
    place: tuple[float, ...]  # forward and left in m, and turn in rad


@dataclass(frozen=True)
class KeyPoses:
    clip: Clip  # in the character's own channels
    feet: Mapping[Foot, Sequence[Stance]]  # from time zero on, for each foot that moves


Place = Annotated[
    tuple[Distance, ...],
    Field(min_length=2, max_length=3),
    AfterValidator(lambda place: (*place, 0.0)[:3]),
]


class _Pose(Section):
    at: Time
    left_foot: Place | None = None
    right_foot: Place | None = None
    feet: Place | None = None
    channels: dict[str, Value]

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        """Every other key is a channel."""
        if not isinstance(data, dict):
            return data
        folded = {str(key).strip().lower(): value for key, value in data.items()}
        own = {key: folded.pop(key) for key in cls.model_fields.keys() & folded.keys()}
        return {"channels": folded} | own


class _PosesFile(Document):
    description: Text = ""
    sounds: Annotated[tuple[Sound, ...], Field(max_length=MAX_CUES)] = ()
    poses: Annotated[tuple[_Pose, ...], Field(min_length=1, max_length=MOST_POSES)]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for before, after in pairwise(self.poses):
            if after.at - before.at < TICK - 1e-9:
                raise ValueError(
                    f"poses: must be {TICK} s or more apart, but {after.at:g} s follows"
                    f" {before.at:g} s"
                )
        return self


def read_key_poses(path: Path, channels: Channels) -> KeyPoses:
    """In a file of poses, a channel that a pose leaves out is at home, and a foot stays put."""
    if "poses" not in top_keys(path):
        return key_poses(read_clip(path))
    file = read_document(path, _PosesFile)
    poses = [_Pose.model_validate({"at": 0})] * (file.poses[0].at > 0) + list(file.poses)
    homes = dict(zip(map(str.lower, channels.names), channels.home.tolist(), strict=True))
    homes |= dict.fromkeys(LEG_CHANNELS, 0.0)
    keys = {}
    for name in dict.fromkeys(name for pose in poses for name in pose.channels):
        if name not in homes:
            valid = [*homes, "at", "feet", "left_foot", "right_foot"]
            raise OlafError(f"{path}: poses: {unknown_name('channel', name, valid)}")
        keys[name] = [Key(pose.at, pose.channels.get(name, homes[name])) for pose in poses]
    clip = Clip(
        path.stem.lower(),
        channels={name: each for name, each in keys.items() if name not in LEG_CHANNELS},
        legs={name: each for name, each in keys.items() if name in LEG_CHANNELS},
        sounds=sorted(Cue(cue.at, cue.sound) for cue in file.sounds),
        description=file.description,
    )
    found = key_poses(clip)
    feet = dict(found.feet)
    for foot in FEET:
        stances = [Stance(0.0, (0.0, 0.0, 0.0))]
        for pose in poses:
            place = getattr(pose, f"{foot}_foot") or pose.feet or stances[-1].place
            stances.append(Stance(pose.at, place))
        if any(stances[1].place):
            raise OlafError(f"{path}: poses: at 0 s his feet are where he stands, at [0, 0]")
        if any(any(stance.place) for stance in stances):
            feet[foot] = stances[1:]
    if not (keys or feet):
        raise OlafError(f"{path}: poses: none of them moves a channel or a foot")
    return replace(found, feet=feet)


def key_poses(clip: Clip) -> KeyPoses:
    """A foot that is keyed forward or left, but neither steps nor rises, is placed by its keys."""
    legs, feet = dict(clip.legs), {}
    for foot in FEET:
        if f"{foot}_foot_up" in legs or any(step.foot == foot for step in clip.steps):
            continue
        ways = [legs.pop(f"{foot}_foot_{way}", [Key(0.0, 0.0)]) for way in ("forward", "left")]
        times = sorted({0.0, *(key.time for keys in ways for key in keys)})
        forward, left = (np.append(0, sample(keys, np.array(times[1:]))) for keys in ways)
        if forward.any() or left.any():
            places = zip(times, forward.tolist(), left.tolist(), strict=True)
            feet[foot] = [Stance(time, (x, y, 0.0)) for time, x, y in places]
    return KeyPoses(replace(clip, legs=legs), feet)

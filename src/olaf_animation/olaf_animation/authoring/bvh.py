"""Biovision hierarchy files, as Blender and motion-capture systems write them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from olaf_core import Array, rotations
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import read_text

MAX_BYTES = 50_000_000
MAX_BONES = 2000
MAX_RATE = 2000.0  # frames a second
MAX_VALUE = 1e9  # degrees or units of length
CHANNELS = tuple(f"{axis}{kind}" for kind in ("position", "rotation") for axis in "XYZ")

_MOTION = re.compile(r"^[^\S\n]*MOTION[^\S\n]*$", re.IGNORECASE | re.MULTILINE)
_COUNTS = re.compile(r"\s*Frames\s*:\s*(\S+)\s+Frame\s*Time\s*:\s*(\S+)", re.IGNORECASE)


@dataclass(eq=False)
class Bone:
    name: str
    parent: "Bone | None" = field(repr=False)
    offset: Array = field(default_factory=lambda: np.zeros(3))  # from the parent, at rest
    # Each of its channels, with that channel's place in a frame.
    columns: list[tuple[str, int]] = field(default_factory=list)
    children: list["Bone"] = field(default_factory=list, repr=False)  # with its End Site

    def __post_init__(self) -> None:
        if self.parent:
            self.parent.children.append(self)

    def lineage(self) -> list["Bone"]:
        """From the root to this bone."""
        bones = [self]
        while bones[-1].parent:
            bones.append(bones[-1].parent)
        return bones[::-1]

    def descendants(self) -> list["Bone"]:
        """This bone and all below it, the nearest first."""
        bones = [self]
        for bone in bones:
            bones += bone.children
        return bones

    def far_end(self) -> "Bone":
        """Of this bone and those below it, the one that is farthest from it at rest."""
        start = self.rest
        return max(self.descendants(), key=lambda bone: float(np.linalg.norm(bone.rest - start)))

    @property
    def rest(self) -> Array:
        """Where it starts when nothing is posed."""
        return np.sum([bone.offset for bone in self.lineage()], axis=0)


@dataclass(frozen=True)
class Capture:
    bones: list[Bone]
    period: float  # s
    frames: Array  # a row a frame; degrees, and the file's unit of length
    _poses: dict[Bone, tuple[Array, Array]] = field(default_factory=dict, init=False, repr=False)

    def pose(self, bone: Bone) -> tuple[Array, Array]:
        """A bone's position, and its rotation from rest, in the file's axes: a row a frame."""
        if bone not in self._poses:
            position, rotation = np.zeros(3), np.eye(3)
            for link in bone.lineage():
                shift, turn = self.local_pose(link)
                position, rotation = position + rotations.rotate(rotation, shift), rotation @ turn
            self._poses[bone] = position, rotation
        return self._poses[bone]

    def local_pose(self, bone: Bone) -> tuple[Array, Array]:
        """The same, against its parent."""
        count = len(self.frames)
        shift, turn = np.tile(bone.offset, (count, 1)), np.tile(np.eye(3), (count, 1, 1))
        for channel, column in bone.columns:
            axis, values = "XYZ".index(channel[0]), self.frames[:, column]
            if channel.endswith("position"):
                shift[:, axis] = values  # it replaces the offset, and is not added to it
            else:  # each turns about the axes that those before it have left
                vector = np.outer(np.radians(values), np.eye(3)[axis])
                turn = turn @ rotations.from_rotation_vector(vector)
        return shift, turn


def read_bvh(path: Path) -> Capture:
    text = read_text(path, MAX_BYTES)
    try:
        if not re.match(r"\s*HIERARCHY\b", text, re.IGNORECASE):
            raise ValueError("not a BVH file, which starts with HIERARCHY")
        motion = _MOTION.search(text)
        if not motion:
            raise ValueError("it has no MOTION section")
        bones = _skeleton(text[: motion.start()])
        counts = _COUNTS.match(text, motion.end())
        if not counts:
            raise ValueError("MOTION must be followed by 'Frames:' and 'Frame Time:'")
        line = text.count("\n", 0, counts.end()) + 1
        count, period = _numbers(" ".join(counts.groups()), line)
        if period < 1 / MAX_RATE:
            raise ValueError(f"Frame Time must be at least {1 / MAX_RATE:g} s, found {period:g}")
        frames = _frames(text[counts.end() :], line, sum(len(bone.columns) for bone in bones))
        if len(frames) != count or not count:
            raise ValueError(f"it announces {count:g} frames, and holds {len(frames)}")
    except ValueError as error:
        raise OlafError(f"{path}: {error}") from None
    return Capture(bones, float(period), frames)


def _skeleton(text: str) -> list[Bone]:
    bones: list[Bone] = []
    opened: list[Bone] = []
    named: Bone | None = None  # waiting for its brace
    width = 0
    for line, row in enumerate(text.split("\n"), start=1):
        # A name runs to the end of its line, but some writers put the braces there too.
        for statement in filter(str.strip, re.split(r"(?<!\S)([{}])(?!\S)", row)):
            word, rest = (*statement.strip().split(maxsplit=1), "")[:2]
            word, inside = word.upper(), opened[-1] if opened else None
            if word == "{" and named:
                opened, named = [*opened, named], None
            elif named:
                raise ValueError(f"line {line}: expected {{ after '{named.name}'")
            elif word == "}" and inside:
                opened.pop()
            elif word == "END" and inside:
                named = Bone("End Site", inside)  # only a tip: nothing moves it
            elif word == ("JOINT" if inside else "ROOT") and rest:
                bones.append(named := Bone(rest, inside))
            elif word == "OFFSET" and inside and len(rest.split()) == 3:
                inside.offset = _numbers(rest, line)
            elif word == "CHANNELS" and bones and inside is bones[-1] and not inside.columns:
                inside.columns = [(name, width + i) for i, name in enumerate(_channels(rest, line))]
                width += len(inside.columns)
            elif word != "HIERARCHY":
                raise ValueError(f"line {line}: did not expect '{statement.strip()[:60]}'")
            if max(len(bones), len(opened)) > MAX_BONES:
                raise ValueError(f"more than the limit of {MAX_BONES} bones")
    if unclosed := named or (opened[-1] if opened else None):
        raise ValueError(f"'{unclosed.name}' is not closed with }} before MOTION")
    if not width:
        raise ValueError("no bone has any CHANNELS")
    return bones


def _channels(text: str, line: int) -> list[str]:
    count, *names = [word.capitalize() for word in text.split()] or [""]
    for name in names:
        if name not in CHANNELS:
            raise ValueError(f"line {line}: {unknown_name('channel', name, CHANNELS)}")
    if count != str(len(names)) or len(names) > len(CHANNELS):
        raise ValueError(f"line {line}: CHANNELS {count} lists {len(names)}; a bone has at most 6")
    return names


def _frames(text: str, first_line: int, width: int) -> Array:
    rows = []
    for line, row in enumerate(text.split("\n"), start=first_line):
        if row.strip():
            rows.append(_numbers(row, line))
            if len(rows[-1]) != width:
                raise ValueError(f"line {line}: {len(rows[-1])} values for {width} channels")
    return np.array(rows)


def _numbers(text: str, line: int) -> Array:
    try:
        # Spaces part the values, so a comma can only be a decimal one.
        values = np.array(text.replace(",", ".").split(), dtype=float)
    except ValueError as error:
        raise ValueError(f"line {line}: not a number: {str(error).split(': ')[-1][:60]}") from None
    if not (np.abs(values) < MAX_VALUE).all():
        raise ValueError(f"line {line}: a value is not finite, or beyond {MAX_VALUE:g}")
    return values

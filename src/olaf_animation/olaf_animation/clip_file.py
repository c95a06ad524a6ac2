"""Clips as YAML files."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from olaf_animation.clip import Clip, Cue
from olaf_animation.curves import EASINGS, SPLINE, Key
from olaf_core.documents import (
    MAX_BYTES,
    MAX_VALUES,
    Document,
    Section,
    Text,
    read_document,
    validate,
)
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import write_atomic
from olaf_motion.footwork import FEET, LEG_CHANNELS, Step

MAX_DURATION = 600.0  # s
MAX_CUES = 100
MAX_STEPS = 1000
MAX_VALUE = 1e6  # far beyond any range, and far short of overflowing a curve
KEY_GAP = 1e-4  # s, the least between two keys
DECIMALS = 5

_LINE = 96  # columns


def _easing(name: Any) -> str:
    ease = str(name).strip().lower().replace("-", "_")
    if ease not in EASINGS:
        raise ValueError(unknown_name("easing", name, EASINGS))
    return ease


def _with_easing(key: Any) -> Any:
    # Between brackets, YAML reads 0,5 as two numbers.
    listed = isinstance(key, list | tuple)
    if not listed or not 2 <= len(key) <= 3 or (isinstance(key[-1], int | float) and len(key) == 3):
        raise ValueError(
            "a key is [time, value] or [time, value, easing], with decimal points and not commas;"
            f" found {repr(key)[:60]}"
        )
    return (*key, None)[:3]


def _in_order(keys: list[Any]) -> list[Any]:
    for before, after in pairwise(keys):
        if after[0] - before[0] < KEY_GAP:
            raise ValueError(f"times must rise, but {after[0]:g} s follows {before[0]:g} s")
    return keys


Time = Annotated[float, Field(ge=0, le=MAX_DURATION)]
Value = Annotated[float, Field(ge=-MAX_VALUE, le=MAX_VALUE)]
Easing = Annotated[str, BeforeValidator(_easing)]
Keys = Annotated[
    list[Annotated[tuple[Time, Value, Easing | None], BeforeValidator(_with_easing)]],
    Field(min_length=1),
    AfterValidator(_in_order),
]


class Sound(Section):
    at: Time
    sound: Annotated[Text, Field(min_length=1)]


Distance = Annotated[float, Field(ge=-1000, le=1000)]


class StepEntry(Section):
    foot: Annotated[Literal["left", "right", "both"], BeforeValidator(lambda x: str(x).lower())]
    at: Time
    until: Time
    to: tuple[Distance, Distance] | None = None
    turn: Distance | None = None
    lift: Annotated[float, Field(gt=0, le=1)] | None = None

    @model_validator(mode="after")
    def _lands_later(self) -> Self:
        if self.until - self.at < KEY_GAP:
            raise ValueError(f"until, {self.until:g} s, must be after at, {self.at:g} s")
        return self

    def steps(self) -> list[Step]:
        feet = FEET if self.foot == "both" else (self.foot,)
        return [Step(foot, self.at, self.until, self.to, self.turn, self.lift) for foot in feet]


class Motion(Section):
    """A clip's keyframes, which `animation.yaml` also uses for the background."""

    ease: Easing = SPLINE  # of the keys that name none
    channels: Annotated[dict[str, Keys], Field(min_length=1)]

    def keyframes(self) -> dict[str, tuple[Key, ...]]:
        return {
            name: tuple(Key(time, value, ease or self.ease) for time, value, ease in keys)
            for name, keys in self.channels.items()
        }


class ClipFile(Motion, Document):
    channels: dict[str, Keys] = Field(default_factory=dict)
    steps: Annotated[tuple[StepEntry, ...], Field(max_length=MAX_STEPS)] = ()
    description: Text = ""
    roles: bool | None = None
    mask: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    sounds: Annotated[tuple[Sound, ...], Field(max_length=MAX_CUES)] = ()

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, data: dict[Any, Any]) -> dict[Any, Any]:
        optional = ("description", "mask", "sounds", "steps")
        return {k: v for k, v in data.items() if v is not None or str(k).lower() not in optional}

    @model_validator(mode="after")
    def _masks_have_keys(self) -> Self:
        if not (self.channels or self.steps):
            raise ValueError("channels: a clip needs at least one channel, or steps")
        for name in self.mask:
            if name.lower() in LEG_CHANNELS:
                raise ValueError(f"mask: {name} has no background to be mixed with")
            if name.lower() not in map(str.lower, self.channels):
                raise ValueError(f"mask: {unknown_name('channel', name, self.channels)}")
        return self


def read_clip(path: Path) -> Clip:
    """The clip in a file, named after it. `check_clip` says whether it suits a character."""
    file = read_document(path, ClipFile)
    spelling = {name.lower(): name for name in file.channels}
    keyframes = file.keyframes()
    return Clip(
        name=path.stem.lower(),
        channels={n: keys for n, keys in keyframes.items() if n.lower() not in LEG_CHANNELS},
        legs={n.lower(): keys for n, keys in keyframes.items() if n.lower() in LEG_CHANNELS},
        steps=tuple(sorted((s for each in file.steps for s in each.steps()), key=lambda s: s.at)),
        mask={spelling[name.lower()]: share for name, share in file.mask.items()},
        sounds=tuple(sorted(Cue(cue.at, cue.sound) for cue in file.sounds)),
        description=file.description,
        roles=file.roles,
    )


def write_clip(path: Path, clip: Clip) -> None:
    """Store a clip, or refuse one that could not be read again."""
    keyframes = {**clip.legs, **clip.channels}
    eases = [key.ease for keys in keyframes.values() for key in keys]
    ease = max(EASINGS, key=eases.count)
    channels = {name: [_row(key, ease) for key in keys] for name, keys in keyframes.items()}
    steps = [_step_entry(step) for step in clip.steps]
    mask = {name: _round(share) for name, share in clip.mask.items()}
    sounds = [{"at": _round(cue.time), "sound": cue.sound} for cue in clip.sounds]
    head = {"format": 1, "description": clip.description, "ease": ease, "mask": mask}
    validate(head | {"sounds": sounds, "steps": steps, "channels": channels}, ClipFile, str(path))

    lines = [f"{key}: {_flow(value)}" for key, value in head.items() if value]
    lines += [] if clip.roles is None else [f"roles: {json.dumps(clip.roles)}"]
    lines += ["sounds:", *(f"  - {_flow(sound)}" for sound in sounds)] if sounds else []
    lines += ["steps:", *(f"  - {_flow(step)}" for step in steps)] if steps else []
    lines += ["channels:"] if channels else []
    for name, rows in channels.items():
        lines.append(f"  {_flow(name)}: [")
        for i, row in enumerate(rows):
            if not i or len(lines[-1]) + len(_flow(row)) > _LINE:
                lines.append("   ")
            lines[-1] += f" {_flow(row)},"
        lines[-1] = lines[-1][:-1] + "]"
    data = "\n".join([*lines, ""]).encode()
    values = sum(1 + len(row) for rows in channels.values() for row in rows)
    values += 10 * len(steps)
    if len(data) > MAX_BYTES or values + 2 * len(channels) + 3 * len(sounds) + 7 > MAX_VALUES:
        raise OlafError(
            f"{path}: {len(eases)} keys pass a clip's limits of {MAX_BYTES / 1e6:g} MB and"
            f" {MAX_VALUES} values; use fewer keys, or split the clip"
        )
    write_atomic(path, data)


def _round(number: float) -> float:
    return round(float(number), DECIMALS) + 0.0  # without the sign of a zero


def _step_entry(step: Step) -> dict[str, Any]:
    numbers = {k: v for k, v in step._asdict().items() if k != "foot" and v is not None}
    rounded = {k: list(map(_round, v)) if k == "to" else _round(v) for k, v in numbers.items()}
    return {"foot": step.foot} | rounded


def _row(key: Key, usual: str) -> list[float | str]:
    return [_round(key.time), _round(key.value), *([] if key.ease == usual else [key.ease])]


def _flow(value: object) -> str:
    """One line of YAML. Text is quoted unless it is a word that YAML takes for nothing else."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(k)}: {_flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str):
        special = value.lower() in ("yes", "no", "on", "off", "true", "false", "null")
        if value.isidentifier() and value.isascii() and not special:
            return value
        plain = "".join(letter if letter.isprintable() else " " for letter in value)
        return json.dumps(plain, ensure_ascii=False)
    return f"{value:.{DECIMALS}f}".rstrip("0").rstrip(".")

"""The keys of a show's file."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, WrapValidator, model_validator

from olaf_core import Array
from olaf_core.documents import Document, Section, Text
from olaf_teleop.route import MOST_POINTS, Route
from olaf_voice.tracks import VOLUME

LONGEST = 3600.0  # s
MOST_CUES = 2000
ACTIONS = ("clip", "sound", "say", "look", "walk", "mark", "path", "gait", "music", "effect")
GO, OFF = "go", "off"

# A key that only says how, and the actions that it can say it of.
_QUALIFIES = {
    "until": ("walk", "look", "music", "effect"),
    "duration": ("walk", "look", "music", "effect"),
    "heading": ("mark", "path"),
    "volume": ("music", "effect"),
    "loop": ("music", "effect"),
    "tempo": ("music",),
    "first_beat": ("music",),
}
_ALTERNATIVES = (
    ("at", "after", "during"),
    ("until", "duration"),
    ("sound", "say"),
    ("walk", "mark", "path"),
)


class Beats(NamedTuple):
    """A time that is written as `8 beats`."""

    number: float


def _name(value: Any) -> Any:
    if isinstance(value, bool):  # what a YAML 1.1 tool writes back for the bare words
        return "yes" if value else "no"
    return value.strip() if isinstance(value, str) else value


def _music(value: Any) -> Any:
    return OFF if value is False or str(value).strip().lower() == OFF else _name(value)


def _text(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("put this word in quotes, or YAML takes it for true or false")
    return value


def _time(value: Any, seconds: Any) -> Any:
    written = isinstance(value, str) and re.fullmatch(r"(.*?)\s*(beats?|s)", value.strip().lower())
    if not written:
        return seconds(value)
    return seconds(written[1]) if written[2] == "s" else Beats(_beats(written[1]))


def _beats(text: str) -> float:
    if not re.fullmatch(r"\d{1,5}(\.\d*)?|\.\d+", text):
        raise ValueError(f"expected a number of beats such as 8 or 2.5, found '{text[:60]}'")
    return float(text)


def _pause(value: Any, seconds: Any) -> Any:
    return GO if str(value).strip().lower() == GO else _time(value, seconds)


def _written(time: Any) -> Any:
    return f"{time.number:g} beats" if isinstance(time, Beats) else time


Words = Annotated[Text, Field(min_length=1)]
Name = Annotated[Words, BeforeValidator(_name)]
Seconds = Annotated[float, Field(ge=0, le=LONGEST)]
Time = Annotated[Seconds, WrapValidator(_time), PlainSerializer(_written)]  # or Beats
Pause = Annotated[Seconds, WrapValidator(_pause), PlainSerializer(_written)]  # or Beats, or GO
Tempo = Annotated[float, Field(ge=20, le=400)]  # beats a minute
Number = Annotated[float, Field(ge=-1000, le=1000)]
Place = tuple[Number, Number]  # m, forward and left
Frame = Annotated[Literal["stage", "base_link"], BeforeValidator(lambda name: str(name).lower())]


class WalkSpeeds(Section):
    forward: Number = 0.0  # m/s
    left: Number = 0.0  # m/s
    turn: Number = 0.0  # rad/s

    @property
    def velocity(self) -> Array:
        return np.array([self.forward, self.left, self.turn])


class ShowCue(Section):
    """One cue: all that it names starts at the same moment. `timing` works out which."""

    label: Annotated[Text, Field(max_length=200)] = ""
    at: Time | None = None
    after: Pause | None = None  # the end of the cue before
    during: Time | None = None  # after the start of the cue before
    until: Time | None = None
    duration: Time | None = None
    clip: Name | None = None
    sound: Name | None = None  # a file, or one of his own
    say: Annotated[Words, BeforeValidator(_text)] | None = None
    look: tuple[Number, Number, Number] | None = None  # m
    walk: WalkSpeeds | None = None
    mark: Place | None = None
    path: Annotated[tuple[Place, ...], Field(min_length=1, max_length=MOST_POINTS)] | None = None
    heading: Annotated[float, Field(ge=-6.3, le=6.3)] | None = None  # rad
    frame: Frame = "stage"  # of `look`, `mark`, `path` and `heading`
    gait: Name | None = None
    music: Annotated[Words, BeforeValidator(_music)] | None = None
    effect: Name | None = None
    volume: Annotated[float, Field(ge=0, le=1)] = VOLUME
    loop: bool = False
    tempo: Tempo | None = None
    first_beat: Seconds = 0.0  # into the music

    @property
    def title(self) -> str:
        """What to call it in front of the operator."""
        values = ((action, getattr(self, action)) for action in ACTIONS)
        parts = (f"{key} {v}" if isinstance(v, str) else key for key, v in values if v)
        return self.label or ", ".join(parts)[:200]

    @property
    def route(self) -> Route | None:
        """Its mark or path, in its `frame`."""
        points = self.mark or self.path
        return Route(np.array(points), self.heading) if points else None

    @property
    def tracks(self) -> dict[str, str]:
        """The sounds that it starts beside the voice, by key."""
        named = {"music": None if self.music == OFF else self.music, "effect": self.effect}
        return {key: name for key, name in named.items() if name}

    def _gives(self, key: str) -> bool:
        return bool(getattr(self, key) != type(self).model_fields[key].default)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not any(map(self._gives, ACTIONS)):
            raise ValueError(f"a cue needs one of {', '.join(ACTIONS)}")
        for keys in _ALTERNATIVES:
            if len(given := list(filter(self._gives, keys))) > 1:
                hint = "; he has one voice, so is the sound music or an effect?" * ("say" in keys)
                raise ValueError(f"a cue cannot have both {given[0]} and {given[1]}{hint}")
        for key, actions in _QUALIFIES.items():
            if self._gives(key) and not any(map(self._gives, actions)):
                raise ValueError(f"{key} goes with {' or '.join(actions)}, and this cue has none")
        ends = self._gives("until") or self._gives("duration")
        if self.walk and not (ends and self.walk.velocity.any()):
            raise ValueError("a walk needs a speed, and until or duration")
        return self


class Script(Document):
    description: Annotated[Text, BeforeValidator(lambda text: "" if text is None else text)] = ""
    length: Seconds | None = None  # by default, until the last cue has ended
    tempo: Tempo | None = None  # where no music gives its own
    camera: Annotated[float, Field(ge=-6.3, le=6.3)] = 0.5  # rad to his left, as he starts
    cues: Annotated[tuple[ShowCue, ...], Field(min_length=1, max_length=MOST_CUES)]

    def place(self, index: int) -> str:
        """How a message points to a cue."""
        cue = self.cues[index]
        if isinstance(cue.at, float) and all(each.after != GO for each in self.cues[:index]):
            return f"the cue at {cue.at:g} s"
        return f"cue {index + 1} ({cue.title[:60]})"

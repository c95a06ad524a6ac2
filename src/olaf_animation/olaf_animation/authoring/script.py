"""The keys of a show's file."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from olaf_core import TICK, Array
from olaf_core.documents import Document, Section, Text

LONGEST = 3600.0  # s
MOST_CUES = 2000
ACTIONS = ("clip", "sound", "say", "look", "walk")


def _name(value: Any) -> Any:
    if isinstance(value, bool):  # what a YAML 1.1 tool writes back for the bare words
        return "yes" if value else "no"
    return value.strip() if isinstance(value, str) else value


def _text(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("put this word in quotes, or YAML takes it for true or false")
    return value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, found {value}")
    return value


Words = Annotated[Text, Field(min_length=1)]
Time = Annotated[float, Field(ge=0, le=LONGEST), BeforeValidator(_number)]
Number = Annotated[float, Field(ge=-1000, le=1000), BeforeValidator(_number)]
Frame = Annotated[Literal["stage", "base_link"], BeforeValidator(lambda name: str(name).lower())]


class WalkSpeeds(Section):
    forward: Number = 0.0  # m/s
    left: Number = 0.0  # m/s
    turn: Number = 0.0  # rad/s

    @property
    def velocity(self) -> Array:
        return np.array([self.forward, self.left, self.turn])


class ShowCue(Section):
    """One cue: all that it names starts at the same moment."""

    at: Time
    until: Time | None = None  # ends its walk and its look
    clip: Annotated[Words, BeforeValidator(_name)] | None = None
    sound: Annotated[Words, BeforeValidator(_name)] | None = None  # a file, or one of his own
    say: Annotated[Words, BeforeValidator(_text)] | None = None
    look: tuple[Number, Number, Number] | None = None  # m
    frame: Frame = "stage"  # of `look`
    walk: WalkSpeeds | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not any(getattr(self, action) for action in ACTIONS):
            raise ValueError(f"the cue at {self.at:g} s needs one of {', '.join(ACTIONS)}")
        if self.sound and self.say:
            raise ValueError(f"the cue at {self.at:g} s has both sound and say; he has one voice")
        if self.walk and (self.until is None or not self.walk.velocity.any()):
            raise ValueError(f"the walk at {self.at:g} s needs a speed, and until")
        if self.until is not None and not (self.walk or self.look):
            raise ValueError(f"until ends a walk or a look, and the cue at {self.at:g} s has none")
        if self.until is not None and self.until <= self.at:
            raise ValueError(f"until is a time in the show, so it must be after {self.at:g} s")
        return self


class Script(Document):
    description: Annotated[Text, BeforeValidator(lambda text: "" if text is None else text)] = ""
    length: Time | None = None  # s; by default, until the last cue has ended
    camera: Annotated[float, Field(ge=-6.3, le=6.3)] = 0.5  # rad to his left, as he starts
    cues: Annotated[tuple[ShowCue, ...], Field(min_length=1, max_length=MOST_CUES)]

    def having(self, *actions: str) -> list[ShowCue]:
        """The cues with any of these actions, in order of time."""
        found = (cue for cue in self.cues if any(getattr(cue, action) for action in actions))
        return sorted(found, key=lambda cue: cue.at)

    @model_validator(mode="after")
    def _one_at_a_time(self) -> Self:
        for action in ("clip", "look", "walk"):
            for first, second in pairwise(self.having(action)):
                if second.at - first.at < TICK / 2:
                    raise ValueError(f"cues: two {action}s start at {first.at:g} s")
                if action == "walk" and second.at < (first.until or 0):
                    raise ValueError(
                        f"cues: the walk at {second.at:g} s starts before the one at "
                        f"{first.at:g} s has ended"
                    )
        return self

"""The keys of `show.yaml`."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from olaf_core.documents import Document, Section
from olaf_show.five_bar import FiveBar
from olaf_show.four_bar import FourBar
from olaf_show.table import TableEntry
from olaf_show.topics import MAX_TOPICS, TopicEntry

MAX_DEGREE = 7

Degree = Annotated[int, Field(ge=1, le=MAX_DEGREE)]
_Topic = Annotated[TopicEntry, BeforeValidator(lambda entry: {} if entry is None else entry)]


class FourBarDrive(FourBar):
    degree: Degree = 1  # of its map


class FiveBarDrive(FiveBar):
    swing: str  # the joint that the first motor turns
    degree: Degree = 3


class Jaw(Section):
    joint: str  # driven directly
    upper: FourBar | None = None  # the jaw is its rocker, and the upper lip its crank
    # For the simulator alone: rad between the lips, and N·m with which the costume closes them.
    fabric: Annotated[tuple[tuple[float, float], ...], Field(max_length=1000)] = ()

    @model_validator(mode="after")
    def _openings_rise(self) -> Self:
        if any(a >= b for (a, _), (b, _) in pairwise(self.fabric)):
            raise ValueError("fabric is a list of [opening, torque], whose openings must rise")
        return self


class ShowFile(Document):
    four_bars: dict[str, FourBarDrive] = Field(default_factory=dict)  # by the joint they move
    five_bars: dict[str, FiveBarDrive] = Field(default_factory=dict)  # by the joint that pitches
    tables: dict[str, TableEntry] = Field(default_factory=dict)  # by the joint that was measured
    topics: dict[str, _Topic] = Field(default_factory=dict, max_length=MAX_TOPICS)  # no joints
    jaw: Jaw | None = None

"""Show functions that are only a value on a topic, such as a hobby servo's pulse or an LED."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from olaf_core import TICK, Array
from olaf_core.documents import Section, Text
from olaf_show.table import MeasuredTransmission, Reading, TableEntry

MAX_TOPICS = 64

_TOPIC = re.compile(r"/?[A-Za-z]\w*(/[A-Za-z]\w*)*", re.ASCII)
_WHOLE = {"int32": (-(2**31), 2**31 - 1), "uint16": (0, 2**16 - 1), "uint8": (0, 2**8 - 1)}
_LONGEST_STEP = 5 * TICK  # s; after a longer gap a value goes on from where it was

Kind = Literal["float64", "float32", "int32", "uint16", "uint8"]  # of `std_msgs`


class TopicEntry(Section):
    """A function's entry in `show.yaml`."""

    topic: Annotated[Text, Field(max_length=120)] | None = None  # by default show/values/NAME
    type: Annotated[Kind, BeforeValidator(lambda name: str(name).lower())] = "float64"
    range: tuple[Reading, Reading] = (0.0, 1.0)  # of the value, as clips give it
    home: float = 0.0
    max_speed: Annotated[float, Field(gt=0)] | None = None  # a second; by default any
    output: tuple[Reading, Reading] | None = None  # what is published at the range's two ends
    table: TableEntry | None = None  # or measured pairs of value and output
    unpowered: Reading | None = None  # published when he may not move; by default nothing is

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        lower, upper = self.range
        if upper - lower < 1e-6:
            raise ValueError(f"range is [lowest, highest], found {list(self.range)}")
        if not lower <= self.home <= upper:
            raise ValueError(f"home: {self.home:g} is beyond the range [{lower:g}, {upper:g}]")
        if self.output and self.table:
            raise ValueError("give output or table, not both")
        if self.topic is not None and not _TOPIC.fullmatch(self.topic):
            raise ValueError(
                f"topic '{self.topic}' must be words of letters, digits and underscores that "
                "start with a letter, joined by slashes"
            )
        return self

    @property
    def speed(self) -> float:
        return self.max_speed or (self.range[1] - self.range[0]) / TICK


@dataclass(frozen=True)
class TopicFunction:
    name: str
    entry: TopicEntry
    table: MeasuredTransmission  # from the value to what is published

    def __post_init__(self) -> None:
        if not _TOPIC.fullmatch(self.name) or "/" in self.name or len(self.name) > 64:
            raise ValueError("a name is a letter, then up to 63 letters, digits and underscores")
        lowest, highest = _WHOLE.get(self.entry.type, (-np.inf, np.inf))
        for number in (*map(self.output, self.entry.range), self.entry.unpowered or 0):
            if not lowest <= number <= highest:
                raise ValueError(f"{number:g} does not fit in a {self.entry.type}")

    @property
    def topic(self) -> str:
        return self.entry.topic or f"show/values/{self.name}"

    @property
    def unpowered(self) -> float | None:
        return None if self.entry.unpowered is None else self._typed(self.entry.unpowered)

    def output(self, value: float) -> float:
        return self._typed(float(self.table.actuator(np.array(value))))

    def _typed(self, number: float) -> float:
        return round(number) if self.entry.type in _WHOLE else float(number)


class TopicGate:
    """No driver stands behind these functions, so their range and speed are enforced here."""

    def __init__(self, functions: tuple[TopicFunction, ...]) -> None:
        self._functions = functions
        self._lower, self._upper = np.reshape([f.entry.range for f in functions], (-1, 2)).T
        self._speed = np.array([function.entry.speed for function in functions])
        self._values: Array = np.array([function.entry.home for function in functions])
        self._time: float | None = None
        self._stopped = False

    def follow(self, time: float, values: Array) -> dict[str, float]:
        """What to publish, by function, for the animation's values at `time` s."""
        elapsed = TICK if self._time is None else min(max(time - self._time, 0), _LONGEST_STEP)
        most, wanted = self._speed * elapsed, np.clip(values, self._lower, self._upper)
        self._values = np.clip(wanted, self._values - most, self._values + most)
        self._time, self._stopped = time, False
        return {f.name: f.output(v) for f, v in zip(self._functions, self._values, strict=True)}

    def stop(self) -> dict[str, float]:
        """What to publish now that he may not move. Later, each goes on from where it stopped."""
        already, self._stopped, self._time = self._stopped, True, None
        if already:
            return {}
        return {f.name: f.unpowered for f in self._functions if f.unpowered is not None}

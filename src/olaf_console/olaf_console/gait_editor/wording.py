"""A gait's values under the names and in the units that the page shows, and what is refused."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from olaf_animation.gait_curves import ShowParts
from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_motion.style import MAX_SAMPLES, Style

LARGEST = 100.0  # of any value in a gait, in s, m or rad
LARGEST_SHOW = 1e5  # a show function on a topic has units of its own
LONGEST_NAME = 60  # of a sample
DEGREES, CENTIMETRES = ("°", 180 / math.pi), ("cm", 100.0)

_BOUNDS = {"le": "at most", "lt": "under", "ge": "at least", "gt": "over"}


class FieldDisplay(NamedTuple):
    label: str
    unit: str = ""
    scale: float = 1.0  # from the file's unit

    def shown(self, value: float) -> str:
        return f"{round(value * self.scale, 1):g}{' ' * (self.unit != '°')}{self.unit}".strip()


FIELDS = {
    "velocity": FieldDisplay("Velocity"),
    "events": FieldDisplay("Timing", "s"),
    "stance_width": FieldDisplay("Stance width", *CENTIMETRES),
    "splay": FieldDisplay("Splay", *DEGREES),
    "pressure_offset": FieldDisplay("Pressure offset", *CENTIMETRES),
    "heel_strike": FieldDisplay("Heel strike", *DEGREES),
    "toe_off": FieldDisplay("Toe off", *DEGREES),
    "swing_height": FieldDisplay("Swing height", *CENTIMETRES),
    "pelvis_height": FieldDisplay("Pelvis height", *CENTIMETRES),
    "pelvis_roll": FieldDisplay("Pelvis roll", *DEGREES),
    "pelvis_pitch": FieldDisplay("Pelvis pitch", *DEGREES),
    "pelvis_yaw": FieldDisplay("Pelvis yaw", *DEGREES),
    "neck": FieldDisplay("A neck curve", *DEGREES),
    "show": FieldDisplay("A curve of the arms or face"),
    "phases": FieldDisplay("Key times"),
}


@lru_cache(16)
def show_parts(character: Character) -> ShowParts:
    return ShowParts(character)


def style_of(character: Character, samples: Sequence[tuple[str, dict[str, Any]]]) -> Style:
    """The gait that a page has sent, or an `OlafError` in the page's own terms."""
    if len({name.lower() for name, _ in samples}) < len(samples):
        raise OlafError("Two samples have the same name")
    if not 0 < len(samples) <= MAX_SAMPLES:
        raise OlafError(f"A gait has 1 to {MAX_SAMPLES} samples")
    try:
        style = Style.model_validate({"format": 1, "samples": dict(samples)})
    except ValidationError as error:
        raise OlafError(_explain(error.errors()[0])) from None
    check_style(character, style)
    return style


def check_style(character: Character, style: Style) -> None:
    """Refuse what is valid as a file, but cannot be previewed on this character."""
    for name, sample in style.samples.items():
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise OlafError(f"A sample's name has 1 to {LONGEST_NAME} characters")
        for joint in sample.neck.keys() - character.neck.names:
            raise OlafError(f"In {name}: {unknown_name('neck joint', joint, character.neck.names)}")
        try:
            for role in sample.show:
                show_parts(character).part(role)
        except OlafError as error:
            raise OlafError(f"In {name}: {error}") from None
        for key, value in sample.model_dump().items():
            values = np.hstack([0, *value.values()] if isinstance(value, dict) else [value])
            if np.abs(values).max() > (largest := LARGEST_SHOW if key == "show" else LARGEST):
                field = FIELDS[key]
                raise OlafError(f"{field.label} of {name} must be within ±{field.shown(largest)}")


def _explain(problem: Mapping[str, Any]) -> str:
    _, name, key = [*problem["loc"], "", "", ""][:3]
    reason = problem["msg"].removeprefix("Value error, ").rpartition(": ")[2]
    if key not in FIELDS:
        return f"In {name or 'the samples'}: {reason}"
    field, context = FIELDS[key], problem.get("ctx", {})
    subject = f"{field.label} of {name}"
    for bound in _BOUNDS.keys() & context.keys():
        return f"{subject} must be {_BOUNDS[bound]} {field.shown(context[bound])}"
    if "max_length" in context:
        return f"{subject} has room for {context['max_length']} values"
    if key == "events" and problem["type"] == "value_error":
        return f"{subject} must keep its four events in order, and {TICK} s or more apart"
    return f"{subject}: {reason[0].lower()}{reason[1:]}"

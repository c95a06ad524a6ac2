"""The gait file: a walking style as authored samples."""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.documents import Document, Section, read_document
from olaf_core.errors import OlafError, unknown_name

MAX_SAMPLES = 9
KNOT_GAP = 0.02  # the least between the phases of two knots
SHOW = "show."  # begins the name of a curve for the arms or face

# Knots of a periodic spline over the cycle, from the right foot's touch-down.
Curve = Annotated[tuple[float, ...], Field(min_length=1, max_length=32)]
Roll = Annotated[float, Field(ge=-0.8, le=0.8)]


class Events(Section):
    """Seconds since the right foot landed."""

    left_off: float
    left_on: float
    right_off: float
    right_on: float  # the length of the cycle

    @property
    def durations(self) -> Array:
        return np.diff([0.0, self.left_off, self.left_on, self.right_off, self.right_on])

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.durations.min() < TICK - 1e-9:
            raise ValueError(
                f"left_off, left_on, right_off, right_on must rise by {TICK} s or more"
            )
        return self


class GaitSample(Section):
    """One two-step cycle at one velocity."""

    velocity: tuple[float, float, float]  # forward and left in m/s, turn in rad/s
    events: Events
    stance_width: PositiveFloat  # m
    splay: Roll = 0.0  # rad, toes outwards
    # m outwards of a sole's middle, where it bears the weight. A foot that cannot roll is on edge.
    pressure_offset: Annotated[float, Field(ge=-0.2, le=0.2)] = 0.0
    toe_off: Roll = 0.0  # rad of heel lift as the foot leaves; negative lifts the toe
    heel_strike: Roll = 0.0  # rad of toe lift as it lands; negative lands on the toe
    # m, of the sole's lowest edge: knots between lift-off and touch-down
    swing_height: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=1, max_length=32)]
    pelvis_height: Curve = (0.0,)  # m, from the standing height
    pelvis_roll: Curve = (0.0,)  # rad
    pelvis_pitch: Curve = (0.0,)
    pelvis_yaw: Curve = (0.0,)
    neck: dict[str, Curve] = Field(default_factory=dict)  # rad by joint, added to the command
    # From home, by role or show function. The animation plays these, and no policy learns them.
    show: dict[str, Curve] = Field(default_factory=dict)
    # By the name of a curve: where its knots lie, as shares of the shared phase, or of the swing
    # for `swing_height`. The knots of a curve that is not named are evenly spaced.
    phases: dict[str, tuple[float, ...]] = Field(default_factory=dict)

    @property
    def curves(self) -> dict[str, tuple[float, ...]]:
        """The knots of each curve. Some are named `neck.JOINT` or `show.ROLE`."""
        names = ("swing_height", "pelvis_height", "pelvis_roll", "pelvis_pitch", "pelvis_yaw")
        neck = {f"neck.{joint}": knots for joint, knots in self.neck.items()}
        show = {SHOW + role: knots for role, knots in self.show.items()}
        return {name: getattr(self, name) for name in names} | neck | show

    def body(self) -> dict[str, Any]:
        """What decides the motion of legs, pelvis and neck."""
        phases = {name: at for name, at in self.phases.items() if not name.startswith(SHOW)}
        # Policies hold a hash of this, so a key that a gait does not use is left out.
        optional = {"phases": phases, "pressure_offset": self.pressure_offset}
        used = {key: value for key, value in optional.items() if value}
        return self.model_dump(exclude={"show", *optional}) | used

    @field_validator("show", "phases")
    @classmethod
    def _roles_in_lower_case(cls, curves: dict[str, Curve], info: ValidationInfo) -> object:
        prefix = SHOW if info.field_name == "phases" else ""
        named = {n.lower() if n.lower().startswith(prefix) else n: c for n, c in curves.items()}
        if len(named) < len(curves):
            raise ValueError("two names differ only in their letter case")
        return named

    @model_validator(mode="after")
    def _phases_fit(self) -> Self:
        for name, phases in self.phases.items():
            if name not in self.curves:
                raise ValueError(f"phases: {unknown_name('curve', name, self.curves)}")
            if len(phases) != (count := len(self.curves[name])):
                raise ValueError(f"phases.{name}: has {len(phases)} phases for {count} knots")
            ends = [0, *phases, 1] if name == "swing_height" else [*phases, phases[0] + 1]
            if min(phases) < 0 or max(phases) >= 1 or np.diff(ends).min() < KNOT_GAP - 1e-9:
                raise ValueError(f"phases.{name}: must rise from 0 to 1, {KNOT_GAP} or more apart")
        return self

    @model_validator(mode="after")
    def _on_an_axis(self) -> Self:
        if np.count_nonzero(self.velocity) > 1:
            raise ValueError("velocity may have only one component that is not zero")
        return self


class Style(Document):
    samples: Annotated[dict[str, GaitSample], Field(min_length=1, max_length=MAX_SAMPLES)]

    @model_validator(mode="after")
    def _distinct_velocities(self) -> Self:
        velocities = [sample.velocity for sample in self.samples.values()]
        if (0, 0, 0) not in velocities:
            raise ValueError("samples: one must walk in place, at velocity [0, 0, 0]")
        if len(set(velocities)) < len(velocities):
            raise ValueError("samples: two have the same velocity")
        return self

    def contents(self) -> list[dict[str, Any]]:
        """What decides the body's motion, without the samples' names and order."""
        return [s.body() for s in sorted(self.samples.values(), key=lambda s: s.velocity)]


def style_path(character: Character) -> Path:
    return character.folder / character.file.gait


def gait_names(character: Character) -> list[str]:
    """Of his own gait file, and of those beside it."""
    return sorted(path.stem for path in style_path(character).parent.glob("*.yaml"))


def load_style(character: Character) -> Style:
    path = style_path(character)
    style = read_document(path, Style)
    for name, sample in style.samples.items():
        for joint in sample.neck:
            if joint not in character.neck.names:
                problem = unknown_name("neck joint", joint, character.neck.names)
                raise OlafError(f"{path}: samples.{name}.neck: {problem}")
    return style

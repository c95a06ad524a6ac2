"""The `elastic` key of an actuator in `character.yaml`: its spring, and its force loop."""

import math
from typing import Annotated, NamedTuple, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from olaf_core.documents import Section

LOOP_PERIOD = 0.0005  # s; the drive's control runs at 2 kHz
MAX_OBSERVER = 200.0  # Hz, a tenth of that

_DAMPING_RATIO = 0.7  # that the default derivative gain adds to the locked force loop


class Spring(NamedTuple):
    """As the joint feels it. A rotary spring is one with no housing to move."""

    stiffness: float  # N·m/rad
    damping: float  # N·m·s/rad
    housing: float  # kg·m²


class Rotary(Section):
    """A torsion spring between the gears and the link."""

    stiffness: PositiveFloat  # N·m/rad
    damping: PositiveFloat  # N·m·s/rad


class BallScrew(Section):
    """A linear actuator that pushes on a lever, and whose housing rides on the spring."""

    stiffness: PositiveFloat  # N/m
    damping: PositiveFloat  # N·s/m
    housing_mass: PositiveFloat  # kg, all that moves with the spring
    lever_arm: Annotated[float, Field(gt=0, le=1)]  # m


class ForceLoop(Section):
    """Gains from the spring's force to the motor's, which suit either kind of spring."""

    proportional: NonNegativeFloat = 2.0
    integral: NonNegativeFloat = 10.0  # 1/s
    derivative: NonNegativeFloat | None = None  # s; by default what damps the resonance
    observer_hz: Annotated[float, Field(ge=0, le=MAX_OBSERVER)] = 30.0  # 0 turns it off

    @property
    def friction_share(self) -> float:
        """Of the motor's friction, what the loop lets through in a stride."""
        return 0.0 if self.observer_hz else 1 / (1 + self.proportional)


class Elastic(Section):
    rotary: Rotary | None = None
    ball_screw: BallScrew | None = None
    force_loop: ForceLoop = ForceLoop()

    @model_validator(mode="after")
    def _one_spring(self) -> Self:
        if (self.rotary is None) == (self.ball_screw is None):
            raise ValueError("give either rotary or ball_screw")
        return self

    @property
    def spring(self) -> Spring:
        if screw := self.ball_screw:
            along = screw.stiffness, screw.damping, screw.housing_mass
            return Spring(*(value * screw.lever_arm**2 for value in along))
        assert self.rotary is not None
        return Spring(self.rotary.stiffness, self.rotary.damping, 0.0)

    def resonance(self, armature: float) -> float:
        """rad/s at which rotor and housing ring on the spring, with the joint locked."""
        return math.sqrt(self.spring.stiffness / (armature + self.spring.housing))

    def derivative(self, armature: float) -> float:
        """s, the force loop's derivative gain."""
        loop = self.force_loop
        if loop.derivative is not None:
            return loop.derivative
        return 2 * _DAMPING_RATIO * math.sqrt(1 + loop.proportional) / self.resonance(armature)

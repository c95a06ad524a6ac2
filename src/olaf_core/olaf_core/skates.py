"""Roller skates: the key `skates` of `character.yaml`, and the wheels that it adds to a model."""

from typing import Annotated, Self

import mujoco
import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from olaf_core.documents import Section
from olaf_core.rotations import from_quaternion

_SIDES = ("left", "right")
# kg of rolling mass that each wheel's hinge gains. A bare wheel is too light for a 5 ms step.
_ROLLING_MASS = 0.1
_WHEEL_COLOUR, _FRAME_COLOUR = (0.95, 0.45, 0.08, 1), (0.13, 0.12, 0.22, 1)


class Skates(Section):
    """Free wheels in one line under each sole."""

    wheels: Annotated[int, Field(ge=2, le=5)] = 2  # under each foot
    radius: Annotated[float, Field(ge=0.002, le=0.2)]  # m
    wheelbase: PositiveFloat  # m, from the first axle to the last
    mass: Annotated[float, Field(ge=1e-4, le=5)]  # kg, of a wheel with its share of the frame
    bearing_drag: NonNegativeFloat  # N·m, at each wheel
    # rad by which each toe turns out when he stands. Skates that are not parallel cannot roll away.
    splay: Annotated[float, Field(ge=0.1, le=0.6)] = 0.3
    stroke: PositiveFloat  # m by which each foot swings out and in, at most
    period: Annotated[float, Field(ge=0.4, le=4)]  # s, of one swizzle

    @model_validator(mode="after")
    def _wheels_fit(self) -> Self:
        if self.wheelbase < (least := 2 * self.radius * (self.wheels - 1)):
            raise ValueError(f"{self.wheels} such wheels need a wheelbase of at least {least:g} m")
        return self

    def names(self, side: int) -> list[str]:
        """Of the body, hinge and geom of each of one foot's wheels, from the toe back."""
        return [f"{_SIDES[side]}_wheel_{number + 1}" for number in range(self.wheels)]


def fit_skates(spec: mujoco.MjSpec, soles: list[str], skates: Skates) -> None:
    """Add wheels under the left and the right sole.

    Each sole's name passes to a narrow box that collides with nothing, and whose bottom face runs
    from where the first wheel meets the floor to where the last does. So kinematics, references
    and the estimator find a foot's support where they always do.
    """
    radius, half_base, half_width = skates.radius, skates.wheelbase / 2, skates.radius / 3
    for side, name in enumerate(soles):
        boot = spec.geom(name)
        foot, axes = boot.parent, from_quaternion(np.array(boot.quat))
        placed = {"quat": boot.quat, "contype": 0, "conaffinity": 0, "mass": 0}
        placed["type"] = mujoco.mjtGeom.mjGEOM_BOX
        axle = boot.pos - (boot.size[2] + radius) * axes[:, 2]
        boot.name = f"{name}_boot"
        foot.add_geom(name=name, pos=axle, size=[half_base, half_width, radius], group=3, **placed)
        frame, above = [half_base, 1.4 * half_width, 0.6 * radius], axle + 0.4 * radius * axes[:, 2]
        foot.add_geom(pos=above, size=frame, group=2, rgba=_FRAME_COLOUR, **placed)
        places = np.linspace(half_base, -half_base, skates.wheels)
        for wheel, ahead in zip(skates.names(side), places, strict=True):
            body = foot.add_body(name=wheel, pos=axle + ahead * axes[:, 0], quat=boot.quat)
            _make_wheel(body, skates, half_width)


def _make_wheel(body: mujoco.MjsBody, skates: Skates, half_width: float) -> None:
    """It is drawn as a disc, and meets the floor as a ball."""
    radius = skates.radius
    body.explicitinertial, body.mass, body.ipos = True, skates.mass, np.zeros(3)
    body.inertia = skates.mass * radius**2 * np.array([0.3, 0.5, 0.3])
    body.add_joint(
        name=body.name,
        axis=[0, 1, 0],
        limited=mujoco.mjtLimited.mjLIMITED_FALSE,
        frictionloss=skates.bearing_drag,
        armature=_ROLLING_MASS * radius**2,
    )
    body.add_geom(name=body.name, size=[radius, 0, 0], group=3, contype=1, conaffinity=1, mass=0)
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        fromto=[0, -half_width, 0, 0, half_width, 0],
        size=[radius, 0, 0],
        rgba=_WHEEL_COLOUR,
        group=2,
        contype=0,
        conaffinity=0,
        mass=0,
    )

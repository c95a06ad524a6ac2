"""The keys of a scene file. Lengths are in m. He starts at the origin, facing along x."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from olaf_core.character import Character
from olaf_core.documents import Document, Section
from olaf_sim.surroundings import FixedBox

MAX_EACH = 32  # boxes, sills, rugs or walls; each one slows the physics a little
HARD = 0.012  # s, the time constant of a contact with anything but a rug

_ROOM_TO_STAND = 1.1  # standing heights around the origin, which clears Olaf's arms
_LOAD_DENSITY = 1500.0  # kg/m³, only for drawing

T = TypeVar("T")
# Deleting the last item of a YAML list leaves its key with no value.
Items = Annotated[
    tuple[T, ...], Field(max_length=MAX_EACH), BeforeValidator(lambda items: items or ())
]
Coordinate = Annotated[float, Field(ge=-20, le=20)]
Point = tuple[Coordinate, Coordinate]
Length = Annotated[float, Field(ge=0.01, le=40)]
Height = Annotated[float, Field(ge=0.001, le=3)]
Degrees = Annotated[float, Field(ge=-360, le=360)]
Friction = Annotated[float, Field(ge=0.05, le=2)]
Softness = Annotated[float, Field(ge=0.008, le=0.05)]
Share = Annotated[float, Field(ge=0, le=1)]
Colour = tuple[Share, Share, Share]  # red, green, blue
Offset = Annotated[float, Field(ge=-1, le=1)]


class DrawnBox(NamedTuple):
    """A box to draw."""

    name: str  # its place in the file, such as `walls.0`
    frame: Literal["world", "base_link"]
    position: tuple[float, float, float]  # m, of its centre
    yaw: float  # rad
    size: tuple[float, float, float]  # m, whole lengths
    colour: tuple[float, float, float]  # red, green and blue, 0 to 1


class Floor(Section):
    friction: Friction = 0.8
    softness: Softness = HARD  # s
    slope_deg: Annotated[float, Field(ge=0, le=30)] = 0.0
    uphill_deg: Degrees = 0.0  # the bearing in which it rises: 0 is ahead, and 90 to his left


class Load(Section):
    mass: Annotated[float, Field(ge=0, le=100)] = 0.0  # kg
    at: tuple[Offset, Offset, Offset] = (0.0, 0.0, 0.0)  # in the torso's frame


class Box(Section):
    at: Point  # its centre
    size: tuple[Length, Length, Height]
    yaw_deg: Degrees = 0.0
    friction: Friction = 0.8
    colour: Colour = (0.72, 0.55, 0.36)

    def block(self) -> FixedBox:
        return FixedBox((*self.at, math.radians(self.yaw_deg), *self.size), self.friction, HARD)


class Rug(Section):
    at: Point  # its centre
    size: tuple[Length, Length]
    yaw_deg: Degrees = 0.0
    height: Annotated[float, Field(ge=0.001, le=0.05)] = 0.006
    friction: Friction = 1.1
    softness: Softness = 0.03  # s
    colour: Colour = (0.62, 0.2, 0.22)

    def block(self) -> FixedBox:
        box = (*self.at, math.radians(self.yaw_deg), *self.size, self.height)
        return FixedBox(box, self.friction, self.softness)


class Wall(Section):
    start: Point
    end: Point
    height: Height = 1.2
    thickness: Length = 0.1
    friction: Friction = 0.8
    colour: Colour = (0.9, 0.87, 0.8)

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if math.dist(self.start, self.end) < 0.01:
            raise ValueError(f"start and end must be 0.01 m apart or more, found {list(self.end)}")
        return self

    def block(self) -> FixedBox:
        (x0, y0), (x1, y1) = self.start, self.end
        place = (x0 + x1) / 2, (y0 + y1) / 2, math.atan2(y1 - y0, x1 - x0)
        size = math.dist(self.start, self.end), self.thickness, self.height
        return FixedBox((*place, *size), self.friction, HARD)


class Sill(Wall):
    height: Annotated[float, Field(ge=0.001, le=0.1)] = 0.015
    thickness: Length = 0.08
    colour: Colour = (0.45, 0.3, 0.18)


class Scene(Document):
    floor: Floor = Floor()
    load: Load = Load()
    boxes: Items[Box] = ()
    sills: Items[Sill] = ()
    rugs: Items[Rug] = ()
    walls: Items[Wall] = ()

    def blocks(self) -> list[FixedBox]:
        return [thing.block() for _, thing in self._things()]

    def shapes(self) -> list[DrawnBox]:
        """All that is to be drawn but the floor, which is the plane z = 0 even if it slopes."""
        shapes = []
        for name, thing in self._things():
            x, y, yaw, length, width, height = thing.block().box
            size = length, width, height
            shapes.append(DrawnBox(name, "world", (x, y, height / 2), yaw, size, thing.colour))
        if self.load.mass:
            side = (self.load.mass / _LOAD_DENSITY) ** (1 / 3)
            cube = side, side, side
            shapes.append(DrawnBox("load", "base_link", self.load.at, 0.0, cube, (0.8, 0.15, 0.15)))
        return shapes

    def start_height(self, character: Character) -> float:
        """m, of the box or rug that he starts on. A `ValueError` names what is in his way."""
        radius, height, near = _ROOM_TO_STAND * character.standing_height, 0.0, {}
        for name, thing in self._things():
            x, y, yaw, length, width, top = thing.block().box
            # How far the origin lies outside each pair of its sides.
            along = abs(x * math.cos(yaw) + y * math.sin(yaw)) - length / 2
            across = abs(y * math.cos(yaw) - x * math.sin(yaw)) - width / 2
            if max(along, across) <= -radius and not isinstance(thing, Wall):
                height = max(height, top)
            elif (gap := math.hypot(max(along, 0), max(across, 0))) < radius:
                near[name] = top, gap
        for name, (top, gap) in near.items():
            if top > height:
                raise ValueError(
                    f"{name}: is {gap:.2f} m from the origin, where {character.name} starts and "
                    f"needs {radius:.2f} m all round; only a box or rug may lie under all of that"
                )
        return height

    def _things(self) -> Iterator[tuple[str, Box | Rug | Wall]]:
        for key in ("boxes", "sills", "rugs", "walls"):
            for index, thing in enumerate(getattr(self, key)):
                yield f"{key}.{index}", thing

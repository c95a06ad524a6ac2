"""Slopes, slippery floors, rugs, loads, sills and walls, drawn anew for each episode."""

from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_sim.surroundings import Surroundings, box_at, gravity_on

_WALL = (4.0, 1.0)  # height and depth, in standing heights
_SKEW = 0.5  # rad by which a box may be turned from square to the robot's way
_MOVING = 0.05  # m/s; a slower robot meets its box straight ahead


@dataclass(frozen=True)
class Hazards:
    """Each episode has at most one hazard, so the shares add up to at most 1.

    Ranges are uniform. Lengths are in standing heights and the load is a share of the robot's
    mass, so that they suit any character; the comments give Olaf's.
    """

    slope_share: float = 0.0
    slope: tuple[float, float] = (0.03, 0.21)  # rad, to 12°, in any direction
    slippery_share: float = 0.0
    slippery_friction: tuple[float, float] = (0.25, 0.5)
    rug_share: float = 0.0
    rug_friction: tuple[float, float] = (0.9, 1.3)
    rug_softness: tuple[float, float] = (0.02, 0.04)  # s
    load_share: float = 0.0
    load: tuple[float, float] = (0.03, 0.17)  # to 2.5 kg
    load_reach: tuple[float, float] = (0.2, 0.6)  # to 18 cm, on any side
    load_height: tuple[float, float] = (0.0, 0.6)  # above the torso's origin
    sill_share: float = 0.0
    sill_height: tuple[float, float] = (0.02, 0.085)  # 6 to 25 mm
    sill_depth: tuple[float, float] = (0.15, 1.0)
    wall_share: float = 0.0
    distance: tuple[float, float] = (0.9, 2.0)  # from the torso to a sill or wall: 27 to 59 cm

    def __post_init__(self) -> None:
        if min(self.shares) < 0 or sum(self.shares) > 1 + 1e-9:
            raise ValueError(f"the hazards' shares {self.shares} must add up to between 0 and 1")

    @property
    def shares(self) -> tuple[float, ...]:
        floors = self.slope_share, self.slippery_share, self.rug_share
        return *floors, self.load_share, self.sill_share, self.wall_share

    def add_to(
        self,
        around: Surroundings,
        character: Character,
        place: Array,
        velocity: Array,
        random: np.random.Generator,
    ) -> None:
        """Draw hazards into `around`, for robots at `place`: rows of x, y and heading.

        A box lies across the way that `velocity` (x and y, m/s) leads.
        """
        count, size = len(place), character.standing_height
        kind = np.searchsorted(np.cumsum(self.shares), random.random(count), side="right")
        slope, slippery, rug, load, sill, wall = kind == np.arange(len(self.shares))[:, None]

        def draw(bounds: tuple[float, float]) -> Array:
            return random.uniform(*bounds, count)

        side = draw((-np.pi, np.pi))
        around.gravity[slope] = gravity_on(draw(self.slope), side)[slope]
        around.friction[slippery] = draw(self.slippery_friction)[slippery]
        around.friction[rug] = draw(self.rug_friction)[rug]
        around.softness[rug] = draw(self.rug_softness)[rug]
        reach = draw(self.load_reach)
        offset = [reach * np.cos(side), reach * np.sin(side), draw(self.load_height)]
        around.load[load] = character.mass * draw(self.load)[load]
        around.load_offset[load] = size * np.column_stack(offset)[load]
        moving = np.hypot(*velocity.T) > _MOVING
        way = np.where(moving, np.arctan2(velocity[:, 1], velocity[:, 0]), place[:, 2])
        height = size * np.where(wall, _WALL[0], draw(self.sill_height))
        depth = size * np.where(wall, _WALL[1], draw(self.sill_depth))
        bearing = way + draw((-_SKEW, _SKEW))
        boxes = box_at(size * draw(self.distance), height, depth, bearing, place[:, :2])
        around.box[sill | wall] = boxes[sill | wall]

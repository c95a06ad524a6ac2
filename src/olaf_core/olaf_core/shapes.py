"""Which of a model's geoms are seen, which collide, and in what colour."""

import mujoco
import numpy as np

from olaf_core import Array

HIDDEN_GROUP = 3  # MuJoCo's viewers show the groups below this one
DEFAULT_COLOUR = (0.5, 0.5, 0.5, 1.0)


def colour_of(model: mujoco.MjModel, geom: int) -> Array:
    """Red, green, blue and opacity, 0 to 1. As in MuJoCo, a geom's own beats its material's."""
    material = model.geom_matid[geom]
    inherits = material >= 0 and tuple(model.geom_rgba[geom]) == DEFAULT_COLOUR
    return np.clip(model.mat_rgba[material] if inherits else model.geom_rgba[geom], 0, 1)


def is_visible(model: mujoco.MjModel, geom: int) -> bool:
    return bool(model.geom_group[geom] < HIDDEN_GROUP and colour_of(model, geom)[3] > 0)


def collides(model: mujoco.MjModel, geom: int) -> bool:
    paired = geom in model.pair_geom1 or geom in model.pair_geom2
    return bool(model.geom_contype[geom] or model.geom_conaffinity[geom] or paired)

"""The way down from standing to a pose that is stable without power."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_motion.inverse_kinematics import MAX_MISS
from olaf_motion.standing import try_standing

_POSES = 40


def sitting_path(character: Character) -> Array:
    """Rows of body joint angles, balanced all the way, until the torso meets the floor.

    It ends sooner where the legs fold no further.
    """
    torso = np.zeros((_POSES, 4))
    torso[:, 3] = np.linspace(0, _seat_height(character) - character.standing_height, _POSES)
    pose, miss = try_standing(character, torso, np.zeros((_POSES, len(character.neck))))
    reached = np.logical_and.accumulate(miss < MAX_MISS)
    return pose.joints[: max(reached.sum(), 1)]


def reaches_seat(path: Array) -> bool:
    """Whether a `sitting_path` goes all the way down to the floor."""
    return len(path) == _POSES


def _seat_height(character: Character) -> float:
    """How far the torso's solid shapes reach below its origin."""
    model, data = character.model, character.zero_pose()
    solid = (model.geom_bodyid == TORSO) & (model.geom_contype + model.geom_conaffinity > 0)
    upward = data.geom_xmat[solid, 6:]
    centre, half = model.geom_aabb[solid, :3], model.geom_aabb[solid, 3:]
    lowest = data.geom_xpos[solid, 2] + (upward * centre - np.abs(upward) * half).sum(1)
    return -float(lowest.min(initial=0))

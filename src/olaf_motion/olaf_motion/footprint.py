"""REP 120's `base_footprint`: on the floor between the feet, level, and facing as the torso."""

import numpy as np

from olaf_core import Array, rotations
from olaf_motion.kinematics import Kinematics


def footprint(kinematics: Kinematics, legs: Array, torso: Array) -> tuple[Array, Array]:
    """Its position and rotation in the torso's frame, given the torso's rotation in the world.

    The floor is at the lowest corner of either sole.
    """
    soles = kinematics.soles(legs)
    position = torso @ soles.position.mean(axis=0)
    position[2] = (kinematics.corner_positions(soles) @ torso[2]).min()
    level = rotations.from_euler(np.array([0.0, 0.0, rotations.heading(torso)]))
    return torso.T @ position, torso.T @ level

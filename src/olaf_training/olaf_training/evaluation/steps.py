"""Finding the steps in a record of the soles."""

from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_motion.kinematics import HEEL, TOE

SHORTEST_SWING = 0.06  # s; a shorter time in the air is a bounce
HEEL_LEAD = 0.002  # m that the toe must still be above the heel, or the landing is flat


@dataclass
class Steps:
    lift: Array  # m, the peak height of the sole's lowest corner in each swing
    heel_first: Array  # bool


def find_steps(down: Array, heights: Array, timestep: float) -> Steps:
    """From contacts [time, n, 2] and corner heights [time, n, 2, 4]: every completed swing."""
    lift, heel_first = [], []
    for robot, foot in np.ndindex(down.shape[1:]):
        touching, corners = np.flatnonzero(down[:, robot, foot]), heights[:, robot, foot]
        for index in np.flatnonzero(np.diff(touching) * timestep > SHORTEST_SWING):
            left, landed = touching[index : index + 2]
            lift.append(corners[left:landed].min(1).max())
            heel_first.append(corners[landed, TOE].min() - corners[landed, HEEL].min() > HEEL_LEAD)
    return Steps(np.array(lift), np.array(heel_first))

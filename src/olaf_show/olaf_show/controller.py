"""The show-function controller: joint angles in, the actuators' PD targets out."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Targets


class ShowController:
    """It keeps no state, so one serves any number of robots."""

    def __init__(self, character: Character) -> None:
        self._joints = character.show

    def targets(self, pose: Array) -> Targets:
        """For a `pose` of [robots, show joints] rad, in the order of `character.show.names`."""
        joints, count = self._joints, len(pose)
        position = np.clip(pose, joints.lower, joints.upper)
        return Targets(position, np.tile(joints.kp, (count, 1)), np.tile(joints.kd, (count, 1)))

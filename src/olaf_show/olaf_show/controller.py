"""The show-function controller: joint angles in, the actuators' PD targets out."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Targets
from olaf_show.jaw import load_feedforward
from olaf_show.maps import load_maps
from olaf_show.mechanisms import load_mechanisms, load_topics


class ShowController:
    """It keeps no state, so one serves any number of robots. Stale maps raise an `OlafError`."""

    def __init__(self, character: Character) -> None:
        self._joints = joints = character.show
        mechanisms = load_mechanisms(character)
        self._maps = load_maps(character.folder, mechanisms.linkages)
        self._tables = mechanisms.tables
        self.topics = load_topics(character)  # which have no actuators, and so no targets
        self.jaw = jaw = mechanisms.jaw  # among the show functions
        self.feedforward = (
            None if jaw is None else load_feedforward(character.folder, joints.names[jaw])
        )

    def targets(self, pose: Array) -> Targets:
        """For a `pose` of [robots, show joints] rad, in the order of `character.show.names`."""
        joints, jaw, count = self._joints, self.jaw, len(pose)
        position = self._maps.actuators(np.clip(pose, joints.lower, joints.upper))
        for at, table in self._tables.items():
            position[:, at] = table.actuator(position[:, at])
        if self.feedforward:
            # A position servo takes no torque, but gives this one for a target that much further.
            torque, limit = self.feedforward.torque(position[:, jaw]), joints.max_torque[jaw]
            position[:, jaw] += np.clip(torque, -limit, limit) / joints.kp[jaw]
        return Targets(position, joints.kp[None].repeat(count, 0), joints.kd[None].repeat(count, 0))

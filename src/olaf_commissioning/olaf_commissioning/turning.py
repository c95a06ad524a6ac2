"""Which way a joint turns, in words that a builder can follow, worked out from the model."""

import numpy as np

from olaf_core.character import Character
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission

# For the torso's x, y and z: where to look from, and what a turn either way then looks like.
_VIEWS = (
    ("in front", "top to his right, bottom to his left", "top to his left, bottom to his right"),
    ("his left", "front down, bottom back", "front up, bottom forward"),
    ("above", "front to his left", "front to his right"),
)


class Turning:
    def __init__(self, character: Character) -> None:
        self._pose, self._names = character.zero_pose(), character.joints.names
        self._slopes = np.eye(len(self._names))  # of each actuator's position, by each joint's
        if len(show := character.show):
            transmission = Transmission(load_mechanisms(character))
            first = len(character.body)
            self._slopes[first:, first:] = transmission.to_actuators(show.home[None])[1][0]

    def words(self, joint: str, way: float) -> str:
        """How the part beyond the joint moves when its actuator's position changes that way."""
        at = self._names.index(joint)
        axis = self._pose.joint(joint).xaxis * way * self._slopes[at, at]
        nearest = int(np.abs(axis).argmax())
        view, positive, negative = _VIEWS[nearest]
        sense, look = ("anticlockwise", positive) if axis[nearest] > 0 else ("clockwise", negative)
        return f"{sense} as seen from {view} ({look})"

    def linked(self, joint: str) -> set[str]:
        """The actuators that turn when this joint alone does."""
        column = self._slopes[:, self._names.index(joint)]
        return {name for name, slope in zip(self._names, column, strict=True) if slope}

"""What an operator sees and does in one frame, and how the model is told of it.

Nothing here belongs to one character: sticks are shares of his reach, and clips are names.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from olaf_core import Array

FRAME = 0.1  # s
HISTORY = 15  # frames that the model is given
HORIZON = 25  # frames that it predicts
REPLAN = 3  # frames of each prediction that are carried out

STICKS = (
    *("forward", "left", "turn"),
    *("torso_roll", "torso_pitch", "torso_yaw", "torso_height"),
    *("gaze_left", "gaze_up", "head_roll"),
)
VELOCITY, POSTURE, HEAD = slice(0, 3), slice(3, 7), slice(7, 10)

PERSON_FEATURES = ("seen", "cos", "sin", "distance", "nearness", "height", "faces", "faces_left")
COMMAND_FEATURES = (*STICKS, "walk", "since_clip")
CLIP_MEMORY = 8.0  # s; a clip that began longer ago is forgotten

_FARTHEST = 6.0  # m; anybody further off looks to the model as if they were this far


class Person(NamedTuple):
    """The one whom he attends to, as seen from where he stands and heads."""

    bearing: float  # rad, to his left
    distance: float  # m, along the floor
    height: float  # m, of their head above the floor
    aside: float  # rad by which they face to the left of him; NaN if the tracker cannot tell


NOBODY = Person(np.nan, np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Action:
    sticks: Array = field(default_factory=lambda: np.zeros(len(STICKS)))  # each from -1 to 1
    walk: bool = False
    clip: str = ""  # to begin in this frame


class Operator(Protocol):
    def act(self, person: Person) -> Action:
        """Called once a frame."""


def person_features(people: Array) -> Array:
    """`PERSON_FEATURES` from rows of `Person`. What is not known is zero."""
    bearing, distance, height, aside = np.moveaxis(people, -1, 0)
    distance = np.clip(distance, 0.3, _FARTHEST)
    columns = [np.isfinite(distance), np.cos(bearing), 2 * np.sin(bearing), distance / 2 - 1]
    columns += [2 / distance - 1, np.clip(height, 0, 2.2) - 1.2, np.cos(aside), np.sin(aside)]
    return np.nan_to_num(np.stack(columns, axis=-1)).astype(np.float32)


def command_features(sticks: Array, walk: Array, since_clip: Array) -> Array:
    """`COMMAND_FEATURES` of some frames. `since_clip` is in s."""
    since = np.minimum(since_clip, CLIP_MEMORY) / CLIP_MEMORY
    return np.column_stack([sticks, walk, since]).astype(np.float32)


def to_velocity(sticks: Array, ranges: Array) -> Array:
    """m/s and rad/s, from three sticks and the character's lowest and highest velocities."""
    return sticks * np.where(sticks < 0, -ranges[:, 0], ranges[:, 1])


def to_sticks(velocity: Array, ranges: Array) -> Array:
    """The inverse of `to_velocity`."""
    reach = np.where(velocity < 0, -ranges[:, 0], ranges[:, 1])
    return np.clip(velocity / np.maximum(reach, 1e-9), -1, 1)

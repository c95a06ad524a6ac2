"""The first layer: a loop that breathes, with blinks and small eye movements at random."""

import numpy as np

from olaf_animation.curves import smoothstep
from olaf_animation.face import FaceRoles
from olaf_core import Array

_CLOSE, _SHUT, _OPEN = 0.1, 0.1, 0.16  # s, the parts of a blink; the drive catches up while shut
_DOUBLE_BLINK = 0.15  # the chance that another follows at once
_BACK_TO_CENTRE = 0.4  # the chance that a glance returns to where he is looking
_GLANCE_SHAPE = np.array([0.0, 0.5, 1.0])  # roll, pitch and yaw: glances are mostly sideways


class Background:
    """The same seed gives the same life, whatever else is played over it."""

    def __init__(self, face: FaceRoles, seed: int) -> None:
        self._face = face
        self._blinks, self._glances = np.random.default_rng(seed).spawn(2)
        closed = face.lids.closed if face.lids else {}
        self._lids = [face.channels.index(name) for name in closed]
        self._closed = np.array(list(closed.values()))
        self._blink_at = self._blinks.uniform(*face.lids.every) / 2 if face.lids else np.inf
        self._glance_at = self._glances.uniform(*face.eyes.every) if face.eyes else np.inf
        self.glance: Array = np.zeros(3)  # rad: roll, pitch and yaw of the eyes
        self.blinking: Array = np.zeros(len(face.channels))  # how far a blink has each channel

    def step(self, age: float) -> Array:
        """Every channel's value, `age` seconds into his life."""
        face = self._face
        self.blinking[:] = 0
        loop = face.background
        pose = loop.at(age % loop.duration) if loop else face.channels.home.copy()
        if face.eyes and age >= self._glance_at:
            self._glance_at = age + self._glances.uniform(*face.eyes.every)
            size = face.eyes.saccade * (self._glances.random() > _BACK_TO_CENTRE)
            self.glance = size * _GLANCE_SHAPE * self._glances.uniform(-1, 1, 3)
        if face.lids and (since := age - self._blink_at) > 0:
            left = _CLOSE + _SHUT + _OPEN - since
            shut = smoothstep(np.array(min(since / _CLOSE, left / _OPEN)))
            self.blinking[self._lids] = shut
            pose[self._lids] += shut * (self._closed - pose[self._lids])
            if left <= 0:
                again = self._blinks.random() < _DOUBLE_BLINK
                self._blink_at = age + (_OPEN if again else self._blinks.uniform(*face.lids.every))
        return pose

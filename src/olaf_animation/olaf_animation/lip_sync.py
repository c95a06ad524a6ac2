"""The jaw, following speech."""

import numpy as np

from olaf_animation.face import FaceRoles
from olaf_core import TICK, Array
from olaf_core.character import Character

_TOPIC_DELAY = 2 * TICK  # s, a guess for a jaw on a topic, whose drive is unknown


class LipSync:
    def __init__(self, character: Character, face: FaceRoles) -> None:
        self._jaw = face.jaw
        if face.jaw:
            self._channel = face.channels.index(face.jaw.joint)
            at, delays = self._channel - face.channels.show.start, character.show.delay
            delay = delays[at] if at < len(delays) else _TOPIC_DELAY
            self._lead = delay if face.jaw.lead is None else face.jaw.lead
        self.speak(0.0, np.zeros(0))

    def speak(self, start: float, openness: Array) -> None:
        # Shut before and after, and where a value is no number.
        self._openness = np.pad(np.clip(np.nan_to_num(openness, posinf=0), 0, 1), 1)
        self._start = start - TICK

    def apply(self, pose: Array, time: float) -> None:
        """Open the jaw from where the clips have it. It reads ahead by the delay of the drive."""
        if not self._jaw:
            return
        frame = (time + self._lead - self._start) / TICK
        if 0 <= frame < len(self._openness) - 1:
            before, after = self._openness[int(frame) : int(frame) + 2]
            openness = before + frame % 1 * (after - before)
            pose[self._channel] += openness * (self._jaw.open - pose[self._channel])

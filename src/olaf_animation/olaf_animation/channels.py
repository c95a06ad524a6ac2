"""What a clip can move: the torso's posture, the neck and the show functions."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name

TORSO = ("torso_roll", "torso_pitch", "torso_yaw", "torso_height")


class Channels:
    """A character's channels, with their properties as arrays in the order of `names`."""

    def __init__(self, character: Character) -> None:
        neck, show, commands = character.neck, character.show, character.commands
        self.names: tuple[str, ...] = TORSO + neck.names + show.names
        self.units = tuple("m" if name == TORSO[3] else "rad" for name in self.names)
        self.torso = slice(0, len(TORSO))
        self.neck = slice(self.torso.stop, self.torso.stop + len(neck))
        self.show = slice(self.neck.stop, len(self.names))
        # The body's ranges are the ones that the policies follow, inside those of the joints.
        body = np.vstack([commands.torso, commands.neck])
        self.lower: Array = np.append(body[:, 0], show.lower)
        self.upper: Array = np.append(body[:, 1], show.upper)
        self.home: Array = np.append(np.zeros(len(body)), show.home)
        # The legs move the torso, so it is no faster than the slowest of their joints.
        torso = character.legs.max_speed.min() * np.array([1, 1, 1, character.standing_height])
        self.max_speed: Array = np.concatenate([torso, neck.max_speed, show.max_speed])
        self._indices = {name.lower(): i for i, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def index(self, name: str) -> int:
        """Of a channel, named in any letter case."""
        if name.lower() not in self._indices:
            raise OlafError(unknown_name("channel", name, self.names))
        return self._indices[name.lower()]

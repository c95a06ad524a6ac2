"""What a clip can move: the torso's posture, the neck and the show functions."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_show.mechanisms import load_topics

TORSO = ("torso_roll", "torso_pitch", "torso_yaw", "torso_height")


class Channels:
    """A character's channels, with their properties as arrays in the order of `names`."""

    def __init__(self, character: Character) -> None:
        neck, show, commands = character.neck, character.show, character.commands
        topics = {function.name: function.entry for function in load_topics(character)}
        self.names: tuple[str, ...] = TORSO + neck.names + show.names + tuple(topics)
        self.units = tuple(
            "m" if name == TORSO[3] else "units" if name in topics else "rad" for name in self.names
        )
        self.torso = slice(0, len(TORSO))
        self.neck = slice(self.torso.stop, self.torso.stop + len(neck))
        self.show = slice(self.neck.stop, self.neck.stop + len(show))  # those that are joints
        self.topics = slice(self.show.stop, len(self.names))
        self.face = slice(self.neck.stop, len(self.names))  # every show function
        # The body's ranges are the ones that the policies follow, inside those of the joints.
        body = np.vstack([commands.torso, commands.neck])
        rows = [(*entry.range, entry.home, entry.speed) for entry in topics.values()]
        lower, upper, home, speed = np.reshape(rows, (-1, 4)).T
        self.lower: Array = np.concatenate([body[:, 0], show.lower, lower])
        self.upper: Array = np.concatenate([body[:, 1], show.upper, upper])
        self.home: Array = np.concatenate([np.zeros(len(body)), show.home, home])
        # The legs move the torso, so it is no faster than the slowest of their joints.
        torso = character.legs.max_speed.min() * np.array([1, 1, 1, character.standing_height])
        self.max_speed: Array = np.concatenate([torso, neck.max_speed, show.max_speed, speed])
        self._indices = {name.lower(): i for i, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def index(self, name: str) -> int:
        """Of a channel, named in any letter case."""
        if name.lower() not in self._indices:
            raise OlafError(unknown_name("channel", name, self.names))
        return self._indices[name.lower()]

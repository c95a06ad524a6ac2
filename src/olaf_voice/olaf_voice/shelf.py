"""Sounds that were sent ahead, so that a long piece of music can start on time."""

from olaf_core import Array
from olaf_voice.sound import duration
from olaf_voice.tracks import MOST_LOADED


class Shelf(dict[str, Array]):
    """By name. Beyond `MOST_LOADED` s of sound in all, the oldest are forgotten."""

    def keep(self, name: str, sound: Array) -> None:
        self.pop(name, None)
        self[name] = sound
        while sum(map(duration, self.values())) > MOST_LOADED:
            del self[next(iter(self))]

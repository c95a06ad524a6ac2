"""Clips on the other side, in a style or at another pace, made when a text asks for them."""

import numpy as np

from olaf_animation.authoring.mirroring import mirror
from olaf_animation.clip import Clip
from olaf_animation.curves import sample
from olaf_animation.library import Library
from olaf_animation.styles.clips import style_clip
from olaf_animation.styles.settings import StyleSettings
from olaf_core.character import Character
from olaf_core.files import is_installed
from olaf_stage.directing.details import LEFT, RIGHT

_ONE_SIDED = 1.5  # times as much motion as on the other side
_TURNED = 1.0  # rad


class Variants:
    """A variant is named as `wave_right` or `wave_sad`. One that he has is used as it is."""

    def __init__(self, character: Character, library: Library) -> None:
        self._character, self._library = character, library
        self.made: dict[str, Clip] = {}  # by name; they are yet to be written among his clips

    def clip(self, name: str) -> Clip:
        return self.made.get(name) or self._library.track(name).clip

    def variant(self, name: str, ending: str, style: StyleSettings | None = None) -> str | None:
        """The name of a clip in `style`, or else mirrored. None if it could not be stored."""
        new = f"{name}_{ending}"
        if new not in (*self._library.names, *self.made):
            if is_installed(self._library.folder) or new in self._library.broken:
                return None
            clip, character = self.clip(name), self._character
            made = style_clip(clip, style, character, self._library)[0] if style else None
            self.made[new] = made or mirror(clip, character)
            self._library.fit(self.made[new])
        return new

    def turns(self, name: str) -> str | None:
        """The way that a clip turns him round, if it does."""
        turn = [0, *(step.turn for step in self.clip(name).steps if step.turn is not None)][-1]
        return LEFT if turn > _TURNED else RIGHT if turn < -_TURNED else None

    def side(self, name: str) -> str | None:
        """The way that a clip turns him, or else the side whose foot or arm moves far more."""
        clip = self.clip(name)
        if way := self.turns(name):
            return way
        feet = [sum(s.until - s.at for s in clip.steps if s.foot == f) for f in (LEFT, RIGHT)]
        travel = {
            channel.lower(): np.abs(np.diff(sample(keys, clip.times))).sum()
            for channel, keys in clip.channels.items()
        }
        arms = [sum(x for n, x in travel.items() if side in n) for side in (LEFT, RIGHT)]
        left, right = feet if any(feet) else arms
        return LEFT if left > _ONE_SIDED * right else RIGHT if right > _ONE_SIDED * left else None

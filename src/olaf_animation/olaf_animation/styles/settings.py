"""A style's settings, and the files that hold them."""

from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from olaf_animation.channels import TORSO
from olaf_animation.library import SUFFIXES, Library
from olaf_animation.roles import ROLES
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.documents import Document, Text, read_document
from olaf_core.errors import OlafError, unknown_name
from olaf_motion.size import length_scale

FOLDER = "styles"
STOCK = Path(__file__).with_name("stock")  # for everyone who has none of the same name
STRONGEST = 2.0


class StyleSettings(Document):
    """The defaults change nothing."""

    format: int = 1
    description: Text = ""
    tempo: Annotated[float, Field(ge=0.2, le=5)] = 1.0  # 2 is twice as fast
    exaggeration: Annotated[float, Field(ge=0, le=5)] = 1.0  # the factor on every move
    anticipation: Annotated[float, Field(ge=0, le=3)] = 0.0  # a wind-up against each move
    follow_through: Annotated[float, Field(ge=0, le=3)] = 0.0  # an overshoot after it
    posture: dict[str, Annotated[float, Field(ge=-100, le=100)]] = Field(default_factory=dict)
    roles: bool = False  # whether `posture` names roles even where he has channels of those names

    @property
    def shapes(self) -> bool:
        """Whether it changes anything but the tempo."""
        others = self.anticipation, self.follow_through, *self.posture.values()
        return self.exaggeration != 1 or any(others)

    def at_strength(self, strength: float) -> Self:
        """0 changes nothing, 1 is the style itself, and 2 goes twice as far."""
        if not 0 <= strength <= STRONGEST:
            raise OlafError(f"strength {strength:g}: must be from 0 to {STRONGEST:g}")
        scaled = {
            "tempo": self.tempo**strength,
            "exaggeration": max(1 + strength * (self.exaggeration - 1), 0),
            "anticipation": strength * self.anticipation,
            "follow_through": strength * self.follow_through,
            "posture": {name: strength * value for name, value in self.posture.items()},
        }
        return self.model_copy(update=scaled)

    def offsets(self, character: Character, library: Library) -> Array:
        """`posture` for each of his channels. A role that he lacks moves nothing."""
        channels = library.channels
        offsets, own = np.zeros(len(channels)), [name.lower() for name in channels.names]
        for given, value in self.posture.items():
            name = given.lower()
            if name in ROLES and (self.roles or name not in own):
                for index, gain in library.casting.parts.get(name, {}).items():
                    offsets[index] += gain * value
            elif name in own:
                size = length_scale(character) if self.roles and name == TORSO[3] else 1
                offsets[own.index(name)] += size * value
            else:
                raise OlafError(f"posture: {unknown_name('channel', given, channels.names)}")
        return offsets


def style_files(character: Character) -> dict[str, Path]:
    """By name: the stock styles, and those in the character's `styles` folder."""
    paths = [*sorted(STOCK.iterdir()), *sorted((character.folder / FOLDER).glob("[!.]*"))]
    return {path.stem.lower(): path for path in paths if path.suffix.lower() in SUFFIXES}


def read_style(character: Character, name: Path | str) -> StyleSettings:
    """A file, or else one of `style_files` by its name."""
    path, files = Path(name), style_files(character)
    if not (path.is_file() or path.suffix or len(path.parts) > 1):
        if path.name.lower() not in files:
            raise OlafError(unknown_name("style", name, files))
        path = files[path.name.lower()]
    return read_document(path, StyleSettings)

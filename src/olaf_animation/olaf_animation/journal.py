"""What the engine was asked between two ticks, as JSON, so that a replay can ask the same.

A request's own message cannot show in which tick it took effect. Only the engine knows that.
"""

import json
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from olaf_animation.clip import Clip
from olaf_animation.engine import Engine
from olaf_animation.gait_curves import Gaits
from olaf_animation.library import Library
from olaf_animation.triggered import ClipPlayback
from olaf_core.character import Character
from olaf_core.errors import OlafError

_MOST_CALLS = 1000  # that are kept while no tick comes
_REPEATABLE = ("set_mode", "play", "cancel", "look_at", "look_ahead", "speak")
_REPLACED = ("look_at", "speak")  # the next call of the same name leaves nothing of these


class JournalledEngine(Engine):
    """Notes each call that was not refused."""

    def __init__(self, character: Character, seed: int = 0, library: Library | None = None) -> None:
        self._journal: deque[list[Any]] = deque(maxlen=_MOST_CALLS)
        super().__init__(character, seed, library)

    def take_journal(self, stamp: int) -> str:
        """The calls since the last time, for the tick at `stamp` ns. Empty if there were none."""
        if not self._journal:
            return ""
        calls = list(self._journal)
        self._journal.clear()
        return json.dumps({"format": 1, "stamp": stamp, "calls": calls})

    def reset(self) -> None:
        super().reset()
        self._note("reset", self._seed, self._mode)

    def set_mode(self, mode: str) -> None:
        super().set_mode(mode)
        self._note("set_mode", mode)

    def play(self, clip: str | Clip) -> ClipPlayback:
        playback = super().play(clip)
        self._note("play", clip if isinstance(clip, str) else clip.name)
        return playback

    def cancel(self, reason: str = "cancelled") -> None:
        if self.playing:
            self._note("cancel", reason)
        super().cancel(reason)

    def look_at(self, point: ArrayLike, frame: str = "odom") -> None:
        super().look_at(point, frame)
        self._note("look_at", np.asarray(point, dtype=float).tolist(), frame)

    def look_ahead(self) -> None:
        if self.looking:
            self._note("look_ahead")
        super().look_ahead()

    def speak(self, start: float, openness: ArrayLike) -> None:
        super().speak(start, openness)
        self._note("speak", start, np.asarray(openness, dtype=float).tolist())

    def _note(self, name: str, *arguments: object) -> None:
        if name in _REPLACED and self._journal and self._journal[-1][0] == name:
            self._journal.pop()
        self._journal.append([name, *arguments])


class JournalReplayer:
    """An engine that follows another's journal. There is none until a journal shows a reset."""

    def __init__(self, character: Character) -> None:
        self._character, self._library = character, Library(character)
        self._gaits = Gaits(character)
        self.engine: Engine | None = None

    def follow(self, journal: str) -> list[str]:
        """Make the calls, and return the reason for each that is now refused."""
        refusals = []
        try:
            for name, *arguments in json.loads(journal)["calls"]:
                if name == "reset":
                    seed, mode = arguments
                    self.engine = Engine(self._character, seed, self._library, self._gaits)
                    self.engine.set_mode(mode)
                elif name not in _REPEATABLE:
                    raise ValueError(f"unknown call {name!r}")
                elif self.engine:
                    try:
                        getattr(self.engine, name)(*arguments)
                    except OlafError as error:
                        refusals.append(str(error))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise OlafError(f"not a journal of the animation: {error}") from None
        return refusals

"""The footwork that a batch of robots practises: the character's own clips, and improvised ones."""

from collections import deque

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import FRAME
from olaf_training.tasks.clip.improvise import improvise

_IMPROVISED = (8, 120)  # sequences at a time, at least and at most; a quarter as many as robots
_RENEW_EVERY = 25_000  # steps, after which one of those gives way to a new one
_OWN_SHARE, _FOCUS_SHARE = 0.25, 0.5  # of the episodes
_FROM_THE_START = 0.3  # share of the episodes that begin standing, as every real play does
_RETRIED = 0.2  # share that begin shortly before a recent fall, where there is most to learn
_RUN_UP = (25, 75)  # ticks before that fall


class Repertoire:
    """Each robot is at some tick of some sequence of frames. `focus` is a place in `own`."""

    def __init__(
        self,
        character: Character,
        own: list[Array],
        focus: int | None,
        robots: int,
        random: np.random.Generator,
    ) -> None:
        self._character, self._random, self._own = character, random, len(own)
        made = [self._improvise() for _ in range(np.clip(robots // 4, *_IMPROVISED))]
        self._sequences = [*own, *made]
        share = _OWN_SHARE * bool(own)
        self._chances = np.repeat(
            [share / max(len(own), 1), (1 - share) / len(made)], [len(own), len(made)]
        )
        if focus is not None:
            self._chances *= 1 - _FOCUS_SHARE
            self._chances[focus] += _FOCUS_SHARE
        self._sequence, self._tick = np.zeros((2, robots), dtype=int)
        self._falls: deque[tuple[int, int]] = deque(maxlen=200)
        self._retiring, self._steps = self._own, 0  # no episode starts in the one that retires
        self._join()

    def begin(self, ids: Array, fell: Array) -> tuple[Array, Array]:
        """Start these robots anew. Returns their first frames, and the ones after."""
        random, count = self._random, len(ids)
        self._falls.extend(zip(self._sequence[ids[fell]], self._tick[ids[fell]], strict=True))
        chances = self._chances * (np.arange(len(self._chances)) != self._retiring)
        sequence = random.choice(len(chances), count, p=chances / chances.sum())
        tick = (random.random(count) * (self._lengths[sequence] - _RUN_UP[0])).astype(int)
        kind = random.random(count)
        tick[kind < _FROM_THE_START] = 0
        for row in np.flatnonzero(kind > 1 - _RETRIED * min(len(self._falls) / 50, 1)):
            where, when = self._falls[random.integers(len(self._falls))]
            if where != self._retiring:
                when = int(min(when, self._lengths[where]) - random.integers(*_RUN_UP))
                sequence[row], tick[row] = where, max(when, 0)
        self._sequence[ids], self._tick[ids] = sequence, tick
        rows = self._firsts[sequence] + tick
        return self._frames[rows], self._frames[rows + 1]

    def advance(self) -> tuple[Array, Array]:
        """Every robot's next frame, and whether that is its last."""
        self._steps += len(self._tick)
        if self._steps > _RENEW_EVERY and not (self._sequence == self._retiring).any():
            self._sequences[self._retiring], self._steps = self._improvise(), 0
            self._retiring = max((self._retiring + 1) % len(self._sequences), self._own)
            self._join()
        last = self._lengths[self._sequence] - 1
        frames = self._frames[self._firsts[self._sequence] + np.minimum(self._tick, last)]
        self._tick += 1
        return frames, self._tick > last

    def _improvise(self) -> Array:
        return improvise(self._character, self._random).frames

    def _join(self) -> None:
        self._frames = np.concatenate(self._sequences, dtype=FRAME)
        self._lengths = np.array([len(each) for each in self._sequences])
        self._firsts = np.cumsum(self._lengths) - self._lengths

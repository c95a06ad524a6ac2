"""Which page's stick is obeyed."""

import math
from collections import deque
from collections.abc import Collection, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

from olaf_core import Array

ECHO = 1.0  # s for which a command may still come back as what the robot obeys

Owner = TypeVar("Owner", bound=Hashable)


class Stick(Generic[Owner]):
    """One command, such as the velocity, that the first page to move its stick holds.

    A stick counts only once it has been seen at rest. So after a lost link, a stop or a fall, one
    that is still held does nothing, and he never sets off by himself.
    """

    def __init__(self, ranges: Array) -> None:
        """`ranges` has the lowest and highest value of each axis."""
        self._ranges = ranges
        self._held: dict[Owner, Array] = {}  # the first has him
        self._trusted: set[Owner] = set()
        self._in_use = False
        self._recent: deque[tuple[float, Array]] = deque(maxlen=100)

    @property
    def holder(self) -> Owner | None:
        return next(iter(self._held), None)

    def counts(self, owner: Owner) -> bool:
        return owner in self._trusted

    def hear(self, owner: Owner, shares: Sequence[float]) -> None:
        """Shares of the ranges, from -1 to 1."""
        lowest, highest = self._ranges.T
        value = np.array(shares) * np.where(np.array(shares) < 0, -lowest, highest)
        if not value.any():
            self._held.pop(owner, None)
            self._trusted.add(owner)
        elif owner in self._trusted:
            self._held[owner] = value

    def keep(self, owners: Collection[Owner]) -> None:
        """Let go of all the others' sticks."""
        self._trusted.intersection_update(owners)
        self._held = {owner: value for owner, value in self._held.items() if owner in owners}

    def release(self) -> None:
        """Let go of every stick that is held."""
        self.keep(self._trusted.difference(self._held))

    def command(self, now: float) -> Array | None:
        """What to publish now: one zero on release, then nothing, so that others can drive."""
        was_in_use, self._in_use = self._in_use, bool(self._held)
        if not self._in_use:
            return np.zeros(3) if was_in_use else None
        self._recent.append((now, value := next(iter(self._held.values()))))
        return value

    def sent(self, value: Sequence[float], now: float) -> bool:
        """Whether this is one of its own recent commands."""
        recent = (each for time, each in reversed(self._recent) if now - time < ECHO)
        return any(math.dist(each, value) < 1e-6 for each in recent)

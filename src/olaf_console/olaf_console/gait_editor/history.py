"""Undo and redo."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

STEPS = 1000

State = TypeVar("State")


class History(Generic[State]):
    def __init__(self, state: State) -> None:
        self.state = state
        self._past: deque[State] = deque(maxlen=STEPS)
        self._future: list[State] = []
        self._gesture = ""

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def change(self, state: State, gesture: str = "") -> None:
        """Changes in a row with the same `gesture`, such as those of one drag, are one step."""
        if state == self.state:
            return
        if not gesture or gesture != self._gesture:
            self._past.append(self.state)
        self.state, self._gesture = state, gesture
        self._future.clear()

    def undo(self) -> None:
        if self._past:
            self._future.append(self.state)
            self.state, self._gesture = self._past.pop(), ""

    def redo(self) -> None:
        if self._future:
            self._past.append(self.state)
            self.state, self._gesture = self._future.pop(), ""

    def mapped(self, function: Callable[[State], State]) -> "History[State]":
        """A copy with nothing to redo, and with `function` applied to each step."""
        copy = History(function(self.state))
        copy._past.extend(map(function, self._past))
        return copy

"""Undo and redo."""

from collections import deque

from olaf_motion.style import Style

STEPS = 1000


class History:
    def __init__(self, style: Style) -> None:
        self.style = style
        self._past: deque[Style] = deque(maxlen=STEPS)
        self._future: list[Style] = []
        self._gesture = ""

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def change(self, style: Style, gesture: str = "") -> None:
        """Changes in a row with the same `gesture`, such as those of one drag, are one step."""
        if style == self.style:
            return
        if not gesture or gesture != self._gesture:
            self._past.append(self.style)
        self.style, self._gesture = style, gesture
        self._future.clear()

    def undo(self) -> None:
        if self._past:
            self._future.append(self.style)
            self.style, self._gesture = self._past.pop(), ""

    def redo(self) -> None:
        if self._future:
            self._past.append(self.style)
            self.style, self._gesture = self._future.pop(), ""

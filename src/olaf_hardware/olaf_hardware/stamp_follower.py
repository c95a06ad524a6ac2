"""The body computer's time, for a driver on another computer, whose clock may be days off."""

from collections import deque

WINDOW = 100  # states, or 2 s: it outlasts a stall, and two crystals drift 0.2 ms apart in it
MARGIN = 5_000_000  # ns; an answer to a state may come quicker than any state has


class StampFollower:
    """Learns what to add to the local clock from the stamps of the body's states. Times are ns.

    The quickest recent delivery is taken to have been instant. So nothing that answers a state
    seems to come from the future, and what is held up for longer than that still seems old.
    """

    def __init__(self) -> None:
        self._epoch: int | None = None
        self._offsets: deque[int] = deque(maxlen=WINDOW)

    @property
    def offset(self) -> int:
        return max(self._offsets) + MARGIN

    def hear(self, stamp: int, epoch: int, now: int) -> bool:
        """Take one state, and say whether earlier stamps were on another scale."""
        afresh = epoch != self._epoch
        if afresh:
            self._epoch = epoch
            self._offsets.clear()
        self._offsets.append(stamp - now)
        return afresh

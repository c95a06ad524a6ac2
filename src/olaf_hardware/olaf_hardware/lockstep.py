"""On an emulator's clock, a driver holds time still until its tick has been answered."""

from olaf_core.deadlines import LATE_AFTER

PAUSED_TIMEOUT = 0.25  # s, in place of the usual one, around an injected pause


class Lockstep:
    """Only nodes that have been answering are waited for, each up to `timeout`.

    Stamps are ns of emulated time. `now` and waits are seconds of real time.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._stamp, self._deadline = 0, 0.0
        self._answers: dict[str, int] = {}  # the newest stamp from each node that is waited for
        self._excused: dict[str, int] = {}  # the same, of those that a pause has silenced
        self._busy = False

    def ask(self, stamp: int, now: float, pause_end: int = 0) -> None:
        """A tick has been sent. `pause_end` is when the last injected pause ends, or ended.

        A node that falls silent in a pause is waited for again from its end, so that the pause
        lasts as long as was asked, however slowly a busy computer wakes the node.
        """
        silent = {who: at for who, at in self._answers.items() if at < self._stamp}
        self._answers = {who: at for who, at in self._answers.items() if who not in silent}
        if self._stamp < pause_end + LATE_AFTER:
            self._excused |= silent
        if stamp >= pause_end:
            self._answers, self._excused = self._excused | self._answers, {}
        timeout = PAUSED_TIMEOUT if stamp < pause_end + LATE_AFTER else self._timeout
        self._stamp, self._deadline, self._busy = stamp, now + timeout, True

    def hear(self, who: str, stamp: int) -> None:
        """A node has answered the tick with this stamp."""
        self._answers[who] = max(stamp, self._answers.get(who, 0))
        self._busy = True

    def hold(self, now: float) -> float | None:
        """How long to go on listening; None once time may pass."""
        busy, self._busy = self._busy, False
        left = self._deadline - now
        if left > 0 and any(stamp < self._stamp for stamp in self._answers.values()):
            return left
        return 0.0 if busy else None  # more messages may be queued behind the last

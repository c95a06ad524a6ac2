"""On an emulator's clock, a driver holds time still until its tick has been answered."""


class Lockstep:
    """Only those who have been answering are waited for. Waits are in seconds of real time."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._stamp, self._asked = 0, 0.0
        self._answers: dict[str, int] = {}  # the newest stamp from each
        self._busy = False

    def ask(self, stamp: int, now: float) -> None:
        self._answers = {who: at for who, at in self._answers.items() if at >= self._stamp}
        self._stamp, self._asked, self._busy = stamp, now, True

    def hear(self, who: str, stamp: int) -> None:
        self._answers[who] = max(stamp, self._answers.get(who, 0))
        self._busy = True

    def hold(self, now: float) -> float | None:
        """How long to listen on; None once time may pass."""
        busy, self._busy = self._busy, False
        left = self._asked + self._patience - now
        if left > 0 and any(stamp < self._stamp for stamp in self._answers.values()):
            return left
        return 0.0 if busy else None  # more messages may be queued behind the last

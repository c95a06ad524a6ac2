"""The operator's clip buttons. Each input repeats the last press, so a lost message loses none."""

from olaf_animation.engine import Engine


class Presses:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._count: int | None = None

    def hear(self, count: int, clip: str) -> None:
        """Play `clip`, or cancel for an empty name, if the press is new. Refusals are raised."""
        # The first count is of presses from before, and a lower one of a teleop that restarted.
        new, self._count = self._count is not None and count > self._count, count
        if new and clip:
            self._engine.play(clip)
        elif new:
            self._engine.cancel("cancelled from the gamepad")

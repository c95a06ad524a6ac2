"""The source made of `cmd_vel` and `cmd_gaze`, each held until its sender falls silent."""

import math

import numpy as np

from olaf_core import Array
from olaf_teleop.arbiter import BodyInput, Complaint, SourceInput

SILENCE = 0.75  # s; longer than a keyboard's usual delay before a held key repeats


class VelocityInput:
    """Holds the newest usable velocity until its sender falls silent."""

    AXES = (("linear.x", "m/s"), ("linear.y", "m/s"), ("angular.z", "rad/s"))

    def __init__(self, ranges: Array) -> None:
        self._ranges = ranges
        self.clear()

    def clear(self) -> None:
        self._velocity = np.zeros(3)
        self._since: float | None = None

    def offer(self, velocity: tuple[float, float, float]) -> Complaint | None:
        """Take forward, left and turn, as far as they are usable."""
        for (axis, _), value in zip(self.AXES, velocity, strict=True):
            if not math.isfinite(value):
                return Complaint("dropped", f"{axis} is {value}")
        self._velocity = np.clip(velocity, self._ranges[:, 0], self._ranges[:, 1])
        self._since = None  # the next tick latches it
        changes = [
            f"{axis} from {asked:g} to {kept:g} {unit}"
            for (axis, unit), asked, kept in zip(self.AXES, velocity, self._velocity, strict=True)
            if not math.isclose(asked, kept, abs_tol=1e-6)  # a sender may have used 32 bits
        ]
        return Complaint("clamped", ", ".join(changes)) if changes else None

    def at(self, time: float) -> Array:
        """The velocity for the tick at `time`, in seconds."""
        if self._since is None:
            self._since = time
        return self._velocity if time - self._since < SILENCE else np.zeros(3)


class GazeInput(VelocityInput):
    """The same for left, up and the head's roll, as the sticks give them."""

    AXES = (("x", "of full reach"), ("y", "of full reach"), ("z", "of full reach"))

    def __init__(self) -> None:
        super().__init__(np.array([[-1.0, 1.0]] * 3))


class Topics:
    """`ranges` are the character's lowest and highest velocity on each axis."""

    def __init__(self, ranges: Array) -> None:
        self.velocity, self.gaze = VelocityInput(ranges), GazeInput()

    def at(self, time: float) -> SourceInput:
        velocity, gaze = self.velocity.at(time).copy(), self.gaze.at(time).copy()
        return SourceInput(
            BodyInput(velocity) if velocity.any() else None, gaze if gaze.any() else None
        )

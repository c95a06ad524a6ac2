"""Recorded targets against replayed ones."""

from dataclasses import dataclass, field

import numpy as np

from olaf_core import Array
from olaf_core.signals import Targets

TOLERANCE = 1e-6  # rad of a position, and the same number of a gain

_FIELDS = ("position", "kp", "kd", "velocity", "torque")


def differences(recorded: Targets, replayed: Targets) -> Array:
    """Their sizes, in a row for each field."""
    return np.abs(_table(replayed) - _table(recorded))


def _table(targets: Targets) -> Array:
    # A value that is no number would be no greater than the tolerance.
    values = np.vstack([getattr(targets, name) for name in _FIELDS])
    return np.nan_to_num(values, nan=1e300, posinf=1e300, neginf=-1e300)


@dataclass(frozen=True)
class Difference:
    tick: int  # counted from the recording's first, which is 0
    seconds: float  # since then
    joint: str
    field: str  # of `Targets`
    recorded: float
    replayed: float

    def __str__(self) -> str:
        return (
            f"tick {self.tick} ({self.seconds:.2f} s), {self.joint} {self.field}: "
            f"recorded {self.recorded:.7f}, replayed {self.replayed:.7f}"
        )


@dataclass
class Comparison:
    """Of one topic. The counts are of messages."""

    compared: int = 0
    different: int = 0
    unknown_state: int = 0  # from before the first tick at which the node's state is known
    unusable: int = 0  # the recording lacks an input, or holds a bad one
    max_difference: float = 0.0
    first: Difference | None = None
    largest: Difference | None = None
    joints: list[str] = field(default_factory=list)  # that ever differ

    def add(
        self, when: tuple[int, float], names: tuple[str, ...], recorded: Targets, replayed: Targets
    ) -> None:
        self.compared += 1
        sizes = differences(recorded, replayed)
        size = float(sizes.max(initial=0.0))
        if size > TOLERANCE:
            row, column = divmod(int(sizes.argmax()), len(names))
            then, now = (float(_table(each)[row, column]) for each in (recorded, replayed))
            difference = Difference(*when, names[column], _FIELDS[row], then, now)
            self.different += 1
            self.first = self.first or difference
            if size > self.max_difference:
                self.largest = difference
            differing = (names[i] for i in np.flatnonzero(sizes.max(axis=0) > TOLERANCE))
            self.joints += [name for name in differing if name not in self.joints]
        self.max_difference = max(self.max_difference, size)

"""Dropping a lone wrong sample, such as one with a flipped bit, without delaying real motion."""

import math

from olaf_hardware.imu.quaternions import scaled, turn_between
from olaf_hardware.imu.sample import Sample

# A sample that is wrong by less than these does not upset the balance.
_ORIENTATION_JUMP = 0.05  # rad
_RATE_JUMP = 1.5  # rad/s
_ACCELERATION_JUMP = 30.0  # m/s²
_JUMPS = (_ORIENTATION_JUMP, _RATE_JUMP, _ACCELERATION_JUMP)
# An impact rings on in the next sample, whereas an outlier's neighbours agree with each other.
_ISOLATION = 3.0


class OutlierFilter:
    """A three-point spike test, for which only a sample that jumps has to wait.

    A sample passes at once if it is near the one before, or if orientation and rate explain each
    other's change. Otherwise it waits for the next. It is an outlier if, in any channel, its
    distance from both neighbours exceeds that channel's jump plus `_ISOLATION` times the distance
    between the neighbours.
    """

    def __init__(self) -> None:
        self.dropped = 0
        self._last: Sample | None = None  # the last that passed
        self._suspect: Sample | None = None

    def restart(self) -> None:
        """After a pause, the next sample need not be near the last."""
        self._last = self._suspect = None

    def feed(self, sample: Sample, period: float) -> list[Sample]:
        """The samples that pass now, oldest first. `period` is the time between samples, s."""
        passed = []
        if self._last and self._suspect:
            if _is_spike(self._last, self._suspect, sample):
                self.dropped += 1
            else:
                self._last = self._suspect
                passed.append(self._suspect)
        self._suspect = None
        if self._last and _jumps(self._last, sample, period):
            self._suspect = sample
            return passed
        self._last = sample
        return [*passed, sample]


def _jumps(last: Sample, sample: Sample, period: float) -> bool:
    turn, rate = turn_between(last.orientation, sample.orientation), sample.gyro
    orientation_error = min(math.hypot(*turn), math.dist(turn, scaled(rate, period)))
    rate_error = min(math.dist(rate, last.gyro), math.dist(rate, scaled(turn, 1 / period)))
    fading = math.hypot(*sample.acceleration) < math.hypot(*last.acceleration)  # as impacts do
    return (
        orientation_error > _ORIENTATION_JUMP
        or rate_error > _RATE_JUMP
        or (math.dist(sample.acceleration, last.acceleration) > _ACCELERATION_JUMP and not fading)
    )


def _is_spike(before: Sample, sample: Sample, after: Sample) -> bool:
    distances = _distances(before, sample), _distances(sample, after), _distances(before, after)
    return any(
        min(rise, fall) > jump + _ISOLATION * across
        for jump, rise, fall, across in zip(_JUMPS, *distances, strict=True)
    )


def _distances(first: Sample, second: Sample) -> tuple[float, float, float]:
    return (
        math.hypot(*turn_between(first.orientation, second.orientation)),
        math.dist(first.gyro, second.gyro),
        math.dist(first.acceleration, second.acceleration),
    )

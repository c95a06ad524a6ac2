"""A tick's samples become one checked reading, in the character's IMU frame."""

import math
from collections.abc import Sequence

import numpy as np

from olaf_core import TICK, rotations
from olaf_core.deadlines import LATE_AFTER, SECOND
from olaf_hardware.imu.cross_check import CrossCheck
from olaf_hardware.imu.outliers import OutlierFilter
from olaf_hardware.imu.quaternions import multiply
from olaf_hardware.imu.sample import Sample, Vector

GAP_TICKS = 3  # with no reading, before that is called trouble
# A still WitMotion sensor rounds its rate to exactly zero, and may then repeat every value.
STILL_TICKS = 20

_LARGEST = 1e4  # of a rate or an acceleration


class Conditioner:
    """Rejects unusable samples and outliers, and has the three channels check each other.

    A tick with no new, sound sample has no reading. So a sensor that freezes as a whole falls
    silent, and the supervisor's one rule for a stale IMU covers it.
    """

    def __init__(self, mounting: Sequence[float]) -> None:
        """`mounting` is the roll, pitch and yaw of the sensor's axes in the IMU frame, rad."""
        rotation = rotations.from_euler(np.array(mounting, dtype=float))
        self._rows = rotation.tolist()
        self._unmount = rotations.to_quaternion(rotation.T).tolist()
        self._outliers, self._check = OutlierFilter(), CrossCheck()
        self._last: Sample | None = None
        self._gap = self._unchanged = 0  # ticks
        self._elapsed = 0.0  # s since the last reading
        self._cause = ""  # of the gap
        self._unusable = 0
        self.received = self.repeated = 0  # samples

    @property
    def rejected(self) -> int:
        """Samples that were unusable, or were outliers."""
        return self._unusable + self._outliers.dropped

    @property
    def trouble(self) -> str:
        """Why there are no readings, or why one of their channels is rebuilt from the others."""
        if self._gap < GAP_TICKS:
            return self._check.trouble
        return self._cause or "the IMU sends nothing"

    def tick(self, samples: Sequence[Sample], seconds: float = TICK) -> Sample | None:
        """The newest orientation and rate, and the mean acceleration, as the estimator expects.

        `seconds` have passed since the last call.
        """
        self.received += len(samples)
        self._elapsed += seconds
        self._unchanged += 1
        if seconds > LATE_AFTER / SECOND:
            self._outliers.restart()
        sound = []
        for sample in samples:
            if flaw := _flaw(sample):
                self._unusable += 1
                self._cause = flaw
                continue
            if sample == self._last:
                self.repeated += 1
                self._cause = "the IMU is frozen: it repeats one reading"
            else:
                self._last, self._unchanged = sample, 0
            sound += self._outliers.feed(sample, seconds / len(samples))
        if not sound or self._unchanged > (0 if any(sound[-1].gyro) else STILL_TICKS):
            self._gap += 1
            return None
        _, rates, forces = zip(*sound, strict=True)
        reading = Sample(
            multiply(sound[-1].orientation, self._unmount),
            self._rotate(rates[-1]),
            self._rotate(_mean(forces)),
        )
        reading = self._check.update(reading, self._rotate(_mean(rates)), self._elapsed)
        self._gap, self._cause, self._elapsed = 0, "", 0.0
        return reading

    def _rotate(self, vector: Vector) -> Vector:
        x, y, z = vector
        return tuple(a * x + b * y + c * z for a, b, c in self._rows)


def _mean(vectors: Sequence[Vector]) -> Vector:
    return tuple(sum(axis) / len(vectors) for axis in zip(*vectors, strict=True))


def _flaw(sample: Sample) -> str:
    length = math.hypot(*sample.orientation)
    if length == 0:
        return "the IMU sends a zero quaternion, which is no orientation"
    if not 0.95 < length < 1.05:
        return "the IMU's orientation is not a unit quaternion"
    if not math.hypot(*sample.gyro, *sample.acceleration) < _LARGEST:
        return f"the IMU's rate or acceleration is not a number below {_LARGEST:g}"
    return ""

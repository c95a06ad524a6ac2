"""A tick's samples become one checked reading, in the character's IMU frame."""

import math
from collections.abc import Sequence

import numpy as np

from olaf_core import rotations
from olaf_hardware.imu.sample import Sample, Vector

PATIENCE = 3  # ticks with no reading before it is called trouble; the supervisor allows five

_LARGEST = 1e4  # of a rate or an acceleration


class Conditioner:
    """Nothing is made up or repeated: a tick with no new, sound sample has no reading.

    A live sensor's noise never leaves all ten values the same for long, so a frozen one is
    silenced at once, and the supervisor's one rule for a stale IMU covers it.
    """

    def __init__(self, mounting: Sequence[float]) -> None:
        """`mounting` is the roll, pitch and yaw of the sensor's axes in the IMU frame."""
        rotation = rotations.from_euler(np.array(mounting, dtype=float))
        self._rows = rotation.tolist()
        self._unmount = rotations.to_quaternion(rotation.T).tolist()
        self._last: Sample | None = None
        self._gap = 0  # ticks
        self._cause = ""
        self.received = self.repeated = self.rejected = 0  # samples

    @property
    def trouble(self) -> str:
        if self._gap < PATIENCE:
            return ""
        return self._cause or "the IMU sends nothing"

    def tick(self, samples: Sequence[Sample]) -> Sample | None:
        """The newest orientation and rate, and the mean acceleration, as the estimator expects."""
        sound, before, fresh = [], self._cause, False
        self.received += len(samples)
        self._cause = ""
        for sample in samples:
            if flaw := _flaw(sample):
                self.rejected += 1
                self._cause = flaw
                continue
            if sample == self._last:
                self.repeated += 1
                self._cause = "the IMU is frozen: it repeats one reading"
            else:
                self._last, fresh = sample, True
            sound.append(sample.acceleration)
        if not fresh or self._last is None:
            self._gap += 1
            self._cause = self._cause or before
            return None
        self._gap, self._cause = 0, ""
        mean = tuple(sum(axis) / len(sound) for axis in zip(*sound, strict=True))
        orientation, gyro, _ = self._last
        return Sample(self._turn(orientation), self._rotate(gyro), self._rotate(mean))

    def _rotate(self, vector: Vector) -> Vector:
        x, y, z = vector
        return tuple(a * x + b * y + c * z for a, b, c in self._rows)

    def _turn(self, orientation: Vector) -> Vector:
        (w, x, y, z), (a, b, c, d) = orientation, self._unmount
        product = (
            w * a - x * b - y * c - z * d,
            w * b + x * a + y * d - z * c,
            w * c - x * d + y * a + z * b,
            w * d + x * c - y * b + z * a,
        )
        length = math.copysign(math.hypot(*product), product[0])
        return tuple(part / length for part in product)


def _flaw(sample: Sample) -> str:
    length = math.hypot(*sample.orientation)
    if length == 0:
        return "the IMU sends a zero quaternion, which is no orientation"
    if not 0.95 < length < 1.05:
        return "the IMU's orientation is not a unit quaternion"
    if not math.hypot(*sample.gyro, *sample.acceleration) < _LARGEST:
        return f"the IMU's rate or acceleration is not a number below {_LARGEST:g}"
    return ""

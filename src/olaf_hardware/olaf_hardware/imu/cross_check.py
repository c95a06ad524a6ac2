"""Orientation, gyro and accelerometer check each other, and two stand in for a third that fails."""

import math

from olaf_core import GRAVITY, TICK
from olaf_hardware.imu.quaternions import (
    added,
    angle_between,
    cross,
    scaled,
    turn_between,
    turned,
    upward,
)
from olaf_hardware.imu.sample import Sample, Vector

DISTRUST = 10.0  # s after a channel was last seen wrong; longer than it takes to sit down

_FROZEN_AFTER = 2.5 * TICK  # s without any change in a channel's values
_FLICKER = (1e-4, 0.0, 0.0)  # by channel, what is no change: three counts of a quaternion
_MEMORY = 0.5  # s, of the mismatch between gyro and orientation
_FROZEN_MISMATCH = 0.02  # rad that a frozen channel may miss
_MISMATCH, _MISMATCH_SHARE = 0.05, 0.25  # rad that a live one may, plus this share of the motion
_JUMP = 0.15  # rad in one tick that the gyro did not see
_LONGEST_STEP = 2.5 * TICK  # s; over a longer gap the gyro's integral says nothing
_FROZEN_FORCE = 0.5  # m/s² from gravity that a frozen accelerometer may be
_MOSTLY_GRAVITY = 0.6 * GRAVITY, 2 * GRAVITY  # m/s², the range of such a force
_OFF_GRAVITY, _OFF_GRAVITY_FOR = math.radians(40), 0.13  # rad and s; no kick is as hard as long
_LEVELLING = 0.5  # 1/s, the gain of the complementary filter

_ORIENTATION, _GYRO, _ACCELERATION = range(3)  # the fields of a `Sample`
_NONE = (0.0, 0.0, 0.0)


class CrossCheck:
    """Finds the channel that is wrong, and rebuilds it so that the robot can still sit down.

    The *mismatch* is the integral of the orientation's rate of turn minus the gyro's rate, which
    leaks with a time constant of `_MEMORY`. Only its part that tilts counts, since a fusion may
    correct its heading at any time.

    | Wrong         | Evidence                                          | Replaced by            |
    |---------------|---------------------------------------------------|------------------------|
    | orientation   | frozen with a mismatch, jumps, or is off gravity  | a complementary filter |
    | gyro          | any other mismatch                                | the orientation's rate |
    | accelerometer | frozen, and not at the orientation's gravity      | that gravity           |
    """

    def __init__(self) -> None:
        self._last: Sample | None = None
        self._time = 0.0  # s
        self._changed = [0.0, 0.0, 0.0]  # s, when each channel last did
        self._anchors: list[Vector] = []  # and its values then
        self._faults: dict[int, tuple[str, float]] = {}  # by channel: the cause, and when last seen
        self._mismatch: Vector = _NONE  # rad
        self._frozen_mismatch: Vector = _NONE  # rad, the part of it since a channel froze
        self._motion = 0.0  # rad that the orientation has turned, with the same leak
        self._off_gravity = 0.0  # s
        self._estimate: Vector = (1.0, *_NONE)  # of the orientation, by the complementary filter

    @property
    def trouble(self) -> str:
        return next((self._faults[channel][0] for channel in sorted(self._faults)), "")

    def update(self, reading: Sample, mean_rate: Vector, seconds: float) -> Sample:
        """The reading to use. `mean_rate` is the gyro's over the `seconds` since the last one."""
        last, self._last = self._last, reading
        orientation, gyro, force = reading
        if last is None:
            self._estimate, self._anchors = orientation, list(reading)
            return reading
        self._advance(reading, seconds)
        turn = turn_between(last.orientation, orientation)
        swept = scaled(mean_rate, seconds) if seconds < _LONGEST_STEP else turn
        if _ORIENTATION not in self._faults:
            self._compare_turns(last, reading, turn, swept, seconds)
        if _ORIENTATION in self._faults or self._changed[_ORIENTATION] < self._time:
            self._propagate(swept, _NONE if self._frozen(_ACCELERATION) else force, seconds)
        else:
            self._estimate = orientation
        if not self._frozen(_ACCELERATION):
            self._compare_with_gravity(orientation, force, seconds)

        if _ORIENTATION in self._faults:
            orientation = self._estimate
        elif _GYRO in self._faults:
            gyro = scaled(turn, 1 / seconds)
        gravity = scaled(upward(orientation), GRAVITY)
        if self._frozen(_ACCELERATION) and any(gyro) and math.dist(force, gravity) > _FROZEN_FORCE:
            self._blame(_ACCELERATION, "the IMU's accelerometer is frozen")
        return Sample(orientation, gyro, gravity if _ACCELERATION in self._faults else force)

    def _advance(self, reading: Sample, seconds: float) -> None:
        """Note which channels change, and trust those again that have long seemed right."""
        self._time += min(seconds, TICK)  # one repeated value after a pause is no freeze
        for channel in range(3):
            if math.dist(reading[channel], self._anchors[channel]) > _FLICKER[channel]:
                self._anchors[channel] = reading[channel]
                self._changed[channel] = self._time
        for channel, (_, seen) in list(self._faults.items()):
            if self._time > seen + DISTRUST and self._changed[channel] > seen:
                del self._faults[channel]

    def _frozen(self, channel: int) -> bool:
        return self._time - self._changed[channel] > _FROZEN_AFTER

    def _blame(self, channel: int, cause: str) -> None:
        """A channel keeps its first cause."""
        self._faults[channel] = self._faults.get(channel, (cause,))[0], self._time
        if channel == _ORIENTATION:
            self._mismatch = self._frozen_mismatch = _NONE

    def _compare_turns(
        self, last: Sample, reading: Sample, turn: Vector, swept: Vector, seconds: float
    ) -> None:
        """`turn` is the orientation's since `last`, and `swept` the gyro's integral, rad."""
        up = upward(reading.orientation)
        unseen = cross(up, cross(added(turn, swept, -1), up))  # its part about level axes
        if math.hypot(*unseen) > _JUMP and math.hypot(*turn) > 2 * math.hypot(*swept):
            force = reading.acceleration  # it may side with a fusion that has corrected itself
            if angle_between(force, up) > angle_between(force, upward(last.orientation)):
                self._blame(_ORIENTATION, "the IMU's orientation jumped, though nothing turned")
            return
        kept = math.exp(-seconds / _MEMORY)
        self._mismatch = added(unseen, self._mismatch, kept)
        self._motion = math.hypot(*turn) + kept * self._motion
        frozen = self._frozen(_ORIENTATION) or self._frozen(_GYRO)
        self._frozen_mismatch = added(unseen, self._frozen_mismatch, kept) if frozen else _NONE
        if math.hypot(*self._frozen_mismatch) > _FROZEN_MISMATCH:
            if self._frozen(_GYRO):
                self._blame(_GYRO, "the IMU's gyro is frozen")
            else:
                self._blame(_ORIENTATION, "the IMU's orientation is frozen while its gyro turns")
        elif math.hypot(*self._mismatch) > _MISMATCH + _MISMATCH_SHARE * self._motion and any(turn):
            self._blame(_GYRO, "the IMU's gyro disagrees with its orientation: is it in rad/s?")

    def _propagate(self, swept: Vector, force: Vector, seconds: float) -> None:
        """Mahony's filter: turn with the gyro, and slowly towards the accelerometer's vertical."""
        pull = cross(force, upward(self._estimate))
        self._estimate = turned(self._estimate, added(swept, pull, _LEVELLING * seconds / GRAVITY))

    def _compare_with_gravity(self, orientation: Vector, force: Vector, seconds: float) -> None:
        """A lasting force of about 1 g is gravity, which shows a fall that both others miss."""
        if _ORIENTATION in self._faults:
            orientation = self._estimate
        up = upward(orientation)
        angle = angle_between(force, up)
        off = angle > _OFF_GRAVITY and _MOSTLY_GRAVITY[0] < math.hypot(*force) < _MOSTLY_GRAVITY[1]
        self._off_gravity = max(self._off_gravity + (seconds if off else -seconds / 2), 0)
        if self._off_gravity > _OFF_GRAVITY_FOR:
            self._blame(_ORIENTATION, "the IMU's orientation does not fit the gravity it reads")
            axis = cross(force, up)
            if not any(axis):  # exactly upside down, so any level axis will do
                axis = cross(up, (up[1], up[2], -up[0]))
            self._estimate = turned(orientation, scaled(axis, angle / math.hypot(*axis)))
            self._off_gravity = 0

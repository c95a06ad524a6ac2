"""The IMU's part of `olaf verify`: the builder tips the torso forward, and then to its right."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from olaf_commissioning.guide import say
from olaf_commissioning.imu_source import Read
from olaf_core import GRAVITY, TICK, Array, rotations
from olaf_core.errors import OlafError
from olaf_hardware.imu.conditioner import Conditioner
from olaf_hardware.wiring import Wiring

TIMEOUT = 60.0  # s for each move
LEAST_TILT, BACK = math.radians(12), math.radians(5)  # from where he was first held
MAX_LEAN = math.radians(20)  # of the torso, when it is said to be upright
MAX_SKEW = math.radians(22)  # of a tilt's axis; half of the least likely mistake in a mounting
SCALES = 0.8, 1.25  # of the gyro's turn to the orientation's
STILL, STILL_TICKS = math.radians(1), 25

# What to ask for, and the torso's axis about which that turns it.
_TILTS = {"forward, nose down": np.array([0.0, 1, 0]), "to his right": np.array([1.0, 0, 0])}


class ImuMismatch(OlafError):
    """The IMU does not show what was done to the robot."""


class _Hold(NamedTuple):
    """In the torso's frame, if the mounting is as declared."""

    up: Array  # the vertical, by the orientation
    swept: Array  # rad, the gyro's integral since the last hold


def check_mounting(read: Read, wiring: Wiring) -> None:
    """Raises `ImuMismatch` unless the sensor is mounted as declared, and its gyro is in rad/s."""
    sensor = _Sensor(read, wiring)
    upright = sensor.hold(np.array([0, 0, 1]), 0, math.pi).up
    for number, (words, expected) in enumerate(_TILTS.items()):
        if number:
            say("Bring him back upright, and hold him still.")
            sensor.hold(upright, 0, BACK)
        say(f"Tip him about 20° {words}, and hold him there.")
        before = sensor.up
        up, swept = sensor.hold(upright, LEAST_TILT, math.pi)
        axis = np.cross(up, before)  # in the torso's frame, the vertical turns the other way
        axis /= np.linalg.norm(axis)
        scale = swept @ axis / _angle(up, before)
        if not SCALES[0] < scale < SCALES[1]:
            raise ImuMismatch(
                f"the gyro turned {scale:.3g} times as far as the orientation; "
                "it must be in rad/s, about the same axes"
            )
        if _angle(upright, np.array([0, 0, 1])) > MAX_LEAN or _angle(axis, expected) > MAX_SKEW:
            raise ImuMismatch(
                f"the IMU is not mounted as declared, or he was not tipped {words}. By its "
                f"tilt, imu.rotation in {wiring.path} is "
                f"{_suggestion(wiring, upright, axis, expected)}"
            )


class _Sensor:
    def __init__(self, read: Read, wiring: Wiring) -> None:
        self._read, self._to_torso = read, wiring.mounting
        self._conditioner = Conditioner((0, 0, 0))
        self.up = np.array([0.0, 0, 1])  # at the last hold

    def hold(self, origin: Array, least: float, most: float) -> _Hold:
        """Wait until the torso is still, with its vertical between two angles from `origin`."""
        recent: deque[Array] = deque(maxlen=STILL_TICKS)
        swept, rate, waited = np.zeros(3), np.zeros(3), 0.0
        while waited < TIMEOUT:
            samples, seconds = self._read()
            reading, waited = self._conditioner.tick(samples, seconds), waited + seconds
            if (trouble := self._conditioner.trouble) and (reading or waited > 25 * TICK):
                raise ImuMismatch(trouble)
            if reading:
                rate = self._to_torso @ reading.gyro
            swept += rate * seconds
            if not reading:
                continue
            up = self._to_torso @ rotations.from_quaternion(np.array(reading.orientation))[2]
            recent.append(up)
            gravity = np.linalg.norm(self._to_torso @ reading.acceleration - GRAVITY * up) < 2
            still = len(recent) == STILL_TICKS and max(_angle(up, old) for old in recent) < STILL
            if still and not gravity:
                raise ImuMismatch("the IMU must read gravity, upwards and in m/s²")
            if still and least <= _angle(up, origin) <= most:
                self.up = up
                return _Hold(up, swept)
        raise ImuMismatch(f"the IMU did not show him held like that within {TIMEOUT:g} s")


def _suggestion(wiring: Wiring, up: Array, axis: Array, expected: Array) -> list[float]:
    """The `imu.rotation` that takes `up` to the torso's z axis and `axis` to `expected` (TRIAD).

    A hand is not exact, so a mounting that is nearly square is taken to be square.
    """

    def triad(first: Array, second: Array) -> Array:
        normal = np.cross(first, second) / np.linalg.norm(np.cross(first, second))
        return np.column_stack([first, normal, np.cross(first, normal)])

    correction = triad(np.array([0.0, 0, 1]), expected) @ triad(up, axis).T
    rotation = wiring.imu_frame.T @ correction @ wiring.mounting
    if np.abs(rotation - rotation.round()).max() < math.sin(MAX_SKEW):
        rotation = rotation.round() + 0.0
    if abs(rotation[2, 0]) == 1:  # on its end, where roll and yaw are the same turn
        angles = [0, -math.asin(rotation[2, 0]), math.atan2(-rotation[0, 1], rotation[1, 1])]
    else:
        angles = rotations.to_euler(rotation).tolist()
    return [round(angle, 4) + 0.0 for angle in angles]


def _angle(first: Array, second: Array) -> float:
    return math.acos(np.clip(first @ second, -1, 1))

"""One reading of an IMU, in plain floats: there are hundreds a second."""

from typing import NamedTuple

Vector = tuple[float, ...]


class Sample(NamedTuple):
    orientation: Vector  # quaternion, w first, of the sensor in a level frame
    gyro: Vector  # rad/s
    acceleration: Vector  # m/s²; +g upwards at rest

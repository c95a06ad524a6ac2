import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from olaf_hardware.imu.conditioner import Conditioner
from olaf_hardware.imu.sample import Sample


def level(force=9.8, **changes):
    return Sample((1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0), (0.0, 0.0, force))._replace(**changes)


def test_a_turned_sensor_reads_as_one_in_the_imu_frame():
    angles, torso = (2.0, -0.7, 0.4), Rotation.from_rotvec([0.3, -0.2, 2.9])
    sensor = torso * Rotation.from_euler("xyz", angles)
    spin, force = np.array([0.1, 0.2, -0.3]), np.array([1.0, -2.0, 9.8])  # in the world
    sample = Sample(
        tuple(sensor.as_quat(scalar_first=True) * 1.01),
        *(tuple(sensor.inv().apply(vector)) for vector in (spin, force)),
    )
    reading = Conditioner(angles).tick([sample])
    assert reading.orientation == pytest.approx(torso.as_quat(True, scalar_first=True))
    assert reading.gyro == pytest.approx(torso.inv().apply(spin))
    assert reading.acceleration == pytest.approx(torso.inv().apply(force))


def test_acceleration_is_the_tick_s_mean_and_the_rate_is_the_newest():
    conditioner = Conditioner((0, 0, 0))
    conditioner.tick([level(100.0)])
    reading = conditioner.tick([level(30.0), level(2.0), level(2.0), level(6.0, gyro=(1, 0, 0))])
    assert (reading.acceleration, reading.gyro) == ((0, 0, 10), (1, 0, 0))


@pytest.mark.parametrize(
    ("samples", "words"),
    [
        ([], "sends nothing"),
        ([level()], "frozen"),
        ([level(orientation=(0.0,) * 4)], "zero quaternion"),
        ([level(orientation=(0.5, 0.0, 0.0, 0.0))], "not a unit quaternion"),
        ([level(orientation=(math.nan,) * 4)], "not a unit quaternion"),
        ([level(math.nan)], "not a number"),
        ([level(gyro=(1e300, 0.0, 0.0))], "not a number"),
    ],
)
def test_what_is_unusable_gives_no_reading_and_is_named_if_it_lasts(samples, words):
    conditioner = Conditioner((0, 0, 0))
    conditioner.tick([level()])
    for expected in (False, False, True):
        assert conditioner.tick(samples) is None
        assert (words in conditioner.trouble) == expected
    assert conditioner.tick([*samples, level(9.8001)]).acceleration[2] == pytest.approx(9.8, 1e-4)
    assert conditioner.trouble == ""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from olaf_core import GRAVITY, TICK
from olaf_hardware.imu.conditioner import STILL_TICKS, Conditioner
from olaf_hardware.imu.cross_check import DISTRUST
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
        ([level(gyro=(0.01, 0.0, 0.0))], "frozen"),
        ([level(orientation=(0.0,) * 4)], "zero quaternion"),
        ([level(orientation=(0.5, 0.0, 0.0, 0.0))], "not a unit quaternion"),
        ([level(orientation=(math.nan,) * 4)], "not a unit quaternion"),
        ([level(math.nan)], "not a number"),
        ([level(gyro=(1e300, 0.0, 0.0))], "not a number"),
    ],
)
def test_what_is_unusable_gives_no_reading_and_is_named_if_it_lasts(samples, words):
    conditioner = Conditioner((0, 0, 0))
    conditioner.tick([level(gyro=(0.01, 0.0, 0.0))])
    for expected in (False, False, True):
        assert conditioner.tick(samples) is None
        assert (words in conditioner.trouble) == expected
    assert conditioner.tick([*samples, level(9.8001)]).acceleration[2] == pytest.approx(9.8, 1e-4)
    assert conditioner.trouble == ""


def test_a_still_sensor_may_repeat_itself_for_a_while_but_not_for_good():
    conditioner = Conditioner((0, 0, 0))
    for force in (9.8, 9.805):
        assert all(conditioner.tick([level(force)] * 4) for _ in range(STILL_TICKS))
        assert conditioner.trouble == ""
    assert not [conditioner.tick([level(9.805)]) for _ in range(4)][-1]
    assert "frozen" in conditioner.trouble


def swaying(seconds, per_tick=4, pitch=lambda time: 0.08 * np.sin(9 * time)):
    """Rows of ten values, by tick and sample, of a noisy sensor that turns about its y axis."""
    time = np.arange(round(seconds / TICK) * per_tick) * TICK / per_tick
    attitude = Rotation.from_rotvec(np.outer(pitch(time), [0, 1, 0]))
    rate = np.outer((pitch(time + 1e-6) - pitch(time)) / 1e-6, [0, 1, 0])
    force = attitude.inv().apply([0, 0, GRAVITY])
    rows = np.hstack([attitude.as_quat(scalar_first=True), rate, force])
    rows += np.random.default_rng(0).normal(0, [1e-4] * 4 + [0.01] * 3 + [0.05] * 3, rows.shape)
    return rows.reshape(-1, per_tick, 10)


def condition(ticks, conditioner=None):
    """The conditioner, and its readings as rows of ten values."""
    conditioner = conditioner or Conditioner((0, 0, 0))
    ticks = [[Sample(tuple(s[:4]), tuple(s[4:7]), tuple(s[7:])) for s in t] for t in ticks.tolist()]
    return conditioner, np.array([np.concatenate(conditioner.tick(tick)) for tick in ticks])


def pitch_of(rows):
    return Rotation.from_quat(rows[..., :4], scalar_first=True).as_rotvec()[..., 1]


@pytest.mark.parametrize("per_tick", [2, 4])
def test_one_wrong_sample_in_any_value_is_dropped_and_counted(per_tick):
    random, clean = np.random.default_rng(1), swaying(0.2, per_tick)
    for value in range(1, 10):
        for place in range(per_tick):
            least, most = (0.06, 2) if value < 4 else (2.5, 70) if value < 7 else (35, 330)
            ticks = clean.copy()
            ticks[5, place, value] += random.choice([-1, 1]) * random.uniform(least, most)
            ticks[5, place, :4] /= np.linalg.norm(ticks[5, place, :4])
            conditioner, readings = condition(ticks)
            assert (conditioner.rejected, conditioner.trouble) == (1, "")
            assert np.abs(readings - condition(clean)[1]).max() < 0.15


def test_a_kick_a_landing_and_a_fall_pass_in_their_own_tick():
    ticks = swaying(1, pitch=lambda time: 4 * np.clip(time - 0.509, 0, 0.39))
    ticks[5, :, 7] += 50
    ticks[10, 1:, 9] += [120, 50, 10]
    conditioner, readings = condition(ticks)
    assert (conditioner.rejected, conditioner.trouble) == (0, "")
    np.testing.assert_allclose(readings[:, 4:7], ticks[:, -1, 4:7])
    np.testing.assert_allclose(readings[:, 7:], ticks[..., 7:].mean(1))
    np.testing.assert_allclose(pitch_of(readings), pitch_of(ticks[:, -1]), atol=1e-6)


def test_the_first_sample_after_a_pause_is_no_outlier():
    conditioner = Conditioner((0, 0, 0))
    conditioner.tick([level()])
    turned = level(orientation=(math.cos(0.1), math.sin(0.1), 0.0, 0.0), gyro=(0.0, 3.0, 0.0))
    assert conditioner.tick([turned], seconds=0.22).gyro == (0, 3, 0)
    assert conditioner.trouble == ""


@pytest.mark.parametrize(
    ("values", "scale", "words"),
    [
        (slice(0, 4), None, "orientation is frozen"),
        (slice(4, 7), None, "gyro is frozen"),
        (slice(4, 7), 0, "gyro is frozen"),
        (slice(4, 7), 180 / math.pi, "rad/s"),
        (slice(4, 7), -1, "rad/s"),
        (slice(7, 10), None, "accelerometer is frozen"),
    ],
)
def test_a_channel_that_fails_is_named_and_rebuilt_until_it_has_long_been_right(
    values, scale, words
):
    true = swaying(5 + DISTRUST)
    ticks = true[:150].copy()
    ticks[50:, :, values] = (
        ticks[49, -1, values] if scale is None else ticks[50:, :, values] * scale
    )
    conditioner, _ = condition(ticks[:65])
    assert words in conditioner.trouble
    _, readings = condition(ticks[65:], conditioner)
    assert np.abs(pitch_of(readings) - pitch_of(true[65:150, -1])).max() < 0.02
    assert np.abs(readings[:, 4:] - true[65:150, -1, 4:]).max() < 0.3
    assert words in condition(true[150:300], conditioner)[0].trouble
    assert condition(true[300:], conditioner)[0].trouble == ""


@pytest.mark.parametrize("frozen", [slice(0, 4), slice(0, 7)], ids=["orientation", "and gyro"])
def test_a_frozen_orientation_hides_no_fall_however_long_he_lies(frozen):
    ticks = swaying(2 + DISTRUST + 1, 1, lambda time: 4 * np.clip(time - 0.5, 0, 0.4))
    ticks[10:, :, frozen] = ticks[9, :, frozen]
    conditioner, readings = condition(ticks.repeat(2, axis=1))
    assert pitch_of(readings[55:]).min() > 0.9 and "orientation" in conditioner.trouble


def test_a_frozen_orientation_whose_last_digit_flickers_is_not_blamed_on_the_gyro():
    conditioner = Conditioner((0, 0, 0))
    for tick in range(90):
        rate, tilt = 0.5 * (tick >= 50) + 1e-4 * (tick % 3), 0.01 * max(tick - 50, 0)
        force = (-9.81 * math.sin(tilt), 0.001 * (tick % 5), 9.81 * math.cos(tilt))
        reading = conditioner.tick([Sample((1, 0, 0, tick % 2 / 32768), (0, rate, 0), force)])
    assert "orientation is frozen" in conditioner.trouble
    assert 2 * math.asin(reading.orientation[2]) == pytest.approx(tilt, abs=0.05)

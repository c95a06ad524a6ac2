"""A fusing IMU that is late, biased, noisy and not quite straight on its mount."""

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import cross, from_euler, from_quaternion, rotate, unrotate
from olaf_sim.delay import DelayLine
from olaf_sim.variation import Variation


class Imu:
    """Watches the torso's motion: rows of quaternion, world velocity and own angular velocity."""

    def __init__(
        self,
        character: Character,
        gravity: Array,
        timestep: float,
        variation: Variation,
        random: np.random.Generator,
    ) -> None:
        count, site = len(gravity), character.model.site(character.file.imu)
        self._variation, self._random, self._gravity = variation, random, gravity
        self._lever, self._drawn_mount = site.pos.copy(), from_quaternion(site.quat)
        self._line = DelayLine(count, 10, variation.imu_delay[1], timestep)
        self._mount = np.zeros((count, 3, 3))
        self._world_error = np.zeros((count, 3))  # roll, pitch and yaw
        self._drift = np.zeros(count)
        self._bias = np.zeros((count, 2, 3))  # gyro, accelerometer
        self._velocity = np.zeros((count, 3))
        self.orientation = np.zeros((count, 3, 3))
        self.gyro = np.zeros((count, 3))
        self.acceleration = np.zeros((count, 3))

    def reset(self, ids: Array, motion: Array) -> None:
        """Draw new IMUs, which read as if `motion` had been steady."""
        variation, count = self._variation, len(ids)
        spread = self._random.uniform(-1, 1, (5, count, 3))
        self._line.reset(ids, motion, self._random.uniform(*variation.imu_delay, count))
        self._mount[ids] = self._drawn_mount @ from_euler(variation.imu_mounting * spread[0])
        x, y, z = -self._gravity[ids].T
        # The roll and pitch that turn the floor's frame level.
        slope = np.column_stack([np.arctan2(y, z), np.arctan2(-x, np.hypot(y, z)), 0 * x])
        self._world_error[ids] = slope + variation.tilt_bias * spread[1] * [1, 1, 0]
        self._drift[ids] = variation.heading_drift * spread[2, :, 0]
        self._bias[ids, 0] = variation.gyro_bias * spread[3]
        self._bias[ids, 1] = variation.accelerometer_bias * spread[4]
        self._velocity[ids] = self._site_velocity(from_quaternion(motion[:, :4]), motion)
        self._read(ids, motion)

    def record(self, motion: Array) -> None:
        """Call after every physics step."""
        self._line.write(motion)

    def sample(self, period: float = TICK) -> None:
        """Call once a period, to refresh the readings."""
        self._world_error[:, 2] += self._drift * period
        self._read(slice(None), self._line.read(), period)

    def _site_velocity(self, torso: Array, motion: Array) -> Array:
        return motion[:, 4:7] + rotate(torso, cross(motion[:, 7:], self._lever))

    def _read(self, ids: Array | slice, motion: Array, period: float = TICK) -> None:
        variation, mount, bias = self._variation, self._mount[ids], self._bias[ids]
        noise = self._random.standard_normal((3, len(motion), 3))
        torso = from_quaternion(motion[:, :4])
        velocity = self._site_velocity(torso, motion)
        force = (velocity - self._velocity[ids]) / period - self._gravity[ids]
        self._velocity[ids] = velocity
        sensor = torso @ mount
        world = from_euler(self._world_error[ids] + variation.orientation_noise * noise[0])
        self.orientation[ids] = world @ sensor
        self.gyro[ids] = (
            unrotate(mount, motion[:, 7:]) + bias[:, 0] + variation.gyro_noise * noise[1]
        )
        self.acceleration[ids] = (
            unrotate(sensor, force) + bias[:, 1] + variation.accelerometer_noise * noise[2]
        )

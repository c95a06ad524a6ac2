"""The torso's state from IMU, encoders and reported torque; there are no foot sensors.

Orientation is the IMU's own. Velocity is the accelerometer's, pulled towards leg odometry: the
torso moves opposite to whichever sole corners are low and loaded, since those stand still.
`scalar_estimator.py` repeats this for one robot, and must change with it.
"""

from typing import NamedTuple

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import cross, heading, inverse, rotate, turn, unrotate, wrap
from olaf_core.signals import Measurement, TorsoState
from olaf_motion.kinematics import Kinematics

CONTACT_HEIGHT = 0.004  # m; a corner this far above the lowest counts 1/e as much
LOAD_FLOOR = 0.02  # of the weight; lets heights decide when no leg seems loaded
FULL_TRUST_LOAD = 0.5  # of the weight; below it the feet may be in the air
VELOCITY_GAIN = 0.15  # share of the disagreement with the legs that a tick removes
BIAS_GAIN = 0.2  # m/s² of accelerometer bias learnt a tick, per m/s of disagreement
MAX_DISAGREEMENT = 0.25  # m/s; more is a slipping or scuffing foot
MAX_TURN = 0.5  # rad a tick; more is the IMU finding a new north


class Memory(NamedTuple):
    """What one robot's next estimate starts from, in plain floats."""

    imu_position: list[float]
    imu_velocity: list[float]
    bias: list[float]
    corners: list[list[float]]
    contact: list[float]
    edge_heights: list[float]
    heading: float = 0.0


class Estimator:
    """Estimates in `odom`: level, with its origin under the torso at the last reset."""

    def __init__(self, character: Character, count: int = 1) -> None:
        self._kinematics = Kinematics(character)
        self._legs = len(character.legs)
        self._weight = character.mass * GRAVITY
        self._fresh = np.ones(count, dtype=bool)
        self._imu_velocity = np.zeros((count, 3))
        self._bias = np.zeros((count, 3))  # m/s², torso frame
        self._corners = np.zeros((count, 8, 3))  # from the IMU, along the world's axes
        self._contact = np.zeros((count, 8))
        self.jacobian = np.zeros((count, 2, self._legs // 2, 6))  # of the soles, in this tick
        self.feet = np.zeros((count, 3))  # planar pose midway between the soles
        # m above the floor: [n, this tick and the last, foot, toe and heel]
        self.edge_heights = np.zeros((count, 2, 2, 2))
        self.state = TorsoState(
            np.zeros((count, 3)),
            np.tile(np.eye(3), (count, 1, 1)),
            np.zeros((count, 3)),
            np.zeros((count, 3)),
        )

    def reset(self, ids: Array, velocity: Array | float = 0.0) -> None:
        self._fresh[ids] = True
        self._imu_velocity[ids] = velocity
        self._bias[ids] = 0

    def memory(self, robot: int) -> Memory:
        lever = self.state.rotation[robot] @ self._kinematics.imu_position
        return Memory(
            (self.state.position[robot] + lever).tolist(),
            self._imu_velocity[robot].tolist(),
            self._bias[robot].tolist(),
            self._corners[robot].tolist(),
            self._contact[robot].tolist(),
            self.edge_heights[robot, 0].ravel().tolist(),
            float(heading(self.state.rotation[robot])),
        )

    def update(self, measured: Measurement) -> TorsoState:
        kinematics, count = self._kinematics, len(self._fresh)
        rotation = measured.orientation @ kinematics.imu_rotation.T
        self._follow_north(rotation)
        spin = measured.gyro @ kinematics.imu_rotation.T
        lever = rotation @ kinematics.imu_position
        soles, jacobian = kinematics.soles_and_jacobian(measured.position)
        self.jacobian = jacobian
        corners = kinematics.corner_positions(soles).reshape(count, 8, 3) @ inverse(rotation)

        # The upward force on each sole that best explains its leg's torques.
        arms = np.einsum("nljk,nk->nlj", jacobian[..., :3], rotation[:, 2])
        torque = measured.torque[:, : self._legs].reshape(arms.shape)
        force = -(arms * torque).sum(-1) / (np.square(arms).sum(-1) + 1e-5)
        load = np.clip(force / self._weight, 0, 1)
        heights = corners[..., 2] - corners[..., 2].min(1, keepdims=True)
        contact = np.exp(-heights / CONTACT_HEIGHT) * np.repeat(load + LOAD_FLOOR, 4, axis=1)
        contact /= contact.sum(1, keepdims=True)

        # Only corners that were down at both ends of the tick stood still through it.
        planted = np.sqrt(contact * self._contact) + 1e-12
        planted /= planted.sum(1, keepdims=True)
        from_imu = corners - lever[:, None]
        odometry = np.einsum("nc,nck->nk", planted, self._corners - from_imu) / TICK
        self._corners, self._contact = from_imu, contact

        running = ~self._fresh[:, None]
        specific_force = measured.acceleration @ kinematics.imu_rotation.T - self._bias
        change = (rotate(rotation, specific_force) - [0, 0, GRAVITY]) * TICK * running
        mean_velocity = self._imu_velocity + change / 2
        trust = np.minimum(load.sum(1, keepdims=True) / FULL_TRUST_LOAD + 0.1, 1) * running
        error = trust * np.clip(odometry - mean_velocity, -MAX_DISAGREEMENT, MAX_DISAGREEMENT)
        self._imu_velocity += change + VELOCITY_GAIN * error
        self._bias -= BIAS_GAIN * unrotate(rotation, error)

        old_lever = self.state.rotation @ kinematics.imu_position
        travel = (mean_velocity + VELOCITY_GAIN * error) * TICK - (lever - old_lever)
        position = (self.state.position + travel) * running
        position[:, 2] = -(contact * corners[..., 2]).sum(1)
        velocity = self._imu_velocity - rotate(rotation, cross(spin, kinematics.imu_position))
        self.state = TorsoState(position, rotation, velocity, spin)

        self.feet = position + corners.mean(1)
        self.feet[:, 2] = heading(rotation @ soles.rotation.sum(1))
        edges = (corners[..., 2] + position[:, 2:]).reshape(count, 2, 2, 2).min(-1)
        before = np.where(running[..., None], self.edge_heights[:, 0], edges)
        self.edge_heights = np.stack([edges, before], axis=1)
        self._fresh[:] = False
        return self.state

    def _follow_north(self, rotation: Array) -> None:
        """Turn what is remembered with a jump of the heading, or it would read as a kick."""
        jump = wrap(heading(rotation) - heading(self.state.rotation))
        for robot in np.flatnonzero((np.abs(jump) > MAX_TURN) & ~self._fresh):
            self._imu_velocity[robot] = turn(self._imu_velocity[robot], jump[robot])
            self._corners[robot] = turn(self._corners[robot], jump[robot])

"""The torso's state from the IMU, the encoders and the reported torques, with no foot sensors.

Orientation R is the IMU's own. Velocity v, of the IMU in `odom`, comes from a complementary
filter, which integrates the accelerometer's reading a and is pulled towards leg odometry:

    e = trust × clip(v_legs − v)          the disagreement, zero while the feet are in the air
    v ← v + (R (a − b) − g) Δt + k_v e
    b ← b − k_b Rᵀ e                      the accelerometer's bias, in the torso's frame

v_legs is minus the weighted mean velocity of the soles' eight corners relative to the IMU, since
a corner on the floor stands still. A corner at height h above the lowest, on a leg that carries
the share f of the weight, weighs f exp(−h / `CONTACT_HEIGHT`). f is the vertical force that best
explains that leg's torques, τ = −Jᵀ f. x and y integrate v; z is the height above those corners.
On wheels a corner is free along its skate, and `contact.rolling` takes that into account.
"""

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import cross, heading, inverse, rotate, turn, unrotate, wrap
from olaf_core.signals import Measurement, TorsoState
from olaf_motion.kinematics import Kinematics
from olaf_motion.size import small_scale
from olaf_policy.contact import rolling, sticking

CONTACT_HEIGHT = 0.004  # m; a corner this far above the lowest counts 1/e as much. Less if small
LOAD_FLOOR = 0.02  # of the weight; lets heights decide when no leg seems loaded
FULL_TRUST_LOAD = 0.5  # of the weight; below it the feet may be in the air
VELOCITY_GAIN = 0.15  # share of the disagreement with the legs that a tick removes
BIAS_GAIN = 0.2  # m/s² of accelerometer bias learnt a tick, per m/s of disagreement
MAX_DISAGREEMENT = 0.25  # m/s; more is a slipping or scuffing foot
MAX_TURN = 0.5  # rad a tick; more is the IMU finding a new north


class Estimator:
    """Estimates in `odom`: level, with its origin under the torso at the last reset."""

    def __init__(self, character: Character, count: int = 1) -> None:
        self._kinematics = Kinematics(character)
        self._disagreement = rolling if character.file.skates else sticking
        self._contact_height = CONTACT_HEIGHT * small_scale(character)
        self._legs = len(character.legs)
        self._weight = character.mass * GRAVITY
        self._fresh = np.ones(count, dtype=bool)
        self._imu_velocity = np.zeros((count, 3))
        self._bias = np.zeros((count, 3))  # m/s², torso frame
        self._corners = np.zeros((count, 8, 3))  # from the IMU, along the world's axes
        self._contact = np.zeros((count, 8))
        self.joints = (np.zeros((count, len(character.body))),) * 2  # angles and speeds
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

    def update(self, measured: Measurement) -> TorsoState:
        """Take one tick's measurement of the body's joints, and return the new estimate."""
        kinematics, count = self._kinematics, len(self._fresh)
        self.joints = measured.position, measured.velocity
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
        contact = np.exp(-heights / self._contact_height) * (load + LOAD_FLOOR).repeat(4, axis=1)
        contact /= contact.sum(1, keepdims=True)

        # Only corners that were down at both ends of the tick stood still through it.
        planted = np.sqrt(contact * self._contact) + 1e-12
        planted /= planted.sum(1, keepdims=True)
        from_imu = corners - lever[:, None]
        odometry = (self._corners - from_imu) / TICK
        self._corners, self._contact = from_imu, contact

        running = ~self._fresh[:, None]
        specific_force = measured.acceleration @ kinematics.imu_rotation.T - self._bias
        change = (rotate(rotation, specific_force) - [0, 0, GRAVITY]) * TICK * running
        mean_velocity = self._imu_velocity + change / 2
        trust = np.minimum(load.sum(1, keepdims=True) / FULL_TRUST_LOAD + 0.1, 1) * running
        along = rotate(rotation[:, None], soles.rotation[..., 0])
        disagreement = self._disagreement(odometry - mean_velocity[:, None], planted, along)
        error = trust * np.clip(disagreement, -MAX_DISAGREEMENT, MAX_DISAGREEMENT)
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

    def capture_offset(self) -> Array:
        """[n, 2]: where the capture point is, forward and left of the middle of the feet.

        It is the point over which he would come to rest, ξ = c + ċ √(z / g), for the centre of mass
        c at height z. The unit is the distance to the feet's outer edge: beyond ±1 he must step.
        """
        torso = self.state
        angles, speeds = self.joints
        lever, later = self._kinematics.centre_of_mass(np.array([angles, angles + speeds * TICK]))
        relative = (later - lever) / TICK + cross(torso.angular_velocity, lever)
        velocity = torso.velocity + rotate(torso.rotation, relative)
        centre = torso.position + rotate(torso.rotation, lever)
        capture = centre + velocity * np.sqrt(np.maximum(centre[:, 2:], 0) / GRAVITY)
        imu = torso.position + torso.rotation @ self._kinematics.imu_position
        corners = turn(self._corners + (imu - capture)[:, None], -self.feet[:, 2:])[..., :2]
        low, high = corners.min(1), corners.max(1)
        return (low + high) / (low - high)

    def _follow_north(self, rotation: Array) -> None:
        """Turn what is remembered with a jump of the heading, or it would read as a kick."""
        jump = wrap(heading(rotation) - heading(self.state.rotation))
        for robot in np.flatnonzero((np.abs(jump) > MAX_TURN) & ~self._fresh):
            self._imu_velocity[robot] = turn(self._imu_velocity[robot], jump[robot])
            self._corners[robot] = turn(self._corners[robot], jump[robot])

"""`Estimator.update` for one robot, in plain floats: a NumPy call costs more than its arithmetic.

It changes nothing, and starts from the estimator's own memory. Read that one first.
"""

from collections.abc import Sequence
from math import atan2, cos, exp, remainder, sin, sqrt, tau
from typing import NamedTuple

import numpy as np

from olaf_core import GRAVITY, TICK
from olaf_core.character import Character
from olaf_motion.kinematics import Kinematics
from olaf_policy import estimator as tuning

Floats = Sequence[float]  # a matrix is its rows, end to end


class Sensed(NamedTuple):
    """A `Measurement`, with the body's joints."""

    position: Floats
    velocity: Floats
    torque: Floats
    temperature: Floats
    quaternion: Floats  # x, y, z, w, of any length
    gyro: Floats
    acceleration: Floats


class Estimate(NamedTuple):
    position: Floats
    rotation: Floats
    velocity: Floats  # in the torso's frame
    angular_velocity: Floats
    feet: Floats
    edge_heights: Floats


class ScalarEstimator:
    def __init__(self, character: Character) -> None:
        kinematics = Kinematics(character)
        self._weight = character.mass * GRAVITY
        self._imu = kinematics.imu_position.tolist()
        self._to_torso = kinematics.imu_rotation.ravel().tolist()
        self._from_torso = kinematics.imu_rotation.T.ravel().tolist()
        self._legs = []
        for axes, anchors, sole, corners in kinematics.legs():
            hinges = np.hstack([axes, np.diff(anchors, axis=0, prepend=0)]).tolist()
            centre = sole[:3, 3] - anchors[-1]
            points = (np.vstack([0 * centre, corners]) @ sole[:3, :3].T + centre).tolist()
            self._legs.append((hinges, points, sole[:3, 0].tolist()))

    def estimate(self, memory: tuning.Memory, sensed: Sensed) -> Estimate:
        rotation = _product(_matrix(*sensed.quaternion), self._from_torso)
        memory = _follow_north(memory, rotation)
        wx, wy, wz = spin = _rotate(self._to_torso, *sensed.gyro)
        ix, iy, iz = self._imu
        lx, ly, lz = _rotate(rotation, ix, iy, iz)
        corners, loads, yaw = self._soles(rotation, sensed)

        lowest = min([corner[2] for corner in corners])
        contact = [
            exp((lowest - corner[2]) / tuning.CONTACT_HEIGHT) * (loads[i // 4] + tuning.LOAD_FLOOR)
            for i, corner in enumerate(corners)
        ]
        total = sum(contact)
        height = planted = mean_x = mean_y = moved_x = moved_y = moved_z = 0.0
        for (x, y, z), share, (old_x, old_y, old_z), old_share in zip(
            corners, contact, memory.corners, memory.contact, strict=True
        ):
            height -= share / total * z
            weight = sqrt(share / total * old_share) + 1e-12
            planted += weight
            moved_x += weight * (old_x - x + lx)
            moved_y += weight * (old_y - y + ly)
            moved_z += weight * (old_z - z + lz)
            mean_x, mean_y = mean_x + x / 8, mean_y + y / 8

        ax, ay, az = _rotate(self._to_torso, *sensed.acceleration)
        bias = memory.bias
        ax, ay, az = _rotate(rotation, ax - bias[0], ay - bias[1], az - bias[2])
        trust = min(sum(loads) / tuning.FULL_TRUST_LOAD + 0.1, 1)
        most, gain = tuning.MAX_DISAGREEMENT, tuning.VELOCITY_GAIN * trust
        means, speeds = [], []
        for speed, force, moved in zip(
            memory.imu_velocity, (ax, ay, az - GRAVITY), (moved_x, moved_y, moved_z), strict=True
        ):
            mean = speed + force * TICK / 2
            mean += gain * min(max(moved / planted / TICK - mean, -most), most)
            means.append(mean)
            speeds.append(mean + force * TICK / 2)

        x = memory.imu_position[0] + means[0] * TICK - lx
        y = memory.imu_position[1] + means[1] * TICK - ly
        vx, vy, vz = _rotate(rotation[::3] + rotation[1::3] + rotation[2::3], *speeds)
        return Estimate(
            (x, y, height),
            rotation,
            (vx - wy * iz + wz * iy, vy - wz * ix + wx * iz, vz - wx * iy + wy * ix),
            spin,
            (x + mean_x, y + mean_y, yaw),
            [min(corners[i][2], corners[i + 1][2]) + height for i in (0, 2, 4, 6)],
        )

    def _soles(self, torso: Floats, sensed: Sensed) -> tuple[list[Floats], Floats, float]:
        """The corners along the world's axes, the load on each sole, and their mean heading."""
        corners: list[Floats] = []
        loads, ahead_x, ahead_y, joint = [], 0.0, 0.0, 0
        for hinges, points, ahead in self._legs:
            link, px, py, pz, levers = torso, 0.0, 0.0, 0.0, []
            for x, y, z, dx, dy, dz in hinges:
                a, b, c, d, e, f, g, h, i = link
                px += a * dx + b * dy + c * dz
                py += d * dx + e * dy + f * dz
                pz += g * dx + h * dy + i * dz
                axis_x, axis_y = a * x + b * y + c * z, d * x + e * y + f * z
                levers.append((axis_x, axis_y, px, py, sensed.torque[joint]))
                half = sensed.position[joint] / 2
                sine = sin(half)
                link = _product(link, _matrix(x * sine, y * sine, z * sine, cos(half)))
                joint += 1
            (sole_x, sole_y, _), *ends = [_rotate(link, *point) for point in points]
            corners += [(px + x, py + y, pz + z) for x, y, z in ends]
            moment, squares = 0.0, 1e-5
            for axis_x, axis_y, x, y, torque in levers:
                arm = axis_x * (py + sole_y - y) - axis_y * (px + sole_x - x)
                moment, squares = moment - arm * torque, squares + arm * arm
            loads.append(min(max(moment / squares / self._weight, 0), 1))
            x, y, _ = _rotate(link, *ahead)
            ahead_x, ahead_y = ahead_x + x, ahead_y + y
        return corners, loads, atan2(ahead_y, ahead_x)


def _follow_north(memory: tuning.Memory, rotation: Floats) -> tuning.Memory:
    jump = remainder(atan2(rotation[3], rotation[0]) - memory.heading, tau)
    if abs(jump) <= tuning.MAX_TURN:
        return memory
    turn = _matrix(0, 0, sin(jump / 2), cos(jump / 2))
    return memory._replace(
        imu_velocity=list(_rotate(turn, *memory.imu_velocity)),
        corners=[list(_rotate(turn, *corner)) for corner in memory.corners],
    )


def _matrix(x: float, y: float, z: float, w: float) -> tuple[float, ...]:
    scale = 2 / (x * x + y * y + z * z + w * w)
    sx, sy, sz = scale * x, scale * y, scale * z
    xx, xy, xz, yy, yz, zz = sx * x, sx * y, sx * z, sy * y, sy * z, sz * z
    wx, wy, wz = sx * w, sy * w, sz * w
    return (
        1 - yy - zz, xy - wz, xz + wy,
        xy + wz, 1 - xx - zz, yz - wx,
        xz - wy, yz + wx, 1 - xx - yy,
    )  # fmt: skip


def _product(left: Floats, right: Floats) -> tuple[float, ...]:
    a, b, c, d, e, f, g, h, i = left
    j, k, m, n, o, p, q, r, s = right
    return (
        a * j + b * n + c * q, a * k + b * o + c * r, a * m + b * p + c * s,
        d * j + e * n + f * q, d * k + e * o + f * r, d * m + e * p + f * s,
        g * j + h * n + i * q, g * k + h * o + i * r, g * m + h * p + i * s,
    )  # fmt: skip


def _rotate(matrix: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    a, b, c, d, e, f, g, h, i = matrix
    return a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z

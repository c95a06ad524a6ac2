"""The estimate, in the terms of the plan, at the moment at which this tick's targets will act."""

from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.rotations import cross, from_euler, heading, rotate
from olaf_motion.kinematics import Kinematics
from olaf_policy.estimator import Estimator

_INSTANT = 1e-3  # s


@dataclass
class Sensed:
    """For each robot, in its path frame. The torso is as it is now."""

    centre: Array  # m, of mass, predicted
    velocity: Array  # m/s, of that centre, predicted
    torso: Array  # m
    rotation: Array
    spin: Array  # rad/s
    feet: Array  # [n, foot, 3]: x, y and heading of each sole
    joints: Array  # rad

    def dcm(self, frequency: Array) -> Array:
        """ξ = x + ẋ/ω."""
        return self.centre + self.velocity / frequency[:, None]


def sense(
    kinematics: Kinematics, estimator: Estimator, path: Array, acceleration: Array, delay: float
) -> Sensed:
    """The centre of mass is carried `delay` s on, at the `acceleration` already commanded."""
    state, (angles, speeds) = estimator.state, estimator.joints
    into_path = from_euler(path * [0, 0, -1])
    rotation, torso = (
        into_path @ state.rotation,
        rotate(into_path, state.position - path * [1, 1, 0]),
    )
    lever, later = kinematics.centre_of_mass(np.array([angles, angles + speeds * _INSTANT]))
    relative = (later - lever) / _INSTANT + cross(state.angular_velocity, lever)
    velocity = rotate(into_path, state.velocity) + rotate(rotation, relative)
    soles = kinematics.soles(angles)
    feet = torso[:, None] + rotate(rotation[:, None], soles.position)
    feet[..., 2] = heading(rotation[:, None] @ soles.rotation)
    return Sensed(
        centre=torso + rotate(rotation, lever) + (velocity + acceleration * delay / 2) * delay,
        velocity=velocity + acceleration * delay,
        torso=torso,
        rotation=rotation,
        spin=rotate(rotation, state.angular_velocity),
        feet=feet,
        joints=angles,
    )

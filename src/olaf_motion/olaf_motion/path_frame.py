"""The path frame: a pose on the floor (x, y, yaw) in which every reference is expressed."""

import numpy as np

from olaf_core import Array
from olaf_core.rotations import turn, wrap

MAX_DISTANCE = 0.1  # m from the torso, and less for a smaller robot (ours)
MAX_ANGLE = 0.4  # rad from the torso's heading (ours)
DRIFT_TIME = 0.3  # s, time constant of the drift to the feet (ours)


def arc(velocity: Array, seconds: Array | float) -> Array:
    """Where a constant velocity (forward, left, turn) leads, seen from where it began.

    At speed v and turn rate ω, the heading changes by θ = ωt. The chord is vt sin(θ/2) / (θ/2),
    turned by θ/2.
    """
    travel = velocity * np.asarray(seconds)[..., None]
    half_turn = travel[..., 2] / 2
    travel[..., :2] *= np.sinc(half_turn / np.pi)[..., None]  # chord over arc
    return turn(travel, half_turn)


def integrate(frame: Array, velocity: Array, seconds: float) -> Array:
    """While walking, the frame follows the commanded velocity."""
    return frame + turn(arc(velocity, seconds), frame[..., 2])


def drift(frame: Array, feet: Array, seconds: float) -> Array:
    """While standing, it drifts to midway between the feet: ẋ = (feet − x) / DRIFT_TIME."""
    return frame - np.expm1(-seconds / DRIFT_TIME) * _difference(feet, frame)


def keep_near(frame: Array, torso: Array, reach: float = MAX_DISTANCE) -> Array:
    """The frame, moved to within `reach` metres and `MAX_ANGLE` of the torso's planar pose.

    Otherwise a robot that is held back would be left chasing a frame that runs away.
    """
    offset = _difference(frame, torso)
    distance = np.linalg.norm(offset[..., :2], axis=-1, keepdims=True)
    offset[..., :2] *= reach / np.maximum(distance, reach)
    offset[..., 2] = np.clip(offset[..., 2], -MAX_ANGLE, MAX_ANGLE)
    return torso + offset


def relative(frame: Array, planar: Array) -> Array:
    """A planar pose as seen from the frame."""
    return turn(_difference(planar, frame), -frame[..., 2])


def _difference(a: Array, b: Array) -> Array:
    difference = a - b
    difference[..., 2] = wrap(difference[..., 2])
    return difference

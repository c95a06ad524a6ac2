"""The reward terms, each a function of one tick's `Outcome`, and the paper's weights.

A tick's reward is r = Σ wᵢ rᵢ over the terms in `TERMS`. They have four forms:

    tracking   exp(−k ‖e‖²), from 0 to 1, for an error e of the torso or the soles
    quadratic  −‖x‖², for joint errors, torques, accelerations and changes of the action
    barrier    −Σ max(ẋ − γ h, 0), for a rate ẋ towards a limit that is a margin h away
    indicator  a count: feet whose contact is as planned, legs that touch, survival

The paper is arXiv 2512.16705. Terms that it does not have are marked as ours.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_motion.path_frame import MAX_ANGLE, MAX_DISTANCE
from olaf_training.barrier import excess

LIMIT_MARGIN = 0.1  # rad
LIMIT_GAIN = 20.0  # 1/s
MAX_EXCESS_HEATING = 2.5  # °C/s; torque spikes above it would dominate the term
FREE_TILT = 0.008  # m between the heights of heel and toe, which still shows a heel strike
FLAT_FROM, FLAT_UNTIL = 0.85, 0.4  # of a foot's own phase: from late swing until the heel rises


@dataclass
class Outcome:
    """The truth about one tick. An error is the robot's value less the reference's."""

    legs: slice
    neck: slice
    position_error: Array
    orientation_error: Array  # rotation vector
    velocity_error: Array  # path frame
    angular_velocity_error: Array
    joint_error: Array
    joint_velocity_error: Array
    joint_velocity: Array
    joint_acceleration: Array
    above_lower_limit: Array
    below_upper_limit: Array
    contact_agrees: Array  # [n, 2]
    swing_height_error: Array  # [n, 2] m, of each sole's lowest corner
    legs_touch: Array
    torque: Array
    actions: Array  # [n, 3, joints] rad, newest first
    heating_rate: Array  # °C/s, neck
    holding_rate: Array  # °C/s, neck, from the head's weight alone
    thermal_margin: Array  # °C, neck
    thermal_gain: Array  # 1/s, neck
    # In m²/s², summed over a tick's physics steps, for a height z and a downward speed v.
    impact: Array  # Σ min(Δv², 1), of each sole
    landing: Array  # Σ v² exp(−z / 4 mm), of heel and toe
    touch_down: Array | float = 0.0  # ½ Σ v² max(Δ exp(−z / 1.5 mm), 0), of the soles' corners
    sole_tilt: Array | float = 0.0  # [n, 2] m, toe above heel
    sole_heading_error: Array | float = 0.0  # [n, 2] rad, relative to the torso
    foot_phase: Array | float = 0.0  # [n, 2], since each foot's planned touch-down


def _squared(values: Array) -> Array:
    """‖x‖² of each robot's row."""
    return np.einsum("ni,ni->n", values, values)


def _tracking(error: Array, sharpness: float) -> Array:
    """exp(−k ‖e‖²), which has fallen to 1/e at an error of 1/√k."""
    return np.exp(-sharpness * _squared(error))


def _action_rate(o: Outcome, joints: slice) -> Array:
    """−‖aₜ − aₜ₋₁‖², in rad²."""
    return -_squared(o.actions[:, 0, joints] - o.actions[:, 1, joints])


def _action_acceleration(o: Outcome, joints: slice) -> Array:
    """−‖aₜ − 2 aₜ₋₁ + aₜ₋₂‖², in rad²."""
    return -_squared(
        o.actions[:, 0, joints] - 2 * o.actions[:, 1, joints] + o.actions[:, 2, joints]
    )


def _joint_limit(speed: Array, distance: Array) -> Array:
    """−Σ max(q̇ − γ (d − LIMIT_MARGIN), 0) in rad/s, for a speed q̇ towards a stop d rad away."""
    return -excess(speed, distance - LIMIT_MARGIN, LIMIT_GAIN)


def _thermal_barrier(o: Outcome, rate: Array) -> Array:
    """b(Ṫ) = Σ max(Ṫ − γ (T_max − T), 0) over the neck's actuators, in °C/s."""
    return excess(rate, o.thermal_margin, o.thermal_gain)


def _temperature(o: Outcome) -> Array:
    """−min(b(Ṫ), MAX_EXCESS_HEATING) − b(Ṫ_hold), where b is the thermal barrier.

    Ṫ_hold is the heating from the head's weight alone. Raising the head to a cooler pose first
    takes more torque, so the real heating Ṫ by itself teaches that slowly.
    """
    real = np.minimum(_thermal_barrier(o, o.heating_rate), MAX_EXCESS_HEATING)
    return -real - _thermal_barrier(o, o.holding_rate)


def _path(o: Outcome) -> Array:
    """−‖e_xy‖ / MAX_DISTANCE − |e_yaw| / MAX_ANGLE, for the torso's error in the path frame.

    The tracking terms are flat far from the path frame, which follows a robot that lags by those
    bounds. This term keeps a slope there.
    """
    away = np.sqrt(_squared(o.position_error[:, :2])) / MAX_DISTANCE
    return -away - np.abs(o.orientation_error[:, 2]) / MAX_ANGLE


def _sole_tilt(o: Outcome) -> Array:
    """−Σ max(|z_toe − z_heel| − FREE_TILT, 0) in m, over the feet that should be flat.

    A high toe slaps down. With `touch_down` alone, the policy learns never to lower the toe.
    """
    due = (o.foot_phase > FLAT_FROM) | (o.foot_phase < FLAT_UNTIL)
    return -(np.maximum(np.abs(o.sole_tilt) - FREE_TILT, 0) * due).sum(1)


def _sole_heading(o: Outcome) -> Array:
    """−Σ Δψ² in rad², for the yaw ψ of each sole under the torso.

    A young policy splays its feet for a wider base, and keeps the habit once it no longer needs it.
    """
    return -_squared(np.broadcast_to(o.sole_heading_error, (len(o.torque), 2)))


TERMS: dict[str, Callable[[Outcome], Array]] = {
    "torso_position": lambda o: _tracking(o.position_error[:, :2], 200),
    "torso_orientation": lambda o: _tracking(o.orientation_error, 20),
    "velocity_xy": lambda o: _tracking(o.velocity_error[:, :2], 8),
    "velocity_z": lambda o: _tracking(o.velocity_error[:, 2:], 8),
    "angular_velocity_xy": lambda o: _tracking(o.angular_velocity_error[:, :2], 2),
    "angular_velocity_z": lambda o: _tracking(o.angular_velocity_error[:, 2:], 2),
    "leg_position": lambda o: -_squared(o.joint_error[:, o.legs]),
    "neck_position": lambda o: -_squared(o.joint_error[:, o.neck]),
    "leg_velocity": lambda o: -_squared(o.joint_velocity_error[:, o.legs]),
    "neck_velocity": lambda o: -_squared(o.joint_velocity_error[:, o.neck]),
    "contact": lambda o: o.contact_agrees.sum(1),
    "survival": lambda o: np.ones(len(o.torque)),
    "torque": lambda o: -_squared(o.torque),
    "acceleration": lambda o: -_squared(o.joint_acceleration),
    "leg_action_rate": lambda o: _action_rate(o, o.legs),
    "neck_action_rate": lambda o: _action_rate(o, o.neck),
    "leg_action_acceleration": lambda o: _action_acceleration(o, o.legs),
    "neck_action_acceleration": lambda o: _action_acceleration(o, o.neck),
    "uncapped_temperature": lambda o: -_thermal_barrier(o, o.heating_rate),
    "lower_limit": lambda o: _joint_limit(-o.joint_velocity, o.above_lower_limit),
    "upper_limit": lambda o: _joint_limit(o.joint_velocity, o.below_upper_limit),
    "legs_touch": lambda o: -1.0 * o.legs_touch,
    "impact": lambda o: -o.impact,
    # Ours
    "landing": lambda o: -o.landing,
    "touch_down": lambda o: -np.asarray(o.touch_down),
    "sole_tilt": _sole_tilt,
    "sole_heading": _sole_heading,
    "temperature": _temperature,
    "path": _path,
    "swing_height": lambda o: _tracking(o.swing_height_error, 4000),
}

# The paper's, for standing. A term that is not named has no weight.
PAPER_WEIGHTS: dict[str, float] = {
    "torso_position": 1,
    "torso_orientation": 2,
    "velocity_xy": 1.5,
    "velocity_z": 1,
    "angular_velocity_xy": 1.5,  # unpublished, so ours
    "angular_velocity_z": 1.5,
    "leg_position": 15,
    "neck_position": 40,
    "leg_velocity": 1e-3,
    "neck_velocity": 0.5,
    "contact": 2,
    "survival": 20,
    "torque": 1e-3,
    "acceleration": 2.5e-6,
    "leg_action_rate": 2,
    "neck_action_rate": 5,
    "leg_action_acceleration": 0.5,
    "neck_action_acceleration": 15,
    "uncapped_temperature": 2,
    "lower_limit": 0.5,
    "upper_limit": 0.5,
    "legs_touch": 10,
    "impact": 2.5e-3,
}

# Factors on the weights just after a push: a recovery step leaves the reference, and may be loud.
RELAXED_AFTER_PUSH = {
    "leg_position": 0.25,
    "neck_position": 0.5,
    "contact": 0.5,
    "path": 0.25,
    "landing": 0.0,
    "touch_down": 0.0,
    "sole_tilt": 0.0,
    "sole_heading": 0.25,
    "temperature": 0.5,
}

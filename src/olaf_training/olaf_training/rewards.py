"""The paper's reward terms, each a function of one tick's outcome, and their weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from olaf_core import Array
from olaf_motion.path_frame import MAX_ANGLE, MAX_DISTANCE
from olaf_policy.observation import Kind
from olaf_training.barrier import excess

LIMIT_MARGIN = 0.1  # rad
LIMIT_GAIN = 20.0  # 1/s
MAX_EXCESS_HEATING = 2.5  # °C/s; the torque spikes above it would drown the lesson
FREE_TILT = 0.008  # m between the heights of heel and toe, which still shows a heel strike
FLAT_FROM, FLAT_UNTIL = 0.85, 0.4  # of a foot's own phase: from late swing until the heel rises

Preset = Literal["default", "paper", "quiet"]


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
    impact: Array  # see `Footfalls`
    landing: Array
    touch_down: Array | float = 0.0
    sole_tilt: Array | float = 0.0  # [n, 2] m, toe above heel
    foot_phase: Array | float = 0.0  # [n, 2], since each foot's planned touch-down


def _squared(values: Array) -> Array:
    return np.einsum("ni,ni->n", values, values)


def _close(error: Array, sharpness: float) -> Array:
    return np.exp(-sharpness * _squared(error))


def _action_rate(o: Outcome, joints: slice) -> Array:
    return -_squared(o.actions[:, 0, joints] - o.actions[:, 1, joints])


def _action_acceleration(o: Outcome, joints: slice) -> Array:
    return -_squared(
        o.actions[:, 0, joints] - 2 * o.actions[:, 1, joints] + o.actions[:, 2, joints]
    )


def _temperature(o: Outcome) -> Array:
    """Raising the head first costs more torque, so the real heating alone teaches it slowly."""
    real = np.minimum(excess(o.heating_rate, o.thermal_margin, o.thermal_gain), MAX_EXCESS_HEATING)
    return -real - excess(o.holding_rate, o.thermal_margin, o.thermal_gain)


def _path(o: Outcome) -> Array:
    """The exponential terms are flat far from the path, which a robot there drags along."""
    away = np.sqrt(_squared(o.position_error[:, :2])) / MAX_DISTANCE
    return -away - np.abs(o.orientation_error[:, 2]) / MAX_ANGLE


def _sole_tilt(o: Outcome) -> Array:
    """A high toe slaps down. And with `touch_down` alone, he learns never to lower it."""
    due = (o.foot_phase > FLAT_FROM) | (o.foot_phase < FLAT_UNTIL)
    return -(np.maximum(np.abs(o.sole_tilt) - FREE_TILT, 0) * due).sum(1)


TERMS: dict[str, Callable[[Outcome], Array]] = {
    "torso_position": lambda o: _close(o.position_error[:, :2], 200),
    "torso_orientation": lambda o: _close(o.orientation_error, 20),
    "velocity_xy": lambda o: _close(o.velocity_error[:, :2], 8),
    "velocity_z": lambda o: _close(o.velocity_error[:, 2:], 8),
    "angular_velocity_xy": lambda o: _close(o.angular_velocity_error[:, :2], 2),
    "angular_velocity_z": lambda o: _close(o.angular_velocity_error[:, 2:], 2),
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
    "uncapped_temperature": lambda o: -excess(o.heating_rate, o.thermal_margin, o.thermal_gain),
    "lower_limit": lambda o: (
        -excess(-o.joint_velocity, o.above_lower_limit - LIMIT_MARGIN, LIMIT_GAIN)
    ),
    "upper_limit": lambda o: (
        -excess(o.joint_velocity, o.below_upper_limit - LIMIT_MARGIN, LIMIT_GAIN)
    ),
    "legs_touch": lambda o: -1.0 * o.legs_touch,
    "impact": lambda o: -o.impact,
    # Ours
    "landing": lambda o: -o.landing,
    "touch_down": lambda o: -np.asarray(o.touch_down),
    "sole_tilt": _sole_tilt,
    "temperature": _temperature,
    "path": _path,
    "swing_height": lambda o: _close(o.swing_height_error, 4000),
}

# Standing, walking.
_PAPER = {
    "torso_position": (1, 4),
    "torso_orientation": (2, 1.5),
    "velocity_xy": (1.5, 2.5),
    "velocity_z": (1, 1),
    "angular_velocity_xy": (1.5, 1.5),  # unpublished, so ours
    "angular_velocity_z": (1.5, 1.5),
    "leg_position": (15, 15),
    "neck_position": (40, 40),
    "leg_velocity": (1e-3, 1e-3),
    "neck_velocity": (0.5, 0.5),
    "contact": (2, 1),
    "survival": (20, 20),
    "torque": (1e-3, 1e-3),
    "acceleration": (2.5e-6, 2.5e-6),
    "leg_action_rate": (2, 5),
    "neck_action_rate": (5, 10),
    "leg_action_acceleration": (0.5, 1),
    "neck_action_acceleration": (15, 10),
    "uncapped_temperature": (2, 2),
    "lower_limit": (0.5, 0.2),
    "upper_limit": (0.5, 0.2),
    "legs_touch": (10, 10),
    "impact": (2.5e-3, 2.5e-3),
    "landing": (0, 0),
    "touch_down": (0, 0),
    "sole_tilt": (0, 0),
    "temperature": (0, 0),
    "path": (0, 0),
    "swing_height": (0, 0),
}
# docs/training.md gives the reason for each difference.
_DEFAULT = _PAPER | {
    "torso_position": (1, 7),
    "survival": (20, 35),
    "leg_position": (30, 20),
    "contact": (2, 1.5),
    "leg_action_rate": (2, 1.5),
    "leg_action_acceleration": (0.5, 0.45),
    "neck_action_rate": (5, 5),
    "neck_action_acceleration": (5, 5),
    "uncapped_temperature": (0, 0),
    "temperature": (20, 20),
    "landing": (0, 140),
    "swing_height": (0, 1.5),
}
# For a policy that already walks. Next to so large a `touch_down`, the rest must count for more.
_QUIET_WALK = {
    "landing": 0.0,
    "touch_down": 2000.0,
    "sole_tilt": 800.0,
    "survival": 90.0,
    "torso_position": 18.0,
    "swing_height": 8.0,
    "temperature": 60.0,
    "neck_position": 120.0,
}

# Catching himself after a push means leaving the reference, and need not be quiet.
RELAXED_AFTER_PUSH = {
    "leg_position": 0.25,
    "neck_position": 0.5,
    "contact": 0.5,
    "path": 0.25,
    "landing": 0.0,
    "touch_down": 0.0,
    "sole_tilt": 0.0,
    "temperature": 0.5,
}


def weights_for(kind: Kind, preset: Preset) -> dict[str, float]:
    table = _PAPER if preset == "paper" else _DEFAULT
    weights = {name: float(pair[kind == "walk"]) for name, pair in table.items()}
    return weights | _QUIET_WALK if (preset, kind) == ("quiet", "walk") else weights

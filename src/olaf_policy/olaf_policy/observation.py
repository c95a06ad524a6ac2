"""What a policy sees, as named blocks in a fixed order. `reflex.py` must change with them."""

from typing import Literal

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import to_euler, unrotate
from olaf_core.signals import Measurement, TorsoState
from olaf_motion import path_frame
from olaf_policy.estimator import Estimator
from olaf_policy.reference import Reference

Kind = Literal["stand", "walk"]
KINDS: tuple[Kind, Kind] = ("stand", "walk")

# °C around an actuator's limit; 70 to 85 for a limit of 80, as in the paper.
TEMPERATURE_WINDOW = (-10.0, 5.0)

_HARMONICS = 2 * np.pi * np.array([1, 2])
NEAR_FLOOR = 0.012  # m


def layout(character: Character, kind: Kind) -> dict[str, int]:
    """The size of each block, in order."""
    body, neck = len(character.body), len(character.neck)
    shared = {
        "torso_position_error": 3,
        "torso_attitude_error": 3,
        "torso_velocity": 3,
        "torso_angular_velocity": 3,
        "joint_position_error": body,
        "joint_velocity_error": body,
        "last_two_actions": 2 * body,
        "neck_temperature": neck,
        "neck_command": neck,
    }
    if kind == "stand":
        return shared | {"torso_command": 4}
    return shared | {"velocity_command": 3, "phase": 4, "sole_nearness": 4, "sole_speed": 4}


def torso_error(reference: Reference, torso: TorsoState) -> tuple[Array, Array]:
    """Position and attitude in the path frame, less the reference's."""
    position, attitude = torso.position.copy(), to_euler(torso.rotation)
    planar = np.concatenate([position[:, :2], attitude[:, 2:]], 1)
    seen = path_frame.relative(reference.path, planar)
    position[:, :2], attitude[:, 2] = seen[:, :2], seen[:, 2]
    return position - reference.pose.position, attitude - reference.pose.attitude


def blocks(
    character: Character,
    measured: Measurement,
    estimator: Estimator,
    reference: Reference,
    actions: Array,
) -> dict[str, Array]:
    """Every block of either policy. `actions` is [n, 2, joints], newest first."""
    torso = estimator.state
    heights, heights_before = estimator.edge_heights.reshape(-1, 2, 4).swapaxes(0, 1)
    position_error, attitude_error = torso_error(reference, torso)
    limits = [thermal.hold_below for thermal in character.neck.thermal]
    above_limit = measured.temperature[:, len(character.legs) :] - limits
    return foreseeable_blocks(reference, actions) | {
        "torso_position_error": position_error,
        "torso_attitude_error": attitude_error,
        "torso_velocity": unrotate(torso.rotation, torso.velocity),
        "torso_angular_velocity": torso.angular_velocity,
        "joint_position_error": measured.position - reference.pose.joints,
        "joint_velocity_error": measured.velocity - reference.rate.joints,
        "neck_temperature": np.clip(above_limit, *TEMPERATURE_WINDOW),
        # Ours: a small network is slow to work out from joint angles when a foot will land.
        "sole_nearness": np.exp(-heights / NEAR_FLOOR),
        "sole_speed": (heights - heights_before) / TICK,
    }


def foreseeable_blocks(reference: Reference, actions: Array) -> dict[str, Array]:
    """Those that do not depend on the measurement."""
    angles = reference.phase[:, None] * _HARMONICS
    return {
        "last_two_actions": actions.reshape(len(actions), -1),
        "neck_command": reference.command.neck,
        "velocity_command": reference.command.velocity,
        "phase": np.concatenate([np.sin(angles), np.cos(angles)], 1),
        "torso_command": reference.command.torso,
    }

"""What a policy observes: named blocks, of which its contract lists some, in order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import to_euler, unrotate
from olaf_core.signals import Measurement, TorsoState
from olaf_motion import path_frame
from olaf_policy.estimator import Estimator

if TYPE_CHECKING:
    from olaf_policy.reference import Reference

# °C around an actuator's limit; 70 to 85 for a limit of 80, as in the paper.
TEMPERATURE_WINDOW = (-10.0, 5.0)
NEAR_FLOOR = 0.012  # m
_HARMONICS = 2 * np.pi * np.array([1, 2])


def torso_error(reference: "Reference", torso: TorsoState) -> tuple[Array, Array]:
    """Position and attitude in the path frame, less the reference's."""
    position, attitude = torso.position.copy(), to_euler(torso.rotation)
    planar = np.concatenate([position[:, :2], attitude[:, 2:]], 1)
    seen = path_frame.relative(reference.path, planar)
    position[:, :2], attitude[:, 2] = seen[:, :2], seen[:, 2]
    return position - reference.pose.position, attitude - reference.pose.attitude


@dataclass
class Observed:
    """One tick's sources of every block."""

    character: Character
    measured: Measurement
    estimator: Estimator
    reference: "Reference"
    actions: Array  # [n, 2, joints], newest first
    skill: Any  # whose blocks are read

    @property
    def torso(self) -> TorsoState:
        return self.estimator.state

    @cached_property
    def torso_error(self) -> tuple[Array, Array]:
        return torso_error(self.reference, self.torso)


@dataclass(frozen=True)
class Block:
    """Some columns of an observation. Stored policies rely on what each name means."""

    name: str
    size: int | Callable[[Character], int]
    read: Callable[[Observed], Array]  # [n, size]

    def size_for(self, character: Character) -> int:
        return self.size if isinstance(self.size, int) else self.size(character)


def _joints(character: Character) -> int:
    return len(character.body)


def _neck(character: Character) -> int:
    return len(character.neck)


def _neck_temperature(o: Observed) -> Array:
    limits = [thermal.hold_below for thermal in o.character.neck.thermal]
    above_limit = o.measured.temperature[:, len(o.character.legs) :] - limits
    return np.clip(above_limit, *TEMPERATURE_WINDOW)


def _phase(o: Observed) -> Array:
    angles = o.reference.phase[:, None] * _HARMONICS
    return np.concatenate([np.sin(angles), np.cos(angles)], 1)


def _sole_speed(o: Observed) -> Array:
    heights = o.estimator.edge_heights.reshape(-1, 2, 4)
    return (heights[:, 0] - heights[:, 1]) / TICK


COMMON_BLOCKS = (
    Block("torso_position_error", 3, lambda o: o.torso_error[0]),
    Block("torso_attitude_error", 3, lambda o: o.torso_error[1]),
    Block("torso_velocity", 3, lambda o: unrotate(o.torso.rotation, o.torso.velocity)),
    Block("torso_angular_velocity", 3, lambda o: o.torso.angular_velocity),
    Block("joint_position_error", _joints, lambda o: o.measured.position - o.reference.pose.joints),
    Block("joint_velocity_error", _joints, lambda o: o.measured.velocity - o.reference.rate.joints),
    Block(
        "last_two_actions",
        lambda c: 2 * _joints(c),
        lambda o: o.actions.reshape(len(o.actions), -1),
    ),
    Block("neck_temperature", _neck, _neck_temperature),
    Block("neck_command", _neck, lambda o: o.reference.command.neck),
)
PHASE = Block("phase", 4, _phase)
# Not in the paper: a small network is slow to work out from joint angles when a foot will land.
SOLE_NEARNESS = Block(
    "sole_nearness",
    4,
    lambda o: np.exp(-o.estimator.edge_heights[:, 0].reshape(-1, 4) / NEAR_FLOOR),
)
SOLE_SPEED = Block("sole_speed", 4, _sole_speed)

"""A robot that follows its reference exactly: no physics, and no trained policy."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import cast

import numpy as np

from olaf_core import TICK, Array, rotations
from olaf_core.character import Character
from olaf_core.signals import Command, Pose, TorsoState
from olaf_motion.style import style_path
from olaf_policy.estimator import Estimator
from olaf_policy.reference import Motions, Reference


@dataclass
class _Truth:
    """What a reference reads from an estimator."""

    state: TorsoState
    feet: Array  # planar pose midway between the soles


class KinematicLoop:
    """Stands in for a `ClosedLoop` of one robot. Change `command` and `show`, and `step`."""

    def __init__(self, character: Character) -> None:
        self.character = character
        self.reference = Reference(Motions(character))
        self.command = Command.still(character)
        self.show = character.show.home[None].copy()  # rad, of the joints
        self.estimate = TorsoState(np.zeros((1, 3)), np.eye(3)[None], *np.zeros((2, 1, 3)))
        self.controller = self.robot = self.policy = self
        self.reference.reset(np.arange(1), self.command)
        self.step()

    @property
    def position(self) -> Array:
        """rad, of every joint."""
        return np.hstack([self.reference.pose.joints, self.show])

    def torso(self) -> TorsoState:
        return self.estimate

    def measure(self) -> "KinematicLoop":
        return self

    def report(self, robot: int = 0) -> SimpleNamespace:
        """What a rehearsal reads of the policy's `Report`."""
        reference = self.reference
        return SimpleNamespace(
            skill=reference.skills[reference.active[robot]].name,
            gait=style_path(self.character).stem,
            phase=reference.phase[robot],
            velocity=reference.command.velocity[robot].copy(),
            blocked=False,
        )

    def step(self, watch: Callable[[], None] | None = None) -> None:
        reference, before = self.reference, self.estimate
        reference.update(self.command, cast(Estimator, _Truth(before, reference.path)))
        position, rotation = _placed(reference.pose, reference.path)
        spin = rotations.to_rotation_vector(rotations.inverse(before.rotation) @ rotation)
        velocity = (position - before.position) / TICK
        self.estimate = TorsoState(position, rotation, velocity, spin / TICK)


def _placed(pose: Pose, path: Array) -> tuple[Array, Array]:
    """The torso's position and rotation in `odom`, from its pose in the path frame."""
    position = path * (1, 1, 0) + rotations.turn(pose.position, path[:, 2])
    return position, rotations.from_euler(pose.attitude + path * (0, 0, 1))

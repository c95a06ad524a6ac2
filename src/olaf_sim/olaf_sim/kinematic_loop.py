"""A robot that follows its reference exactly: no physics, and no trained policy."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from olaf_core import TICK, Array, rotations
from olaf_core.character import Character
from olaf_core.signals import Command, TorsoState
from olaf_motion import path_frame
from olaf_motion.style import gait_names, style_path
from olaf_policy.estimator import Estimator
from olaf_policy.reference import Motions, Reference
from olaf_policy.step import Report
from olaf_sim.closed_loop import ClosedLoop
from olaf_sim.puppeteered import Rehearsal


@dataclass
class _Truth:
    """What a reference reads from an estimator."""

    state: TorsoState
    feet: Array  # planar pose midway between the soles
    joints: tuple[Array, Array]  # angles and speeds


class KinematicLoop:
    """Stands in for the `ClosedLoop` of one robot in a `Rehearsal`, and for its parts."""

    def __init__(self, character: Character, gaits: Collection[str] = ()) -> None:
        self.character, motions = character, Motions(character)
        own, numbered = style_path(character).stem, enumerate(gait_names(character), 1)
        self._gaits = {0: own} | {n: name for n, name in numbered if name in gaits and name != own}
        others = {number: motions.of(name) for number, name in self._gaits.items() if number}
        self.reference = Reference(motions, 1, ("stand", "walk", "skate", "clip"), others)
        self.command = Command.still(character)
        self.show = character.show.home[None].copy()  # rad, of the joints
        self.estimate = TorsoState(np.zeros((1, 3)), np.eye(3)[None], *np.zeros((2, 1, 3)))
        self.robot = self.controller = self.policy = self
        self.reference.reset(np.arange(1), self.command)
        self.step()

    @property
    def position(self) -> Array:
        """rad, of every joint."""
        return np.hstack([self.reference.pose.joints, self.show])

    def torso(self) -> TorsoState:
        """The true state, which is also the estimate."""
        return self.estimate

    def measure(self) -> Self:
        """His `position` is measured exactly."""
        return self

    def report(self, robot: int = 0) -> Report:
        reference = self.reference
        skill = reference.skills[reference.active[robot]]
        return Report(
            skill=skill.name,
            remark="",
            blocked=False,
            walking=skill.steps,
            rested=False,
            armed=True,
            lifted=False,
            unready="",
            failure="",
            gait=self._gaits.get(self.command.gait[robot], self._gaits[0]),
            phase=float(reference.phase[robot]),
            velocity=tuple(reference.command.velocity[robot].tolist()),
        )

    def step(self, watch: Callable[[], None] | None = None) -> None:
        reference, before, command = self.reference, self.estimate, self.command
        # The feet are wherever the path frame is about to be, so that it has nowhere to drift to.
        feet = path_frame.integrate(reference.path, command.footwork["velocity"], TICK)
        truth = _Truth(before, feet, (reference.pose.joints, reference.rate.joints))
        gait = command.gait * np.isin(command.gait, list(self._gaits))
        reference.update(replace(command, gait=gait), cast(Estimator, truth))
        pose, path = reference.pose, reference.path
        position = path * (1, 1, 0) + rotations.turn(pose.position, path[:, 2])
        rotation = rotations.from_euler(pose.attitude + path * (0, 0, 1))
        spin = rotations.to_rotation_vector(rotations.inverse(before.rotation) @ rotation)
        velocity = (position - before.position) / TICK
        self.estimate = TorsoState(position, rotation, velocity, spin / TICK)
        if watch:
            watch()


def kinematic_rehearsal(character: Character, gaits: Collection[str] = ()) -> Rehearsal:
    """One puppeteered robot. He may change to `gaits`, named in any case, trained or not."""
    asked = {name.lower() for name in gaits}
    names = [name for name in gait_names(character) if name.lower() in asked]
    rehearsal = Rehearsal(cast(ClosedLoop, KinematicLoop(character, names)), [0])
    rehearsal.performers[0].teleop.gaits.trained = [style_path(character).stem, *names]
    return rehearsal

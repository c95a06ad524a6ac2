"""The states in which training episodes begin."""

from dataclasses import dataclass

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Command, Pose
from olaf_motion import phase as phases
from olaf_policy.reference import Motions
from olaf_policy.skills.walk import LEFT_FIRST, RIGHT_FIRST
from olaf_training.sampling import training_commands

_JOINT_NOISE = 0.015  # rad
_SPEED_NOISE = 0.05  # m/s, and rad/s


@dataclass
class Starts:
    pose: Pose
    velocity: Array  # linear, angular and of the joints
    command: Command  # already in force
    phase: Array

    def __len__(self) -> int:
        return len(self.phase)

    def __getitem__(self, rows: Array) -> "Starts":
        return Starts(
            Pose(*(values[rows] for values in vars(self.pose).values())),
            self.velocity[rows],
            Command(*(values[rows] for values in vars(self.command).values())),
            self.phase[rows],
        )

    def __add__(self, other: "Starts") -> "Starts":
        def joined(a: object, b: object) -> list[Array]:
            return [np.concatenate([value, getattr(b, key)]) for key, value in vars(a).items()]

        return Starts(
            Pose(*joined(self.pose, other.pose)),
            np.concatenate([self.velocity, other.velocity]),
            Command(*joined(self.command, other.command)),
            np.concatenate([self.phase, other.phase]),
        )


def standing(motions: Motions, command: Command, random: np.random.Generator) -> Starts:
    """Near the standing pose of each command, and nearly still."""
    count, command.velocity[:] = len(command.walk), 0
    pose = motions.standing.pose(command.torso, command.neck)
    pose.joints += random.uniform(-_JOINT_NOISE, _JOINT_NOISE, pose.joints.shape)
    velocity = random.uniform(-_SPEED_NOISE, _SPEED_NOISE, (count, 6 + pose.joints.shape[1]))
    return Starts(pose, velocity, command, random.choice([LEFT_FIRST, RIGHT_FIRST], count))


def striding(motions: Motions, count: int, random: np.random.Generator) -> Starts:
    """On the gait's reference, at random commands and phases."""
    command, phase = training_commands(motions.character, True, count, random), random.random(count)
    cycles = motions.gait.at(command.velocity)
    pose = cycles.pose(phase, command.neck)
    later = cycles.pose(phases.advance(phase, cycles.durations, TICK), command.neck)
    velocity = (np.hstack([*vars(later).values()]) - np.hstack([*vars(pose).values()])) / TICK
    velocity[:, (0, 1, 5)] += command.velocity
    return Starts(pose, velocity, command, phase)

"""Pushes, hazards, and slow forces for all that the model leaves out."""

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_sim.hazards import Hazards
from olaf_sim.robot import SimulatedRobot
from olaf_training.scale import Scale
from olaf_training.settings import MAX_SLOPE, Settings

RECOVERY_TIME = 0.9  # s after a push

_PUSH_INTERVAL = (1.2, 4.0)  # s
_NOTICEABLE = 0.25  # m/s; a weaker push relaxes no reward
_FORCE = 0.025  # of the weight, on torso and head
_FOOT_SHARE = 0.4  # of that, on the feet
_LEVER = 0.05  # m, torque per force (BDX: 0.25 N·m to 5 N)
_FORCE_TIME = (0.25, 6.0)  # s


def hazards_for(settings: Settings, share: float = 1) -> Hazards:
    rough, obstacles = share * settings.rough_share, share * settings.obstacle_share
    return Hazards(
        slope_share=0.5 * rough,
        slope=(np.radians(settings.min_slope), np.radians(MAX_SLOPE)),
        load_share=0.3 * rough,
        slippery_share=0.1 * rough,
        rug_share=0.1 * rough,
        sill_share=0.9 * obstacles,
        wall_share=0.1 * obstacles,
    )


class Disturbances:
    def __init__(
        self, character: Character, robot: SimulatedRobot, random: np.random.Generator
    ) -> None:
        self._robot, self._random = robot, random
        self._scale = Scale(character)
        model = robot.physics.model
        ends = [leg.joints[-1] for leg in character.sides] + list(character.neck.names[-1:])
        self._bodies = np.array([TORSO, *(model.joint(name).bodyid[0] for name in ends)])
        shares = np.array([1, _FOOT_SHARE, _FOOT_SHARE, 1][: len(self._bodies)])
        self._largest = np.outer(
            shares * _FORCE * character.mass * GRAVITY,
            np.repeat([1, _LEVER * self._scale.length], 3),
        )
        self._wrench = robot.physics.batch.bind("xfrc_applied")
        self._until_push, self._until_force = np.zeros(robot.count), np.zeros(robot.count)
        self.recovering = np.zeros(robot.count)  # s left

    def reset(self, ids: Array, first_push: Array) -> None:
        self._until_push[ids] = first_push
        self._until_force[ids] = self.recovering[ids] = 0

    def apply(self, settings: Settings, pushed: Array) -> None:
        """Once a tick. Pushes are mostly near `max_push`, scaled to the robot."""
        random, count = self._random, self._robot.count
        self._until_push -= TICK * settings.push_rate * pushed
        self._until_force -= TICK
        self.recovering = np.maximum(self.recovering - TICK, 0)

        ids = np.flatnonzero(self._until_push <= 0)
        speed = settings.max_push * np.sqrt(random.random(len(ids)))
        angle = random.uniform(0, 2 * np.pi, len(ids))
        push = np.zeros((count, 3))
        push[ids, 0], push[ids, 1] = speed * np.cos(angle), speed * np.sin(angle)
        self._robot.push(push * self._scale.speed)
        self.recovering[ids[speed > _NOTICEABLE]] = RECOVERY_TIME
        self._until_push[ids] = random.uniform(*_PUSH_INTERVAL, len(ids))

        ids = np.flatnonzero(self._until_force <= 0)
        draw = random.uniform(-1, 1, (len(ids), *self._largest.shape))
        self._wrench[ids[:, None], self._bodies] = (
            draw * self._largest * random.random((len(ids), 1, 1))
        )
        self._until_force[ids] = random.uniform(*_FORCE_TIME, len(ids))

    @property
    def threat(self) -> Array:
        """From 0 to 1 over the second before a push. The critic may know; the actor cannot."""
        return np.maximum(1 - self._until_push, 0)

    @property
    def force(self) -> Array:
        """N, the sum over the body, in the world frame."""
        return self._wrench[:, self._bodies, :3].sum(1)

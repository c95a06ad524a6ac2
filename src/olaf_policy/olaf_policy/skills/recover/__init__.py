"""Recovery: a policy of its own takes over at a shove, a stumble or a slow topple.

It imitates the character's own gait, whichever gait he was walking in, and steps sooner the
further his velocity is from the reference's. It may be loud, so the others need not be tough.
"""

import os
from typing import TYPE_CHECKING

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import heading, to_euler, turn
from olaf_core.signals import Command, Pose
from olaf_motion.size import speed_scale
from olaf_policy.observation import Block
from olaf_policy.skills.skill import Situation
from olaf_policy.skills.step_out import first_phase, toppling
from olaf_policy.skills.walk import Walk, with_own_gait

if TYPE_CHECKING:
    from olaf_policy.reference import Motions

# Speeds are in m/s for a robot of Olaf's size, and are of the torso less the reference's.
SHOVED = 0.35  # it takes over from a skill that steps
LEANING = 0.2  # rad of tilt from the reference, which does the same
HURRIED = (0.15, 0.5)  # between these the phase speeds up
HIGHEST_RATE = 1.6  # of the phase, over the gait's own
HOLD = 1.0  # s for which he must have been steady, before it hands back

X = os.environ.get("X", "")


class Recover(Walk):
    name = "recover"
    required = False
    interrupts = True
    remark = "stepping to keep his balance"
    blocks = (
        *Walk.blocks,
        Block("phase_rate", 1, lambda o: o.skill.rate[:, None] - 1),
        Block("velocity_error", 2, lambda o: o.skill.error),
        *([Block("history", 42, lambda o: o.skill.history(o))] if "h" in X else []),
        *([Block("shift", 4, lambda o: 5 * o.skill.shift.reshape(-1, 4))] if "f" in X else []),
    )

    def __init__(self, motions: "Motions", count: int) -> None:
        super().__init__(motions.own, count)
        self._scale = speed_scale(motions.character)
        self._steady = np.zeros(count)  # s
        self._offset = np.zeros((count, 2))  # of the capture point
        self.error = np.zeros((count, 2))  # of the velocity, forward and left
        self.shift = np.zeros((count, 2, 2))
        self._past = np.zeros((7, count, 21))

    def history(self, o):  # type: ignore
        now = np.hstack(
            [
                0.5 * o.torso.angular_velocity,
                self.error,
                o.torso.velocity[:, 2:],
                5 * (o.measured.position - o.reference.pose.joints),
            ]
        )
        self._past = np.concatenate([now[None], self._past[:-1]])
        self._past[:, o.reference.began] = now[o.reference.began]
        return np.hstack([self._past[3], self._past[6]])

    @classmethod
    def fingerprint(cls, character: Character) -> str:
        return super().fingerprint(with_own_gait(character))

    def asked(self, command: Command) -> Array:
        return np.zeros_like(command.walk)

    def sense(self, now: Situation) -> None:
        torso = now.estimator.state
        velocity = turn(torso.velocity, -heading(torso.rotation))
        wanted = now.smooth.velocity + now.rate.position
        self.error = (velocity - wanted)[:, :2] / self._scale
        self.rate = np.interp(np.hypot(*self.error.T), HURRIED, (1, HIGHEST_RATE))

    def needed(self, now: Situation, in_charge: Array) -> Array:
        if not now.stepping.all():
            self._offset = now.estimator.capture_offset()
        lean = to_euler(now.estimator.state.rotation)[:, :2] - now.pose.attitude[:, :2]
        stumbling = (np.hypot(*self.error.T) > SHOVED) | (np.hypot(*lean.T) > LEANING)
        unsteady = np.where(now.stepping, stumbling, toppling(self._offset))
        self._steady = (self._steady + TICK) * (in_charge & ~unsteady)
        return unsteady | (in_charge & (self._steady < HOLD))

    def may_leave(self, now: Situation) -> Array:
        """In the middle of a double support, where the gaits and the standing pose are alike."""
        return np.where(now.command.walk, self.both_down(now), super().may_leave(now))

    def enter(self, now: Situation, robots: Array) -> Array:
        self.shift[robots] = 0
        return np.where(now.stepping, now.phase, first_phase(self._offset))

    def pose(self, now: Situation, robots: Array) -> tuple[Pose, Array]:
        pose, set_points = super().pose(now, robots)
        if "f" in X:
            lag = np.sqrt(self.motions.character.standing_height / GRAVITY)
            wanted = (
                np.clip(self.error * lag * 1.2, -0.15, 0.15)[:, None]
                * ~self.contact(now.phase)[..., None]
            )
            wanted[:, 0, 1] = np.maximum(wanted[:, 0, 1], -0.03)
            wanted[:, 1, 1] = np.minimum(wanted[:, 1, 1], 0.03)
            self.shift += (wanted - self.shift) * np.where(self.contact(now.phase), 0.12, 0.3)[
                ..., None
            ]
            J = now.estimator.jacobian[robots]
            step = np.linalg.solve(
                J @ J.swapaxes(-1, -2) + 2e-3 * np.eye(J.shape[-2]),
                J[..., :2] @ self.shift[robots][..., None],
            )
            step = step.reshape(len(step), -1)
            pose.joints[:, : step.shape[1]] += step
            set_points[:, : step.shape[1]] += step
        return pose, set_points


SKILL = Recover

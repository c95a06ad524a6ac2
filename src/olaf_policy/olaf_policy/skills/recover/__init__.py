"""Recovery: a policy of its own takes over at a shove, a stumble or a slow topple.

It imitates the character's own gait, whichever gait he was walking in, and steps sooner the
further his velocity is from the reference's. It may be loud, so the others need not be tough.
"""

from typing import TYPE_CHECKING

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import heading, to_euler, turn
from olaf_core.signals import Command, Pose
from olaf_motion.size import speed_scale
from olaf_policy.observation import Block
from olaf_policy.skills.recover.footholds import Footholds
from olaf_policy.skills.skill import Situation
from olaf_policy.skills.step_out import first_phase
from olaf_policy.skills.walk import Walk, with_own_gait

if TYPE_CHECKING:
    from olaf_policy.reference import Motions

# Speeds are in m/s for a robot of Olaf's size, and are of the torso less the reference's.
# Being shoved, held back, caught or leaning takes him from a skill that steps.
SHOVED = 0.45
HELD_BACK = 0.115  # the mean against the way that he is sent, as at a sill
HELD_BACK_SHARE = 0.43  # of his speed, if that is more: a fast walk lags further by itself
HELD_BACK_CHANGE = 0.3  # of a recent change of his command, added: he takes a while to follow
CAUGHT = 0.085  # m by which a swinging foot is behind its place; a scuff on the floor gives less
LEANING = 0.27  # rad of tilt from the reference
STEADY = 0.75  # share of those, within which he must stay before it hands back
HOLD = 1.0  # s, for so long
EDGE = 1.0  # of the capture point, where it takes him; from standing, the walk must be sooner
HURRIED = (0.15, 0.5)  # between these the phase speeds up
HIGHEST_RATE = 1.6  # of the phase, over the gait's own
_SLOW = 0.14  # m/s; any slower, the way that he is sent counts for less
_MEMORY = 0.5  # s, of that mean and of the command's
_SETTING_OFF = 0.2  # s after standing, in which he has yet to take up the gait's sway
_LIFTING = 0.1  # of the phase, for which a lifted foot may lag because the stride has changed
_PAST_EDGE = 0.2  # the excess over `EDGE`, summed over ticks; rocking on a sole gives less


class Recover(Walk):
    name = "recover"
    required = False
    interrupts = True
    remark = "stepping to keep his balance"
    blocks = (
        *Walk.blocks,
        Block("phase_rate", 1, lambda o: o.skill.rate[:, None] - 1),
        Block("velocity_error", 2, lambda o: o.skill.error),
        Block("shift", 4, lambda o: 5 * o.skill.footholds.shift.reshape(-1, 4)),
    )

    def __init__(self, motions: "Motions", count: int) -> None:
        super().__init__(motions.own, count)
        self._scale = speed_scale(motions.character)
        self.footholds = Footholds(motions.character, count)
        self.error = np.zeros((count, 2))  # of the velocity, forward and left
        self._held_back, self._steady = np.zeros((2, count))  # m/s, and s
        self._shove, self._stepped = np.zeros((2, count))  # m/s, and s
        self._offset = np.zeros((count, 2))  # of the capture point
        self._past_edge = np.zeros(count)
        self._way = np.zeros((count, 2))  # that he is sent, as a unit vector
        self._was_sent = np.zeros((count, 2))  # the mean of that velocity

    @classmethod
    def fingerprint(cls, character: Character) -> str:
        return super().fingerprint(with_own_gait(character))

    def reset(self, ids: Array) -> None:
        self._held_back[ids] = self._steady[ids] = self.footholds.shift[ids] = 0
        self._was_sent[ids] = 0
        self._stepped[ids], self._past_edge[ids] = _SETTING_OFF, 0  # he may be in mid-stride

    def asked(self, command: Command) -> Array:
        return np.zeros_like(command.walk)

    def sense(self, now: Situation) -> None:
        torso, sent = now.estimator.state, now.smooth.velocity[:, :2]
        velocity = turn(torso.velocity, -heading(torso.rotation))[:, :2]
        self.error = (velocity - (now.path_velocity + now.rate.position)[:, :2]) / self._scale
        error, speed = np.hypot(*self.error.T), np.hypot(*velocity.T) / self._scale
        self.rate = np.interp(error, HURRIED, (1, HIGHEST_RATE))
        self._stepped = (self._stepped + TICK) * now.stepping
        self._shove = np.where(self._stepped < _SETTING_OFF, np.minimum(error, speed), error)
        self._way = way = sent / np.maximum(np.hypot(*sent.T), _SLOW * self._scale)[:, None]
        self._held_back -= ((self.error * way).sum(1) + self._held_back) * TICK / _MEMORY
        self._was_sent += (sent - self._was_sent) * TICK / _MEMORY

    def needed(self, now: Situation, in_charge: Array) -> Array:
        self._offset = now.estimator.capture_offset()
        # A stride puts the capture point ahead of the feet, but never beside them.
        ahead, beside = np.abs(self._offset).T
        excess = np.maximum(ahead * ~now.stepping, beside) - EDGE
        self._past_edge = np.clip(self._past_edge + excess, 0, 2 * _PAST_EDGE)
        lean = to_euler(now.estimator.state.rotation)[:, :2] - now.pose.attitude[:, :2]
        signs = self._shove / SHOVED, np.hypot(*lean.T) / LEANING
        held_back = self._held_back / self._usual_lag(now.smooth.velocity[:, :2])
        stumbling = np.max([*signs, held_back], 0) > np.where(in_charge, STEADY, 1)
        stumbling |= (self._swing_lag(now) > CAUGHT * self._scale**2) & ~in_charge
        unsteady = (now.stepping & stumbling) | (self._past_edge > _PAST_EDGE) | now.troubled
        self._steady = (self._steady + TICK) * (in_charge & ~unsteady)
        return unsteady | (in_charge & (self._steady < HOLD))

    def may_leave(self, now: Situation) -> Array:
        """In the middle of a double support, where the gaits and the standing pose are alike."""
        return np.where(now.command.walk, self.both_down(now), super().may_leave(now))

    def enter(self, now: Situation, robots: Array) -> Array:
        self.footholds.shift[robots] = 0
        return np.where(now.stepping, now.phase, first_phase(self._offset))

    def pose(self, now: Situation, robots: Array) -> tuple[Pose, Array]:
        pose, set_points = super().pose(now, robots)
        self.footholds.update(self.error, now.phase)
        offsets = self.footholds.joint_offsets(robots, now.phase, now.estimator.jacobian)
        for joints in (pose.joints, set_points):
            joints[:, : offsets.shape[1]] += offsets
        return pose, set_points

    def _usual_lag(self, sent: Array) -> Array:
        """m/s by which he may lag behind the velocity `sent` with nothing in his way."""
        speed, change = (np.hypot(*v.T) / self._scale for v in (sent, sent - self._was_sent))
        return np.asarray(
            np.maximum(HELD_BACK, HELD_BACK_SHARE * speed) + HELD_BACK_CHANGE * change
        )

    def _swing_lag(self, now: Situation) -> Array:
        """m by which the swinging sole is behind the reference's, seen from the other sole."""
        jacobian = now.estimator.jacobian
        errors = (now.estimator.joints[0] - now.pose.joints)[:, : 2 * jacobian.shape[2]]
        ahead = np.einsum(
            "nlj,nljk,nk->nl", errors.reshape(jacobian.shape[:3]), jacobian[..., :2], self._way
        )
        swinging = ~(self.contact(now.phase) | self.contact(now.phase - _LIFTING))
        return ((ahead[:, ::-1] - ahead) * swinging).max(1)


SKILL = Recover

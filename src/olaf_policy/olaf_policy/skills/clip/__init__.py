"""Whole-body clips: one tracking policy follows whatever footwork the animation plans.

Each command carries one frame of the plan, with a preview of what is coming, so the skill needs
no clip of its own. The animation holds the first frame until this skill has him.
"""

from typing import TYPE_CHECKING

import numpy as np

from olaf_core import TICK, Array
from olaf_core.rotations import heading, to_euler, turn
from olaf_core.signals import FRAME, Command, Pose
from olaf_motion.size import speed_scale
from olaf_policy.observation import COMMON_BLOCKS, SOLE_NEARNESS, SOLE_SPEED, Block, Observed
from olaf_policy.skills.skill import Situation, Skill
from olaf_policy.skills.step_out import first_phase

if TYPE_CHECKING:
    from olaf_policy.reference import Motions

# He begins a clip only after standing for `_CALM` within all three of these.
_CALM = 0.2  # s
_SPEED = 0.1  # m/s, at Olaf's size
_TILT = 0.1  # rad from the reference
_JOINT = 0.2  # rad from the reference, of any leg joint, as on a slope or with the feet astray
# Beyond either of these he needs help. Unlike a walk, a clip cannot move a step to catch him.
_SHOVED = 0.42  # m/s at Olaf's size, of the torso less the reference's
_LEANING = 0.22  # rad from the reference
_NUDGE = 0.1  # rad of the neck, to find how the legs make up for the head's weight


def _reference_legs(o: Observed) -> Array:
    legs = slice(0, len(o.character.legs))
    return np.hstack([o.reference.pose.joints[:, legs], o.reference.rate.joints[:, legs]])


def _reference_torso(o: Observed) -> Array:
    reference = o.reference
    velocity = reference.rate.position + reference.path_velocity * [1, 1, 0]
    spin = reference.rate.attitude + reference.path_velocity * [0, 0, 1]
    return np.hstack(
        [reference.pose.position[:, :2], reference.pose.attitude[:, :1], velocity, spin]
    )


class ClipSkill(Skill):
    name = "clip"
    steps = True
    follows_feet = True
    blocks = (
        *COMMON_BLOCKS,
        SOLE_NEARNESS,
        SOLE_SPEED,
        Block("reference_legs", lambda character: 2 * len(character.legs), _reference_legs),
        Block("reference_torso", 9, _reference_torso),
        Block("preview", FRAME["preview"].shape[0], lambda o: o.skill.frame["preview"]),
    )

    def __init__(self, motions: "Motions", count: int) -> None:
        super().__init__(motions, count)
        character = motions.character
        self._legs, self._scale = len(character.legs), speed_scale(character)
        self.frame = np.zeros(count, FRAME)  # the last that was sent
        self._calm = np.zeros(count)  # s
        # A plan is for the neck at zero. These are the standing pose's changes per rad of it.
        nudges = (
            _NUDGE * np.eye(len(character.neck) + 1)[:, 1:]
        )  # a first row, as he may have no neck
        up, down = (motions.standing.pose(np.zeros((len(nudges), 4)), n) for n in (nudges, -nudges))
        self._torso_shift = (up.position - down.position)[1:] / (2 * _NUDGE)
        self._leg_shift = (up.joints - down.joints)[1:, : self._legs] / (2 * _NUDGE)

    def reset(self, ids: Array) -> None:
        self._calm[ids] = 0

    def sense(self, now: Situation) -> None:
        asked = self.asked(now.command)
        np.copyto(self.frame, now.command.footwork, where=asked)
        if (waiting := asked & ~now.stepping).any():
            astray = np.abs(now.estimator.joints[0] - now.pose.joints)[:, : self._legs].max(1)
            waiting &= (np.hypot(*self._error(now).T) < _SPEED) & (astray < _JOINT)
            waiting &= _lean(now) < _TILT
        self._calm = (self._calm + TICK) * waiting

    def asked(self, command: Command) -> Array:
        return np.asarray(command.footwork["asked"] > 0)

    def may_enter(self, now: Situation) -> Array:
        return np.asarray((self._calm >= _CALM) & (self.frame["standing"] > 0))

    def may_leave(self, now: Situation) -> Array:
        """Whenever the frames end. In mid-clip he is also `in_trouble`, and so is caught."""
        return np.ones(self.count, dtype=bool)

    def in_trouble(self, now: Situation) -> Array:
        dropped = ~self.asked(now.command) & (self.frame["standing"] == 0)
        return dropped | (np.hypot(*self._error(now).T) > _SHOVED) | (_lean(now) > _LEANING)

    def next_phase(self, now: Situation) -> Array:
        """That of a gait that could take over now."""
        both_down = self.frame["contact"].all(1)
        return np.where(both_down, first_phase(self._error(now)), self.frame["phase"])

    def path_velocity(self, now: Situation) -> Array:
        return self.frame["velocity"]

    def pose(self, now: Situation, robots: Array) -> tuple[Pose, Array]:
        frame, neck = self.frame[robots], now.smooth.neck[robots]
        neck_ahead = now.smooth.ahead(self.motions.lead)[1][robots]
        legs = frame["legs"][:, : self._legs] + neck @ self._leg_shift
        set_points = frame["set_points"][:, : self._legs] + neck_ahead @ self._leg_shift
        position = frame["position"] + neck @ self._torso_shift
        pose = Pose(position, frame["attitude"], np.hstack([legs, neck]))
        return pose, np.hstack([set_points, neck_ahead])

    def contact(self, phase: Array) -> Array:
        return np.asarray(self.frame["contact"] > 0.5)

    def _error(self, now: Situation) -> Array:
        """[n, 2], the velocity less the reference's, forward and left, at Olaf's size."""
        torso = now.estimator.state
        velocity = turn(torso.velocity, now.pose.attitude[:, 2] - heading(torso.rotation))
        return (velocity - now.path_velocity - now.rate.position)[:, :2] / self._scale


def _lean(now: Situation) -> Array:
    return np.hypot(*(to_euler(now.estimator.state.rotation) - now.pose.attitude)[:, :2].T)


SKILL = ClipSkill

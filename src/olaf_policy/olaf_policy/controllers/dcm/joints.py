"""From the parts' goals to the joints' angles and speeds, and to the QP for their torques."""

from typing import NamedTuple

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.rotations import inverse, to_quaternion, to_rotation_vector
from olaf_motion.phase import smoothstep
from olaf_motion.size import length_scale
from olaf_policy.controllers.dcm.preview import Preview
from olaf_policy.controllers.dcm.sensing import Sensed
from olaf_policy.controllers.dcm.tracking import Goals, drive_stiffness
from olaf_policy.controllers.dcm.whole_body import Problem, WholeBody

# The QP's weights. Those of rotations are at Olaf's size, and grow with the square of the size.
CENTRE_WEIGHT, TORSO_WEIGHT, NECK_WEIGHT, POSTURE_WEIGHT = 100.0, 3.0, 1.0, 1e-4
SWING_WEIGHT, STANCE_WEIGHT = 50.0, 1000.0
_LEVER = 0.1  # m at Olaf's size, at which a radian of a sole counts as much as a metre
# The share of a loaded sole's tilt that its ankle's PD corrects. The floor does the rest, and the
# measured tilt is partly the encoders' offsets.
_SOLE_HOLD = 0.3
_ROLLING = 0.03, 0.12  # rad of a sole's pitch, over which its contact shrinks to the lower edge
_MOST_LOAD = 2.5  # weights on one foot


class Motion(NamedTuple):
    position: Array  # rad
    velocity: Array  # rad/s
    problem: Problem


class JointSolver:
    """Angles and speeds come from one step of weighted inverse kinematics, on the QP's tasks."""

    def __init__(self, character: Character, count: int, delay: float) -> None:
        self._body, self._delay = WholeBody(character), delay
        self._speeds = np.zeros((count, len(character.body)))  # as last commanded
        self._sole_hold = _SOLE_HOLD + (1 - _SOLE_HOLD) * drive_stiffness(character)
        legs, neck, area = len(character.legs), len(character.neck), length_scale(character) ** 2
        self._leg_of = np.r_[np.arange(2).repeat(legs // 2), np.full(neck, 2)]
        turn = _LEVER**2 * area
        sizes = [3] * 6 + [legs, neck]
        self._kinematic = np.repeat([1, turn, 1, turn / 4, 1, turn / 4, turn / 1000, turn], sizes)
        others = [POSTURE_WEIGHT * area, NECK_WEIGHT * area]
        self._dynamic = np.repeat(
            [CENTRE_WEIGHT, TORSO_WEIGHT * area, 1, turn, 1, turn, *others], sizes
        )

    def reset(self, robots: Array | slice) -> None:
        self._speeds[robots] = 0

    def prepare(self, ahead: Preview, now: Sensed, goals: Goals) -> None:
        """What can be worked out for all robots at once. `solve` then takes one at a time."""
        self._goals, self._posture = goals, ahead.joints[:, 0]
        torso = now.torso + now.velocity * self._delay
        angles = now.joints + self._speeds * self._delay
        self._configuration = np.hstack([torso, to_quaternion(goals.torso), angles])
        # A foot's limit of load, and how far it counts as planted, rise faster than its share.
        self._most = np.minimum(6 * ahead.load, _MOST_LOAD) * ahead.down
        self._planted = np.minimum(3 * ahead.load, 1)
        pitch = -goals.soles[..., 2, :1]
        corners = np.tile(self._body.corners, (len(pitch), 1, 1, 1))
        edge = np.sign(pitch) * corners[..., :1, 0]
        corners[..., 0] += smoothstep(np.abs(pitch), *_ROLLING) * (edge - corners[..., 0])
        self._corners = corners @ inverse(goals.soles)

    def solve(self, robot: int) -> Motion:
        body, goals, planted = self._body, self._goals, self._planted[robot]
        angles = self._configuration[robot, 7:]
        centre, feet, soles = body.place(self._configuration[robot])
        turns = to_rotation_vector(goals.soles[robot] @ inverse(soles))
        turns[:, :2] *= 1 - (1 - self._sole_hold) * planted[:, None]
        errors = np.zeros((2, len(self._kinematic)))
        errors[:, :3], errors[0, 3:6] = goals.centre[robot] - centre, goals.tilt[robot]
        errors[:, 6:18] = np.hstack([goals.feet[robot] - feet, turns]).ravel()
        errors[:, 18:] = self._posture[robot] - angles
        weighted = body.jacobian.T * self._kinematic
        wanted = np.vstack([errors, goals.velocity[robot]]).T
        found = np.linalg.solve(weighted @ body.jacobian, weighted @ wanted)
        share = np.append(planted, 1)[self._leg_of, None]
        step, speeds = (share * found[6:, ::2] + (1 - share) * found[6:, 1::2]).T
        self._speeds[robot] = speeds

        weights = self._dynamic.copy()
        weights[6:18] *= (SWING_WEIGHT + (STANCE_WEIGHT - SWING_WEIGHT) * planted).repeat(6)
        velocity, contacts = (
            np.append(found[:6, 2], speeds),
            (self._corners[robot], self._most[robot]),
        )
        return Motion(
            angles + step,
            speeds,
            body.pose(velocity, goals.acceleration[robot], weights, *contacts),
        )

"""Step adjustment, after Khadiv et al.: where the swinging foot lands, and when.

The DCM is e from its plan, and l from the stance foot. The weight is due to change feet in T
seconds, in which an error grows by E = exp(ωT). There are three answers: the centre of pressure
shifts by δ, the landing place moves by Δ, and the rest of the step lasts 1 + u times as long.
To first order in u, the next step then begins with the error

    b = (e − δ + ωT l u) E − Δ

A small QP minimises the weighted squares of all four, within the sole, the leg's reach and the
foot's speed.
"""

from dataclasses import dataclass
from typing import NamedTuple

import daqp
import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import heading, wrap
from olaf_motion.kinematics import Kinematics
from olaf_motion.phase import smoothstep
from olaf_motion.size import speed_scale
from olaf_policy.controllers.dcm.preview import FEET, Preview
from olaf_policy.controllers.dcm.sensing import Sensed

# Weights, beside 1 for Δ. That of u is for each second that is left, times his height squared.
ANKLE_WEIGHT, TIMING_WEIGHT, REMAINDER_WEIGHT = 0.3, 0.6, 30.0
ANKLE_SHARE = 0.5  # of the way from a sole's centre to its edge, that δ may go
STRETCH = (-0.4, 1.0)  # bounds of u
FOOT_SPEED = 2.0  # m/s at Olaf's size, at which a foot may leave the reference's swing
# In standing heights: the longest step, the most beyond the stance's width, and the soles' gap.
_LONGEST, _WIDEST, _GAP = 0.8, 0.5, 0.04
# Each step makes up this share of his distance from the path frame, up to so many heights.
_RETURN, _MOST_RETURN = 0.3, 0.07
_NO_ROWS = np.zeros((0, 5))


class Step(NamedTuple):
    shift: Array  # Δ, m
    stretch: float  # u
    correction: Array  # m by which those two move the planned DCM now


def adjust_step(
    error: Array, lever: Array, growth: float, wanted: Array, bounds: Array, timing_weight: float
) -> Step:
    """`growth` is ωT, and `wanted` the Δ that costs nothing. `bounds` [2, 5] are of δ, Δ and u."""
    factor = np.exp(growth)
    effect = np.column_stack([factor * np.eye(2), np.eye(2), -growth * factor * lever])  # on −b
    cost = REMAINDER_WEIGHT * effect.T @ effect
    cost += np.diag([ANKLE_WEIGHT, ANKLE_WEIGHT, 1, 1, timing_weight])
    linear = -REMAINDER_WEIGHT * factor * error @ effect
    linear[2:4] -= wanted
    answer, _, status, _ = daqp.solve(cost, linear, _NO_ROWS, bounds[1], bounds[0])
    if status < 1:  # the step stays as planned
        answer = np.clip(0, bounds[0], bounds[1])
    return Step(answer[2:4], answer[4], effect[:, 2:] @ answer[2:] / factor)


@dataclass
class Footing:
    """How the motion departs from the reference, given where the feet are and are going."""

    offsets: Array  # [n, foot, 3]: x, y and heading of each sole, less the reference's
    speeds: Array  # of those offsets
    dcm: Array  # [n, 2] m by which the planned DCM has moved
    centre: Array  # the same for the centre of mass
    pace: Array  # [n], of the gait's clock


class Stepper:
    """A foot on the floor is where it is measured. A foot in the air is steered."""

    def __init__(self, character: Character, count: int) -> None:
        self._height, self._speed = character.standing_height, FOOT_SPEED * speed_scale(character)
        half = Kinematics(character).corners[0, 0, :2]
        self._ankle = ANKLE_SHARE * half
        narrowest = 2 * half[1] + _GAP * self._height
        widest = character.file.stance.width + _WIDEST * self._height
        left = np.array([[-_LONGEST * self._height, narrowest], [_LONGEST * self._height, widest]])
        self._reach = -left[::-1], left  # of the other foot, by stance foot
        self._apart = np.zeros((count, 3))  # the left foot's offset less the right's
        self._swung, self._pace = np.zeros((count, 2)), np.ones(count)

    def reset(self) -> None:
        self._apart[:], self._swung[:], self._pace[:] = 0, 0, 1

    def step(self, ahead: Preview, now: Sensed, contact: Array) -> Footing:
        """`contact` [n, foot] says which feet the reference has on the floor now."""
        robots, stance, other = np.arange(len(contact)), ahead.stance, 1 - ahead.stance
        sign = 2 * stance[:, None] - 1
        measured = now.feet - ahead.position[:, FEET]
        measured[..., 2] = wrap(now.feet[..., 2] - heading(ahead.rotation[:, FEET]))
        both = (contact & ahead.down).all(1, keepdims=True)
        shift = sign * np.where(both, measured[:, 0] - measured[:, 1], self._apart)
        landed = contact[robots, stance, None]
        base = np.where(landed, measured[robots, stance], measured[robots, other] - shift)

        goal, correction = shift.copy(), shift[:, :2] / 2
        goal[:, 2] = -base[:, 2]
        dcm = now.dcm(ahead.frequency)[:, :2] - base[:, :2]
        self._pace = np.where(ahead.walking, self._pace, 1)
        for robot in np.flatnonzero(ahead.walking).tolist():
            step = self._adjust(ahead, robot, dcm[robot], base[robot, :2], shift[robot, :2])
            goal[robot, :2], correction[robot] = step.shift, step.correction
            self._pace[robot] += (1 / (1 + step.stretch) - self._pace[robot]) / 2

        # The foot covers the same share of what is left to its goal as the reference's does.
        done, before = (
            smoothstep(ahead.swung[robots, other]),
            smoothstep(self._swung[robots, other]),
        )
        down = ahead.down[robots, other]
        done = np.where(down & (before > 0), 1, done)
        move = np.clip((done - before) / (1 + 1e-9 - before), 0, 1)[:, None] * (goal - shift)
        self._apart, self._swung = sign * (shift + move), ahead.swung
        offsets, speeds = np.zeros((2, len(robots), 2, 3))
        offsets[robots, stance], offsets[robots, other] = base, base + shift + move
        speeds[robots, other] = move / TICK * ~down[:, None]
        lagging = np.where(ahead.walking[:, None], correction / 2, correction)  # as x trails ξ
        return Footing(offsets, speeds, base[:, :2] + correction, base[:, :2] + lagging, self._pace)

    def _adjust(self, ahead: Preview, robot: int, dcm: Array, base: Array, shift: Array) -> Step:
        stance, seconds = ahead.stance[robot], ahead.until_switch[robot]
        room = self._speed * max(ahead.until_landing[robot] - TICK, 0)
        bounds = np.empty((2, 5))
        bounds[:, :2], bounds[:, 4] = (-self._ankle, self._ankle), STRETCH
        bounds[:, 2:4] = (self._reach[stance] - ahead.stride[robot]).clip(
            shift - room, shift + room
        )
        most = _MOST_RETURN * self._height
        return adjust_step(
            error=dcm - ahead.dcm[robot],
            lever=dcm - ahead.position[robot, FEET][stance, :2],
            growth=ahead.frequency[robot] * seconds,
            wanted=(-_RETURN * base).clip(-most, most),
            bounds=bounds,
            timing_weight=TIMING_WEIGHT * self._height**2 * (seconds + TICK / 2),
        )

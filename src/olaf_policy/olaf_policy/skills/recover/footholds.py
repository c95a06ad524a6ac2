"""Where a recovery step departs from the gait: it is higher, and goes towards the capture point."""

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character
from olaf_motion import phase as phases
from olaf_motion.size import length_scale, speed_scale

# Lengths are in m for a robot of Olaf's size.
_LIFT = 0.025  # added at the height of the swing, which clears a sill
_REACH, _INWARDS = 0.15, 0.03  # the largest shift, and the largest towards the other foot
_OVERSTEP = 1.2  # a foot beyond the capture point pushes him back
_SWING_RATE, _STANCE_RATE = 0.3, 0.12  # share of the way that a shift moves in a tick
_DAMPING = 2e-3  # m², of the least squares, which keeps a straight knee from snapping


class Footholds:
    """`shift` is each sole's offset from the gait's, forward and left, at Olaf's size."""

    def __init__(self, character: Character, count: int) -> None:
        self._length = length_scale(character)
        # The capture point moves by a velocity's error times √(height / g).
        lag = np.sqrt(character.standing_height / GRAVITY)
        self._gain = _OVERSTEP * lag * speed_scale(character) / self._length
        self.shift = np.zeros((count, 2, 2))

    def update(self, error: Array, phase: Array) -> None:
        """A swinging foot follows the velocity's `error`. In stance, the torso catches it up."""
        down = phases.in_contact(phase)[..., None]
        lowest, highest = [[-_REACH, -_INWARDS], [-_REACH] * 2], [[_REACH] * 2, [_REACH, _INWARDS]]
        wanted = np.clip(self._gain * error[:, None], lowest, highest) * ~down
        self.shift += (wanted - self.shift) * np.where(down, _STANCE_RATE, _SWING_RATE)

    def joint_offsets(self, robots: Array, phase: Array, jacobian: Array) -> Array:
        """rad of each leg joint that move the soles so, by one damped least-squares step."""
        swing = (phases.foot_phase(phase[robots]) - phases.STANCE) / (1 - phases.STANCE)
        lift = _LIFT * np.sin(np.pi * np.maximum(swing, 0))
        move = self._length * np.concatenate([self.shift[robots], lift[..., None]], -1)
        rows = jacobian[robots]  # a row for each joint: the sole's linear and angular velocity
        damped = rows @ rows.swapaxes(-1, -2) + _DAMPING * self._length**2 * np.eye(rows.shape[-2])
        return np.linalg.solve(damped, rows[..., :3] @ move[..., None]).reshape(len(rows), -1)

"""From a turn of the head to the angles of any neck, by its joints' axes and never their names."""

import math

import mujoco
import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.rotations import cross, from_euler, to_rotation_vector

_SQUARE = 0.03  # rad; an axis that CAD left this near to one of the torso's counts as that one
_PARALLEL = 0.1  # axes that differ by less than about twice this many rad turn the head alike
_ROUNDS = 5  # at most, from the linear guess
_ROLL_WEIGHT = 0.05  # where he looks counts for more than how his head is tilted
_STIFFNESS = 2e-4
_NEAR_ENOUGH = 2e-3  # rad of a round, which leaves the next one about its square
_LONGEST_ROUND = 0.5  # rad, which keeps a turn that is out of reach from throwing the joints about


def bearing(direction: Array) -> Array:
    """The roll (zero), pitch and yaw that turn the x axis along a direction."""
    x, y, z = direction
    return np.array([0.0, math.atan2(-z, math.hypot(x, y)), math.atan2(y, x)])


class Neck:
    """A turn is the head's roll, pitch and yaw on the torso, from its pose at zero angles."""

    def __init__(self, character: Character, forward: Array) -> None:
        """`forward` is where he looks in that pose, in the torso's frame."""
        self._model, self._data = model, data = character.model, character.zero_pose()
        self._joints = np.array([model.joint(name).id for name in character.neck.names], dtype=int)
        self._ranges, self._forward = character.commands.neck, forward
        self._head = int(model.jnt_bodyid[self._joints[-1]]) if len(self._joints) else 1
        self._rest = data.xmat[self._head].reshape(3, 3).copy()
        self._room = np.ptp(self._ranges, axis=1)
        axes = np.where(np.abs(data.xaxis[self._joints]) < _SQUARE, 0, data.xaxis[self._joints])
        axes *= (self._room > 0)[:, None] / np.linalg.norm(axes, axis=1, keepdims=True)

        ends = axes[..., None] * self._ranges[:, None]
        self.lower, self.upper = ends.min(2).sum(0), ends.max(2).sum(0)  # rad, of the turn
        self.shares: Array = _shares(axes, self._room)  # [joints, 3], true for small turns
        self.turns: Array = np.diag(axes.T @ self.shares) > 0.4  # whether it rolls, pitches, yaws
        self.redundant = np.count_nonzero(self._room) > round(np.trace(axes.T @ self.shares))
        # Yaw, then pitch, then roll are the turn's own angles, however large it is.
        order = np.nonzero(axes)[1]
        self._exact = len(order) == np.count_nonzero(self._room) and (np.diff(order) < 0).all()

    def angles(self, turn: Array) -> Array:
        """Of the joints. Where the neck cannot make the turn, it looks as nearly that way."""
        angles = self.shares @ turn
        if self._exact or not turn.any():
            return angles
        wanted, (lower, upper) = from_euler(turn), self._ranges.T
        aim = wanted @ self._forward
        # Of the many ways in which a long neck makes a turn, the one nearest the linear guess.
        stiffness = np.diag(_STIFFNESS * self._room.max() / (self._room + 1e-9))
        angles = guess = np.clip(angles, lower, upper)
        for _ in range(_ROUNDS):
            turned = self._turned(angles)
            looks = turned @ self._forward
            # The swing that would bring his look to the aim, and the twist about it that is left.
            twist = looks @ to_rotation_vector(wanted @ turned.T)
            error = cross(looks, aim) + _ROLL_WEIGHT * twist * looks
            weigh = np.eye(3) - (1 - _ROLL_WEIGHT) * np.outer(looks, looks)
            slopes = weigh @ self._data.xaxis[self._joints].T
            step = _bounded_step(
                slopes.T @ slopes + stiffness,
                slopes.T @ error + stiffness @ (guess - angles),
                np.maximum(lower - angles, -_LONGEST_ROUND),
                np.minimum(upper - angles, _LONGEST_ROUND),
            )
            angles = angles + step
            if np.abs(step).max() < _NEAR_ENOUGH:
                break
        return angles

    def reached(self, turn: Array) -> Array:
        """As much of a turn as the neck can make."""
        turn = np.clip(turn, self.lower, self.upper)
        if self._exact or not turn.any():
            return turn
        looks = bearing(self._turned(self.angles(turn)) @ self._forward) - bearing(self._forward)
        return np.array([turn[0], *looks[1:]])

    def _turned(self, angles: Array) -> Array:
        self._data.qpos[self._model.jnt_qposadr[self._joints]] = angles
        mujoco.mj_kinematics(self._model, self._data)
        return self._data.xmat[self._head].reshape(3, 3) @ self._rest.T


def _shares(axes: Array, room: Array) -> Array:
    """Joints about one axis share its turn, each by the width of its range."""
    if not room.any():
        return axes
    left, sizes, right = np.linalg.svd(axes, full_matrices=False)
    kept = sizes > _PARALLEL * sizes[0]
    reach = np.sqrt(room)[:, None]
    shares = reach * np.linalg.pinv((reach * left[:, kept] * sizes[kept]).T) @ right[kept]
    return shares.round(12) + 0.0


def _bounded_step(curvature: Array, pull: Array, lower: Array, upper: Array) -> Array:
    """The x within bounds with the least x·curvature·x / 2 - pull·x, by an active set.

    SciPy has the same, but importing it doubles the node's start-up.
    """
    step, free = np.zeros(len(pull)), np.ones(len(pull), dtype=bool)
    for _ in range(4 * len(pull)):
        move = np.zeros(len(pull))
        move[free] = np.linalg.solve(curvature[free][:, free], (pull - curvature @ step)[free])
        room = np.abs(np.where(move > 0, upper, lower) - step)
        shares = np.divide(room, np.abs(move), out=np.ones(len(pull)), where=np.abs(move) > room)
        step += shares.min() * move
        if shares.min() < 1:
            free[shares.argmin()] = False
            continue
        force = pull - curvature @ step
        inward = ~free & (np.where(force > 0, upper - step, step - lower) > 1e-9)
        if not inward.any():
            break
        free[np.argmax(np.abs(force) * inward)] = True
    return step

"""The closed chain that four-bars and five-bars have in common, solved exactly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olaf_core import Array

X, Y, Z = np.eye(3)

_QUARTER_TURNS = np.array([np.pi / 2, np.pi / 2, 0.0])
_TURNS = np.array([0.0, 1.0, 1.0])
_NEAR_FLAT = 1 - 1e-6  # keeps the ratios finite for a joint that a crash forces past its stop


def circle(point: Array, axis: Array) -> Array:
    """The rows that (1, cos x, sin x) weighs to give `point` turned by x about a unit `axis`."""
    centre = axis * (point @ axis)
    return np.array([centre, point - centre, np.cross(axis, point)])


@dataclass(frozen=True)
class Loop:
    """A coupler of fixed length between a pin on a motor's crank and a pin on a joint's link.

    The `lead` is a joint that carries this one, as an arm's swing carries its pitch. Each pin is
    linear in (1, cos, sin) of the angles that move it, so the loop closes where `form`, weighed
    by those of lead, motor and joint, is zero. It is assembled with all three at zero.
    """

    form: Array  # [..., 3, 3, 3]
    leverage: Array  # [..., 2]: the form's slopes in motor and joint with the coupler square on
    branch: Array  # [..., 2]: their signs as assembled, which choose between the two solutions

    @classmethod
    def assembled(cls, form: Array, leverage: Sequence[float]) -> "Loop":
        zero = np.zeros(())
        _, *slopes = cls(form, np.ones(2), np.ones(2)).slopes(zero, zero, zero)
        return cls(form, np.array(leverage), np.where(np.array(slopes) < 0, -1.0, 1.0))

    @classmethod
    def stack(cls, loops: Sequence["Loop"]) -> "Loop":
        """Several as one, for angles whose last axis runs over them."""
        return cls(
            np.reshape([loop.form for loop in loops], (-1, 3, 3, 3)),
            np.reshape([loop.leverage for loop in loops], (-1, 2)),
            np.reshape([loop.branch for loop in loops], (-1, 2)),
        )

    def joint(self, lead: Array, motor: Array) -> Array:
        """Forward kinematics. Where the loop cannot close, the angle at which it comes nearest."""
        weights = np.einsum("...ijk,...i,...j->...k", self.form, _terms(lead), _terms(motor))
        return _root(weights, self.branch[..., 1])

    def motor(self, lead: Array, joint: Array) -> Array:
        """Inverse kinematics, likewise."""
        weights = np.einsum("...ijk,...i,...k->...j", self.form, _terms(lead), _terms(joint))
        return _root(weights, self.branch[..., 0])

    def slopes(self, lead: Array, motor: Array, joint: Array) -> tuple[Array, Array, Array]:
        """The form's derivatives by each angle. Any motion of the loop makes them sum to zero."""
        angles = np.array([lead, motor, joint])[..., None] * _TURNS + _QUARTER_TURNS
        factors = np.sin(angles)[:, None].repeat(3, axis=1)  # [of which angle, for which slope]
        factors[(0, 1, 2), (0, 1, 2)] = np.cos(angles) * _TURNS
        by = np.einsum("...ijk,n...i,n...j,n...k->n...", self.form, *factors)
        return by[0], by[1], by[2]

    def transmission(self, lead: Array, joint: Array) -> Array:
        """rad between the coupler and whichever link lies more nearly in line with it.

        At zero the loop is singular: the motor cannot move the joint, or cannot hold it. It is
        negative beyond that, and about zero where the loop cannot close.
        """
        _, *slopes = self.slopes(lead, self.motor(lead, joint), joint)
        sines = np.stack(slopes, axis=-1) * self.branch / self.leverage
        return np.arcsin(np.clip(sines.min(axis=-1), -1, 1))


def _terms(angle: Array) -> Array:
    """(1, cos, sin), along a new last axis."""
    return np.sin(angle[..., None] * _TURNS + _QUARTER_TURNS)


def _root(weights: Array, slope: Array) -> Array:
    """The x within half a turn where `weights` · (1, cos x, sin x) is zero with this `slope`."""
    constant, cosine, sine = weights[..., 0], weights[..., 1], weights[..., 2]
    share = -constant / (np.hypot(cosine, sine) + 1e-300)
    share = np.minimum(np.maximum(share, -_NEAR_FLAT), _NEAR_FLAT)
    return (np.arctan2(sine, cosine) - slope * np.arccos(share) + np.pi) % (2 * np.pi) - np.pi

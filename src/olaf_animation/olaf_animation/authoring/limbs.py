"""A character's arms, found in its model, and the joint angles that point one somewhere."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from olaf_animation.channels import Channels
from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.mjcf import joints_to

_OFF_CENTRE = 0.05  # of his standing height, from his middle to a shoulder, at least
_SHORTEST = 0.1  # of his standing height, from a shoulder to the middle of its arm
_ACROSS = 0.5  # sine of the least angle between two hinges, and between a hinge and its arm
_SQUARE = 0.03  # cosine between directions that count as at right angles
_CLEAR_OF_POLE = 0.3  # sine of the angle from the first hinge's axis, beyond which it is defined


@dataclass(frozen=True)
class Limb:
    """One or two hinges, from the torso outwards. Vectors are in the torso's frame, at home."""

    axes: Array  # [hinges, 3]
    along: Array  # the unit vector along the limb
    ranges: Array  # [hinges, 2] rad from home

    def aim(self, directions: Array) -> Array:
        """[hinges, frames] rad from home, for a unit vector at each frame.

        Two hinges have exact angles, which are used if all are in range. But the first is
        undefined when the limb lies along its axis, as a hanging arm does along a vertical hinge,
        and near there it jumps between its stops. So otherwise the shortest turn from home is
        shared among the hinges. That is the same for small turns, and smooth short of a half turn.
        """
        exact = self._exact(directions)
        if exact is not None and (np.clip(exact, *self.ranges.T[..., None]) == exact).all():
            return exact
        cosine = np.clip(directions @ self.along, -1, 1)
        away = directions - np.outer(cosine, self.along)
        away *= (np.arccos(cosine) / np.maximum(np.linalg.norm(away, axis=1), 1e-9))[:, None]
        return np.linalg.pinv(np.cross(self.axes, self.along).T) @ away.T

    def _exact(self, directions: Array) -> Array | None:
        if len(self.axes) < 2 or np.abs([self.axes[0], self.along] @ self.axes[1]).max() > _SQUARE:
            return None
        first, second = self.axes
        level = np.cross(first, second)
        level *= np.sign(level @ self.along)
        x, y, z = np.array([level, np.cross(first, level), first]) @ directions.T
        if np.hypot(x, y).min() < _CLEAR_OF_POLE:
            return None
        rise = np.arcsin(np.clip(z, -1, 1)) - np.arcsin(first @ self.along)
        return np.array([np.arctan2(y, x), rise * np.sign(np.cross(second, level) @ first)])


def role_arm(side: int) -> Limb:
    """The arm that the roles of swing and pitch mean. `side` is 1 for left, -1 for right."""
    axes = side * np.array([[0.0, 0, -1], [1, 0, 0]])
    along = rotations.from_euler(np.array([-0.34 * side, 0, 0]))[:, 1] * side
    return Limb(axes, along, np.array([[-1.0, 1.0], [-0.6, 1.4]]))


def find_arm(
    character: Character, channels: Channels, side: int, taken: Collection[int]
) -> tuple[Limb, list[int]] | None:
    """The longest limb of show joints on that side of the torso, and its channels.

    Channels that are `taken`, and joints on the head, are no arm. An elbow stays at home.
    """
    model, data, height = character.model, character.zero_pose(), character.standing_height
    carriers = [joints_to(model, body) for body in range(model.nbody)]
    chains = [
        [
            name
            for name in chain
            if channels.index(name) not in taken
            and side * data.joint(name).xanchor[1] > _OFF_CENTRE * height
        ]
        for chain in carriers
        if set(chain) <= set(character.show.names)
    ]

    def reach(name: str) -> Array:
        masses = model.body_mass * [name in chain for chain in carriers]
        return masses @ data.xipos / masses.sum() - data.joint(name).xanchor

    chains = [chain for chain in chains if chain]
    names = max(chains, key=lambda c: (np.linalg.norm(reach(c[0])), len(c)), default=[])
    if not names or np.linalg.norm(reach(names[0])) < _SHORTEST * height:
        return None
    along = reach(names[min(1, len(names) - 1)])
    along /= max(np.linalg.norm(along), 1e-9)
    axes: dict[int, Array] = {}
    for name in names[:3]:
        axis = data.joint(name).xaxis
        if all(np.linalg.norm(np.cross(axis, v)) > _ACROSS for v in (along, *axes.values())):
            axes[channels.index(name)] = axis
    indices = list(axes)[:2]
    ranges = (
        np.column_stack([channels.lower, channels.upper])[indices] - channels.home[indices, None]
    )
    return (Limb(np.array([axes[i] for i in indices]), along, ranges), indices) if indices else None

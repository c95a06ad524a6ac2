"""A link's shapes, and the boxes that stand in for them."""

from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np

from olaf_core import Array
from olaf_core.rotations import from_rotation_vector

Kind = Literal["box", "sphere", "cylinder", "capsule", "mesh"]
GREY = (0.7, 0.72, 0.75, 1.0)

_CUBE = np.array(list(product((-1, 1), repeat=3)))
_COMPASS = np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)])
_BALL = _COMPASS / np.linalg.norm(_COMPASS, axis=1, keepdims=True)
_RIM = np.array([[np.cos(a), np.sin(a), 0] for a in np.arange(32) * np.pi / 16])


@dataclass
class Shape:
    kind: Kind
    pose: Array  # 4 × 4
    size: Array = field(default_factory=lambda: np.zeros(3))  # as MuJoCo's: radii, half lengths
    vertices: Array = field(default_factory=lambda: np.zeros((0, 3)))  # of a mesh, in its frame
    faces: Array = field(default_factory=lambda: np.zeros((0, 3), dtype=int))
    colour: tuple[float, ...] = GREY
    visible: bool = False
    solid: bool = False
    friction: float | None = None
    upright: Array | None = None  # turns the up axis that its file declares to z

    def points(self) -> Array:
        """Points that outline it. Those of a ball include its ends along the world's axes."""
        if self.kind == "mesh":
            return apply(self.pose, self.vertices)
        if self.kind == "box":
            return apply(self.pose, _CUBE * self.size)
        ends = np.outer([-1, 1], [0, 0, 0 if self.kind == "sphere" else self.size[1]])
        if self.kind == "cylinder":
            return apply(self.pose, (ends[:, None] + self.size[0] * _RIM).reshape(-1, 3))
        return (apply(self.pose, ends)[:, None] + self.size[0] * _BALL).reshape(-1, 3)


def pose_of(position: Array, rotation: Array | None = None) -> Array:
    pose = np.eye(4)
    pose[:3, 3] = position
    if rotation is not None:
        pose[:3, :3] = np.reshape(rotation, (3, 3))
    return pose


def apply(pose: Array, points: Array) -> Array:
    return points @ pose[:3, :3].T + pose[:3, 3]


def unit(vector: Array) -> Array:
    return vector / max(float(np.linalg.norm(vector)), 1e-12)


def turning(start: Array, end: Array) -> Array:
    """The least rotation that takes one unit vector to another. They must not be opposite."""
    axis = np.cross(start, end)
    return from_rotation_vector(unit(axis) * np.arctan2(np.linalg.norm(axis), start @ end))


def outline(shapes: list[Shape]) -> Array:
    return np.vstack([np.zeros((0, 3)), *(shape.points() for shape in shapes)])


def bounding_box(points: Array) -> Shape:
    """Along the world's axes or the points' principal ones, whichever is much the smaller."""
    principal = np.linalg.eigh(np.cov(points.T))[1]
    principal = principal * np.linalg.det(principal)
    tighter = np.ptp(points @ principal, axis=0).prod() < 0.7 * np.ptp(points, axis=0).prod()
    axes = principal if tighter else np.eye(3)
    low, high = (points @ axes).min(0), (points @ axes).max(0)
    return Shape("box", pose_of(axes @ (low + high) / 2, axes), np.maximum((high - low) / 2, 1e-4))


def stick(start: Array, end: Array, radius: float) -> Shape:
    along = end - start if end[2] >= start[2] else start - end
    pose = pose_of((start + end) / 2, turning(np.eye(3)[2], unit(along)))
    return Shape("capsule", pose, np.array([radius, np.linalg.norm(along) / 2, 0]), visible=True)

"""A box for each sole, fitted to the part of the foot that meets the floor."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from olaf_core import Array
from olaf_import.limbs import Chain
from olaf_import.notes import Notes
from olaf_import.shapes import Shape, outline, pose_of, turning
from olaf_import.tree import Tree

# As shares of the leg's length.
_SQUASH = 0.008  # what is this near the floor touches it
_PAD = 0.045  # what is this near the floor is the pad
_SMALLEST = np.array([0.05, 0.025])  # half length and half width
_GUESSED = np.array([0.2, 0.1])
_THICKEST = 0.12

_THICKEST_PAD = 0.012  # m
_UP = np.eye(3)[2]


def fit_sole(tree: Tree, leg: Chain, notes: Notes) -> Shape:
    """It becomes the foot's only solid shape."""
    foot, ankle = tree.links[leg[-1].child], leg[-1].anchor
    length = float(np.hypot(ankle[0], ankle[2]))
    shapes = [shape for shape in foot.shapes if shape.solid] or foot.shapes
    if shapes:
        points = outline(shapes)
        axes = _sole_axes(points, _posed_up(leg), _SQUASH * length)
        # A pad's rounded rim bears weight too, as the pad gives and as he rolls on it.
        low, high = _patch(points @ axes, min(_PAD * length, _THICKEST_PAD))
        half, thickness = (high - low)[:2] / 2, np.ptp(points @ axes[:, 2])
        bottom = axes @ np.append((low + high)[:2] / 2, low[2])
        if half[1] > 1.5 * half[0]:
            notes.unknown.append(f"Why {foot.name} is wider than it is long. Is its mesh turned?")
        if (half < _SMALLEST * length).any():
            half = np.maximum(half, _SMALLEST * length)
            notes.changed.append(f"{foot.name} stands on a line or point, widened to a small sole.")
    else:
        marks = [pose[2, 3] for pose in foot.frames.values() if pose[2, 3] < ankle[2] - 1e-3]
        # With no frame to mark it, the foot's mass is taken to be midway to the floor.
        below = np.clip(2 * (ankle[2] - foot.centre[2]), 0.05 * length, 0.2 * length)
        floor = min(marks, default=ankle[2] - below)
        axes, half, thickness = np.eye(3), _GUESSED * length, ankle[2] - floor
        beside = np.clip(foot.centre[:2] - ankle[:2], -half / 3, half / 3)
        bottom = np.append(ankle[:2] + beside, floor)
        notes.unknown.append(f"The sole of {foot.name}, which has no shape. Correct model.xml.")
    size = np.append(half, np.clip(thickness, 0.02 * length, _THICKEST * length) / 2)
    sole = Shape("box", pose_of(bottom + size[2] * axes[:, 2], axes), size, solid=True)
    # MuJoCo gives a contact the larger of its two geoms' frictions.
    frictions = [shape.friction for shape in shapes if shape.friction is not None]
    sole.friction = max(*frictions, tree.floor_friction or 0) if frictions else None
    for shape in foot.shapes:
        shape.solid = False
    foot.shapes.append(sole)
    return sole


def bottom_of(sole: Shape) -> Array:
    """The frame at the centre of its lower face."""
    return sole.pose @ pose_of(-sole.size[2] * _UP)


def _posed_up(leg: Chain) -> Array:
    """The direction in the foot, at zero angles, that is up in the model's own standing pose."""
    rotation = np.eye(3)
    for joint in leg:
        rotation = rotation @ joint.motion(joint.home or 0.0)[:3, :3]
    return rotation[2]


def _patch(points: Array, squash: float) -> tuple[Array, Array]:
    touching = points[points[:, 2] < points[:, 2].min() + squash]
    return touching.min(0), touching.max(0)


def _sole_axes(points: Array, up: Array, squash: float) -> Array:
    """Level, unless the foot is drawn tilted: then those of its largest face that looks down."""
    if up[2] < -0.9:
        up = _UP
    try:
        hull = ConvexHull(points)
    except QhullError:  # it is flat
        return np.eye(3)
    a, b, c = points[hull.simplices].swapaxes(0, 1)
    areas, inward = np.linalg.norm(np.cross(b - a, c - a), axis=1), -hull.equations[:, :3]
    downward = np.flatnonzero(inward @ up > 0.6)
    normals = np.vstack([_UP, inward[downward[np.argsort(-areas[downward])[:50]]]])
    flat = (normals @ inward.T > np.cos(0.01)) @ areas
    if flat[0] >= 0.5 * flat.max() and up[2] > 0.6:
        return np.eye(3)
    best = turning(_UP, normals[flat.argmax()])
    level, tilted = (
        np.ptp(_patch(points @ axes, squash), axis=0)[:2] for axes in (np.eye(3), best)
    )
    # The facets of a ball or a capsule are no soles.
    rounded = flat.max() < 0.1 * areas.sum() and tilted.prod() < 2 * level.prod() + 25 * squash**2
    return np.eye(3) if rounded else best

"""Lowering arms that are drawn stretched out, as in a T-pose."""

import re

import numpy as np
from scipy.optimize import least_squares

from olaf_core import Array
from olaf_import.limbs import Chain
from olaf_import.notes import Notes, listed
from olaf_import.shapes import apply, unit
from olaf_import.tree import SourceJoint, Tree, lump

_RAISED = 0.7  # rad from plumb, beyond which an arm is not at ease
_AT_EASE = 0.25  # rad from plumb, outwards, which clears the hips
_LEAST_MASS = 0.01  # of the robot
_LEAST_REACH = 0.15  # of the standing height, from the shoulder to the arm's centre of mass
_ROOM = 0.05  # rad from a stop
_NO_ARM = re.compile("head|neck|antenna|tail|(?<![a-z])ear", re.IGNORECASE)


def lower_arms(tree: Tree, show: Chain, height: float, notes: Notes) -> None:
    """Give their shoulders a `home`. An arm that a keyframe poses stays so."""
    moved = []
    for first in show:
        path = tree.path(first.child)
        if any(joint is other for joint in path[:-1] for other in show):
            continue
        mass, centre, _ = lump(tree.beyond(first.child))
        reach = float(np.linalg.norm(centre - first.anchor))
        aside = abs(first.anchor[1]) > 0.08 * height and first.anchor[2] > 0
        if not aside or mass < _LEAST_MASS * tree.mass or reach < _LEAST_REACH * height:
            continue
        shoulder = [first]
        while len(shoulder) < 3 and len(onward := tree.children(shoulder[-1].child)) == 1:
            if np.linalg.norm(onward[0].anchor - first.anchor) > 0.7 * reach:
                break
            shoulder += onward
        if not any(j.home or _NO_ARM.search(j.name) for j in path[-2:] + shoulder):
            moved += _lower(tree, shoulder)
    if moved:
        notes.guessed.append(f"Lowered the arms to his sides, by the `home` of {listed(moved)}.")


def _lower(tree: Tree, shoulder: list[SourceJoint]) -> list[str]:
    """Returns the joints that it turned."""
    centre = lump(tree.beyond(shoulder[-1].child))[1]
    side = np.sign(shoulder[0].anchor[1])
    wanted = np.array([0, side * np.sin(_AT_EASE), -np.cos(_AT_EASE)])
    lower, upper = np.array([joint.range for joint in shoulder]).T
    room = np.minimum(_ROOM, (upper - lower) / 4)
    drawn = np.clip(0, lower + room, upper - room)

    def direction(angles: Array) -> Array:
        frame = np.eye(4)
        for joint, angle in zip(shoulder, angles, strict=True):
            frame = frame @ joint.motion(angle)
        return unit(apply(frame, centre) - apply(frame, shoulder[-1].anchor))

    def errors(angles: Array) -> Array:
        return np.append(direction(angles) - wanted, 0.05 * (angles - drawn))

    if -direction(drawn)[2] > np.cos(_RAISED):
        return []
    found = least_squares(errors, drawn, bounds=(lower + room, upper - room)).x
    turned = [(j, angle) for j, angle in zip(shoulder, found, strict=True) if abs(angle) > 0.1]
    for joint, angle in turned:
        joint.home = float(angle)
    return [joint.name for joint, _ in turned]

"""Which way is up, forward and left, and where between the hips the torso's frame lies."""

import re

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_import.limbs import Chain
from olaf_import.notes import Notes
from olaf_import.shapes import outline, pose_of, unit
from olaf_import.tree import Tree

AXES = {
    sign + name: factor * axis
    for name, axis in zip("xyz", np.eye(3), strict=True)
    for sign, factor in (("+", 1), ("-", -1))
}


def stand_upright(
    tree: Tree,
    legs: tuple[Chain, Chain],
    notes: Notes,
    up: str | None = None,
    forward: str | None = None,
    left_first: bool = False,
) -> tuple[Chain, Chain]:
    """Move the tree into the torso's frame of REP 120. Returns the left leg and the right."""
    hips = [_hip(leg) for leg in legs]
    origin = np.mean(hips, axis=0)
    drawn = [*np.eye(3), *tree.links[tree.root].pose[:3, :3].T]  # axes that a designer would use
    centres = [np.mean([tree.links[joint.child].centre for joint in leg], axis=0) for leg in legs]
    hinges = [joint.axis for joint in legs[0]]
    apart = legs[0][0].anchor - legs[1][0].anchor + 0.1 * (centres[0] - centres[1])
    ankles = np.mean([leg[-1].anchor for leg in legs], axis=0)
    if min(np.linalg.norm(apart), np.linalg.norm(origin - ankles)) < 0.005:
        raise OlafError("its legs are in the same place, or have no length; check the origins")
    side = _snap(unit(apart), drawn, hinges, 0.2)
    hinges = [*hinges[:3], *(unit(np.cross(side, axis)) for axis in hinges[:3])]
    rising = origin - ankles
    upward = AXES[up] if up else _snap(unit(rising - side * (side @ rising)), drawn, hinges, 0.6)
    if abs(upward @ side) > 0.5:
        raise OlafError(f"--up {up} runs from one hip to the other")
    upward = unit(upward - side * (side @ upward))
    ahead = np.cross(side, upward)  # if the first leg is the left one
    if forward and abs(ahead @ AXES[forward]) < 0.5:
        raise OlafError(f"--forward {forward} is not square to the hips and to up")
    if forward or left_first:
        sign, reason = float(np.sign(ahead @ AXES[forward])) if forward else 1.0, "as you said"
    else:
        sign, reason = _facing(tree, legs, ahead, side, float(np.linalg.norm(rising)))
    rotation = np.column_stack([sign * ahead, sign * side, upward])
    notes.guessed.append(
        f"Up is the model's {_name(upward)}, and forward its {_name(sign * ahead)} ({reason})."
        " --up and --forward overrule this."
    )
    tree.move(np.linalg.inv(pose_of(origin, rotation)), tree.root)
    return legs if sign > 0 else (legs[1], legs[0])


def _hip(leg: Chain) -> Array:
    """The point nearest to the axes before the knee."""
    if abs(leg[2].axis @ leg[0].axis) > 0.99 or abs(leg[2].axis @ leg[1].axis) > 0.99:
        leg = leg[:2]  # a hip with no yaw
    across = [np.eye(3) - (1 - 1e-4) * np.outer(joint.axis, joint.axis) for joint in leg[:3]]
    pulls = [matrix @ joint.anchor for matrix, joint in zip(across, leg, strict=False)]
    return np.linalg.solve(np.sum(across, axis=0), np.sum(pulls, axis=0))


def _snap(rough: Array, drawn: list[Array], hinges: list[Array], within: float) -> Array:
    """The nearest axis of the drawing or, less readily, of a hinge, if one is `within` rad."""
    choices = [(within, rough)]
    for axes, reluctance in ((drawn, 0.0), (hinges, within / 4)):
        for axis in axes:
            angle = float(np.arccos(min(abs(float(axis @ rough)), 1.0)))
            choices.append((angle + reluctance, axis * np.sign(axis @ rough)))
    return min(choices, key=lambda choice: choice[0])[1]


def _facing(
    tree: Tree, legs: tuple[Chain, Chain], ahead: Array, side: Array, length: float
) -> tuple[float, str]:
    """+1 if the robot faces `ahead`, or else -1, and the evidence."""
    if named := _leftness(legs[0]) - _leftness(legs[1]):
        return np.sign(named), "from left and right in the names"
    toes = knees = 0.0
    for leg in legs:
        foot = tree.links[leg[-1].child]
        points = np.vstack([outline(foot.shapes), foot.centre]) @ ahead
        pitching = [joint for joint in leg if abs(joint.axis @ side) > 0.8] or leg
        toes += ((points.min() + points.max()) / 2 - pitching[-1].anchor @ ahead) / length / 2
        knee = pitching[len(pitching) // 2]
        knees += sum(knee.range or (0, 0)) * (knee.axis @ side) / 2
    if abs(toes) > 0.02:
        return np.sign(toes), "where the toes point"
    if abs(ahead[0]) > 0.9:
        return np.sign(ahead[0]), "by convention alone"
    if abs(knees) > 0.3:
        return np.sign(knees), "the way that the knees bend"
    return np.sign(ahead[np.abs(ahead).argmax()]), "nothing tells front from back"


def _leftness(leg: Chain) -> int:
    names = " ".join(f"{joint.name} {joint.child}" for joint in leg)
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", names)]
    left = sum(word in ("l", "ll") or word.startswith("left") for word in words)
    return left - sum(word in ("r", "rl", "lr") or word.startswith("right") for word in words)


def _name(direction: Array) -> str:
    name = max(AXES, key=lambda key: AXES[key] @ direction)
    return name if AXES[name] @ direction > 0.9999 else str((direction.round(3) + 0.0).tolist())

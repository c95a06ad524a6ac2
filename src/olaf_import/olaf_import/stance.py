"""A first standing pose: soles flat under the hips, and knees bent the way that they can."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import least_squares

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_import.limbs import Chain
from olaf_import.notes import Notes, listed
from olaf_import.tree import Tree

Knees = Literal["forward", "backward"]

UNLIMITED = 2.6  # rad either way, for a joint with no range
_CROUCH = 0.9  # of the legs' full stretch
_CROUCHES = (0.7, 0.92)  # between which the model's own pose is kept
_SPREAD = 0.12  # rad of a leg from plumb
_BEND = 0.5  # rad of the thigh, from which a search for a bent knee starts


@dataclass
class FittedStance:
    height: float  # m
    width: float  # m
    stretch: float  # m, the height on straight legs
    angles: dict[str, float]


def limit_ranges(tree: Tree, notes: Notes) -> None:
    if free := [joint for joint in tree.joints if not joint.range]:
        notes.unknown.append(
            f"The range of {listed(joint.name for joint in free)}. Taken as ±{UNLIMITED} rad;"
            " put the real stops into model.xml."
        )
    for joint in free:
        joint.range = (-UNLIMITED, UNLIMITED)


def find_stance(
    legs: tuple[Chain, Chain], soles: list[Array], knees: Knees | None, notes: Notes
) -> FittedStance:
    """`soles` are the frames of their lower faces at zero angles."""
    try:
        both = [_Leg(leg, sole) for leg, sole in zip(legs, soles, strict=True)]
    except OlafError as error:
        raise OlafError(f"{error}.{notes.welded()}") from None
    stretch = min(leg.stretch for leg in both)
    posed = -float(np.mean([leg.sole(leg.home)[2, 3] for leg in both]))
    keep = _CROUCHES[0] * stretch < posed < _CROUCHES[1] * stretch
    height = posed if keep else _CROUCH * stretch
    solved = [leg.crouch(height, knees) for leg in both]
    ways = [
        "forward" if leg.bend(q) > 0 else "backward" for leg, q in zip(both, solved, strict=True)
    ]
    if knees and set(ways) != {knees}:
        raise OlafError(f"--knees {knees}: the joints' ranges do not let both bend that way")
    bends = f"Knees point {ways[0]}" + (f" and {ways[1]}" if ways[0] != ways[1] else "")
    notes.guessed.append(f"{bends}. --knees overrules this.")
    left, right = (leg.sole(q)[1, 3] for leg, q in zip(both, solved, strict=True))
    names = [joint.name for leg in legs for joint in leg]
    angles = dict(zip(names, np.concatenate(solved).tolist(), strict=True))
    return FittedStance(height, float(left - right), stretch, angles)


class _Leg:
    def __init__(self, joints: Chain, sole: Array) -> None:
        self._joints, self._sole = joints, sole
        self._lower, self._upper = np.array([joint.range for joint in joints]).T
        self._length = float(np.hypot(sole[0, 3], sole[2, 3]))
        self.home = np.array([joint.nearest(joint.home or 0.0) for joint in joints])
        pitching = [i for i, joint in enumerate(joints) if abs(joint.axis[1]) > 0.7]
        if len(pitching) < 3:
            raise OlafError(
                f"the leg ({listed(joint.name for joint in joints)}) needs a hip, a knee and an"
                f" ankle that pitch, but has {len(pitching)} such joints"
            )
        self._pitching = [pitching[0], pitching[len(pitching) // 2], pitching[-1]]
        tries = [self.sole(self._solve(1.5 * self._length, self._bent(way))[0]) for way in (1, -1)]
        lowest = min(tries, key=lambda sole: sole[2, 3])
        self.stretch = -float(lowest[2, 3])
        # The sole stays as far to the side as it is drawn, unless the legs are drawn spread.
        spread = abs(sole[1, 3] - lowest[1, 3]) > _SPREAD * self._length or abs(sole[2, 1]) > 0.02
        self._side = float((lowest if spread else sole)[1, 3])

    def _frames(self, angles: Array) -> list[Array]:
        frames = [np.eye(4)]
        for joint, angle in zip(self._joints, angles, strict=True):
            frames.append(frames[-1] @ joint.motion(angle))
        return frames

    def sole(self, angles: Array) -> Array:
        return self._frames(angles)[-1] @ self._sole

    def bend(self, angles: Array) -> float:
        """rad by which the knee is bent, positive if it points forward."""
        frames = self._frames(angles)
        hip, knee, ankle = (
            frames[i] @ np.append(self._joints[i].anchor, 1) for i in self._pitching
        )
        thigh, shank = (complex(-part[2], part[0]) for part in (knee - hip, ankle - knee))
        return float(np.angle(thigh * shank.conjugate()))

    def crouch(self, height: float, knees: Knees | None) -> Array:
        """The knee bends as asked, or as drawn, or else the way that leaves the most room."""
        drawn = self.bend(self.home)
        wish = {"forward": 10, "backward": -10, None: drawn if abs(drawn) > 0.15 else 0.05}[knees]

        def merit(solution: tuple[Array, float]) -> float:
            angles, miss = solution
            room = np.minimum(angles - self._lower, self._upper - angles)[self._pitching].min()
            return min(room, 0.5) + wish * np.sign(self.bend(angles)) - 1000 * max(miss - 0.05, 0)

        tries = [self._solve(height, self._bent(way), self._side) for way in (1, -1)]
        return max(tries, key=merit)[0]

    def _bent(self, way: int) -> Array:
        angles, more = self.home.copy(), way * _BEND - self.bend(self.home) / 2
        for index, share in zip(self._pitching, (-1, 2, -1), strict=True):
            angles[index] += share * more * np.sign(self._joints[index].axis[1])
        return angles

    def _solve(self, height: float, start: Array, side: float | None = None) -> tuple[Array, float]:
        """Angles for a flat sole under the hip, and how far they miss.

        With no `side` for the sole, the height is only pulled towards.
        """
        pull = 0.02 if side is None else 1
        others = np.delete(np.arange(len(start)), self._pitching)

        def errors(angles: Array) -> Array:
            sole = self.sole(angles)
            aside = 0 if side is None else sole[1, 3] - side
            place = np.array([sole[0, 3], aside, pull * (sole[2, 3] + height)]) / self._length
            return np.concatenate([place, sole[2, :2], sole[1, :1], 0.01 * pull * angles[others]])

        inside = np.clip(start, self._lower + 1e-6, self._upper - 1e-6)
        found = least_squares(errors, inside, bounds=(self._lower, self._upper), max_nfev=40)
        return found.x, float(np.linalg.norm(found.fun[:5]))

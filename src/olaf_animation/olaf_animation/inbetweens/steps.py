"""The steps that take the feet from one key pose to the next."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from olaf_animation.clip import Clip
from olaf_animation.inbetweens.key_poses import Stance
from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_motion.footwork import FEET, Foot, Step
from olaf_motion.size import length_scale, speed_scale

# Lengths and times are for a robot of Olaf's size.
STRIDE = np.array([0.1, 0.07, 0.4])  # the most in one step: forward and left in m, turn in rad
LEAST_TIME = 0.32  # s for a step and the pause after it
LONGEST_SWING = 0.4  # s
MOST_STRIDES = 200  # between two poses

_IN_AIR = 0.75  # share of a step's time


@dataclass(frozen=True)
class Passage:
    """Steps that have to be taken between two times."""

    start: float  # s
    end: float  # s
    landings: list[tuple[Foot, Array]]  # each with its forward, left and turn
    needs: float  # s

    def steps(self, character: Character) -> list[Step]:
        """Spread evenly over the time that there is."""
        each = (self.end - self.start) / len(self.landings)
        half = min(_IN_AIR * each, LONGEST_SWING * speed_scale(character)) / 2
        middles = self.start + each * (np.arange(len(self.landings)) + 0.5)
        return [
            Step(foot, at - half, at + half, (float(x), float(y)), float(turn))
            for at, (foot, (x, y, turn)) in zip(middles.tolist(), self.landings, strict=True)
        ]


def passages(feet: Mapping[Foot, Sequence[Stance]], character: Character) -> list[Passage]:
    """One for each stretch of time in which either foot moves. Those that overlap are joined."""
    spans: list[list[float]] = []
    moves = (pair for stances in feet.values() for pair in pairwise(stances))
    for before, after in sorted(move for move in moves if move[0].place != move[1].place):
        if spans and before.time < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], after.time)
        else:
            spans.append([before.time, after.time])
    found = []
    for start, end in spans:
        origin, goal = (np.array([_at(feet.get(f, ()), t) for f in FEET]) for t in (start, end))
        if landings := list(_landings(origin, goal, length_scale(character))):
            needs = len(landings) * LEAST_TIME * speed_scale(character)
            found.append(Passage(start, end, landings, needs))
    return found


def lifts(clip: Clip) -> Iterator[Step]:
    """For a foot that takes no step, one on the spot wherever its keys raise it."""
    for foot in set(FEET) - {step.foot for step in clip.steps}:
        pairs = pairwise(clip.legs.get(f"{foot}_foot_up", ()))
        for raised, run in groupby(pairs, lambda pair: max(pair[0].value, pair[1].value) > 0):
            if raised:
                times = [key.time for pair in run for key in pair]
                yield Step(foot, times[0], times[-1])


def _at(stances: Sequence[Stance], time: float) -> tuple[float, ...]:
    return next((each.place for each in reversed(stances) if each.time <= time), (0.0, 0.0, 0.0))


def _landings(origin: Array, goal: Array, scale: float) -> Iterator[tuple[Foot, Array]]:
    """The arguments have a row for each foot."""
    way = goal - origin
    if not way.any(1).all():
        yield from ((FEET[foot], goal[foot]) for foot in range(2) if way[foot].any())
        return
    facings = np.linspace(origin[:, 2], goal[:, 2], 9)
    strides = np.abs([rotations.turn(way, -facing) for facing in facings]) / STRIDE
    strides = strides / [scale, scale, 1]
    count = math.ceil(np.linalg.norm(strides, axis=-1).max() - 1e-6) or 1
    if count > MOST_STRIDES:
        raise OlafError(
            f"two poses are {count} strides apart, and the limit is {MOST_STRIDES};"
            " places are in m and turns in rad"
        )
    _, left, turn = rotations.turn(way.mean(0), -origin[:, 2].mean()) / STRIDE
    first = int((turn if abs(turn) > abs(left) else left) < 0)  # the foot that opens the stance
    if strides[..., 1:].max() < 0.25 * count:  # straight on, each foot passes the other
        order = [(first + i, min(i + 1, count)) for i in range(count + 1)]
    else:  # sideways or round, one foot leads and the other closes
        order = [(first + i, i // 2 + 1) for i in range(2 * count)]
    for foot, done in order:
        yield FEET[foot % 2], (origin + way * done / count)[foot % 2]

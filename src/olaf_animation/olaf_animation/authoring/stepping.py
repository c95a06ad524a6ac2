"""An actor's footfalls as a character's steps: one foot at a time, and within his reach."""

from collections.abc import Sequence

import numpy as np

from olaf_animation.authoring.footfalls import Footfall
from olaf_animation.curves import Key
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import turn, wrap
from olaf_motion.footwork import FEET, Step
from olaf_motion.size import speed_scale

SLOWEST = 3.0  # times as long as the actor took, for the steps' timing alone

_SWING, _PAUSE = 0.26, 0.08  # s at Olaf's size, at least, in the air and between two steps
_OFF_BEAT = 0.2  # s by which a step may be moved, before the whole clip is slowed instead
# From the other foot, in standing heights and rad. Outward is away from it, and feet never cross.
_FORWARD, _OUTWARD, _INWARD = 0.36, 0.15, 0.03
_TURN_OUT, _TURN_IN = 0.5, 0.1
_BEHIND = 0.3  # rad; when the actor has turned further than he has, he steps round in a pause
_KICK = 0.25  # hip heights; a foot that rises further is a gesture, and follows the actor's
_KICK_LIMITS = np.array([[-0.12, 0, 0], [0.27, 0.06, 0.08]])  # forward, outward and up
_KICK_TIME = 0.5  # s at Olaf's size, that a step must last to have room for one


def slowing_for(footfalls: Sequence[Footfall], character: Character) -> float:
    """The least factor on all times at which nine in ten steps keep the actor's rhythm."""
    for factor in np.arange(1, SLOWEST, 0.05):
        landings = _schedule(footfalls, character, factor)[1]
        moved = np.abs(landings - [factor * footfall.until for footfall in footfalls])
        if np.quantile(moved, 0.9) < _OFF_BEAT * factor:
            return round(float(factor), 2)
    return SLOWEST


def path_scale(footfalls: Sequence[Footfall]) -> float:
    """Of the actor's path, beyond their difference in height, so that most steps are in reach.

    One factor serves the whole path, so that a dance that returns to its start still does.
    """
    places, lengths = np.zeros((2, 2)), []
    for footfall in footfalls:
        places[footfall.foot] = footfall.place
        lengths.append(np.linalg.norm(places[0] - places[1]))
    return _FORWARD / max(float(np.quantile(lengths, 0.8)), _FORWARD)


def fit_steps(
    footfalls: Sequence[Footfall], character: Character, factor: float, sizes: Array
) -> tuple[list[Step], dict[str, list[Key]]]:
    """His steps, and the leg channels of any kicks, with all times `factor` times as long.

    `sizes` has a number up to 1 for each footfall, which shortens the longest step allowed there.
    Each step goes as far as it may towards the actor's place, so later ones make up any shortfall.
    """
    height, pace = character.standing_height, speed_scale(character)
    scale, stances = height * path_scale(footfalls), np.zeros((2, 3))
    starts, landings = _schedule(footfalls, character, factor)
    steps: list[Step] = []
    legs: dict[str, list[Key]] = {}

    def step(foot: int, at: float, until: float, place: Array, heading: float, size: float) -> None:
        other, side = stances[1 - foot], 1 - 2 * foot
        forward, left = turn(place - other[:2], -other[2]) / (height * size)
        outward = np.clip(side * left, -_INWARD, _OUTWARD)
        way = np.array([forward, side * outward])
        way /= max(np.hypot(forward / _FORWARD, outward / _OUTWARD), 1)
        yaw = side * np.clip(side * wrap(heading - other[2]), -_TURN_IN * size, _TURN_OUT * size)
        stances[foot] = *(other[:2] + turn(way * height * size, other[2])), other[2] + yaw
        x, y, yaw = stances[foot].round(3).tolist()
        steps.append(Step(FEET[foot], _on_tick(at), _on_tick(until), (x, y), yaw))

    swing, pause = _on_tick(_SWING * pace), _on_tick(_PAUSE * pace)
    for footfall, at, until, following, size in zip(
        footfalls, starts, landings, [*starts[1:], np.inf], sizes, strict=True
    ):
        foot, goal = footfall.foot, (scale * footfall.place, footfall.heading, size)
        step(foot, at, until, *goal)
        if footfall.swing[2] > _KICK and until - at >= _KICK_TIME * pace:
            side = np.array([1, 1 - 2 * foot, 1])
            reach = height * size * side * np.clip(side * footfall.swing / 2, *_KICK_LIMITS)
            peak = _on_tick(at + (until - at) * np.clip(footfall.peak, 0.4, 0.6))
            for way, value in zip(("forward", "left", "up"), reach.round(3).tolist(), strict=True):
                keys = [Key(steps[-1].at, 0), Key(peak, value), Key(steps[-1].until, 0)]
                legs.setdefault(f"{FEET[foot]}_foot_{way}", []).extend(keys)
        for _ in range(20):  # enough for a half turn
            behind = abs(wrap(footfall.heading - stances[foot, 2])) > _BEHIND
            if not behind or until + swing + 2 * pause > following:
                break
            foot, until = 1 - foot, until + pause + swing
            step(foot, until - swing, until, *goal)
    return steps, {name: keys for name, keys in legs.items() if any(key.value for key in keys)}


def _schedule(footfalls: Sequence[Footfall], character: Character, factor: float) -> Array:
    """[2, steps] s: when each foot lifts and lands, moved apart where they crowd or overlap."""
    pace = speed_scale(character)
    pause = _on_tick(_PAUSE * pace)
    at, until = factor * np.array([footfall[1:3] for footfall in footfalls]).T
    spans = np.maximum(until - np.maximum(at, np.r_[0, until[:-1] + pause]), _SWING * pace)
    spans = np.round(spans / TICK) * TICK
    earliest = np.cumsum(spans + pause) - pause
    # The slack may only grow from step to step. Half way between delaying and hastening does it.
    slack = until - earliest
    slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    landings = earliest + np.round(np.maximum(slack, 0) / TICK) * TICK
    return np.array([landings - spans, landings])


def _on_tick(time: float) -> float:
    return round(round(time / TICK) * TICK, 2)

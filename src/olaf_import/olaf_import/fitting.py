"""Narrowing the first gait and the command ranges until the joints can follow them."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from scipy.optimize import least_squares

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.rotations import from_euler
from olaf_import.first_gait import Proportions, first_gait, velocity_ranges
from olaf_import.notes import Notes
from olaf_motion.demands import Demands, standing_demands, walking_demands
from olaf_motion.feasibility import corners, velocity_grid
from olaf_motion.footsteps import MIN_GAP
from olaf_motion.generator import plan_cycles
from olaf_motion.inverse_kinematics import MAX_MISS
from olaf_motion.kinematics import Kinematics
from olaf_motion.style import Style

_SHRINK = 0.85
_ROUNDS = 14  # of narrowing the torso, and as many for the neck too
_WALK_ROUNDS = 60
_ROOM = 0.99  # share of half a joint's range that may be used
_LEAST_SPEED = 0.05  # share of a velocity range that is kept even if the motors are too weak
# Shares of the forward, sideways and turning ranges for which a gait is eased, tried in turn.
# A sidestep widens the stance, which costs the knees the most.
_MODEST = np.array([[[0.6, 0.6], [0.3, 0.3], [0.4, 0.4]], [[0.1, 0.35], [0.05, 0.05], [0.3, 0.3]]])
_EFFORT = 0.92  # share of a motor's speed and torque that an eased gait aims for
_EASED_CYCLE = 0.36  # s at least, or a policy at 50 Hz has too few ticks to correct a step
_FULL = 0.999  # of a motor, which leaves room for rounding
_LAGGING = 2.5  # times a motor that a gait may ask at its worst instant, where lag is allowed
_ON_EDGE = 0.02  # rad of a sole's roll, by which most of its load is on one edge
_PHASES = 30  # in the first search for a gait
_SWEEPS = 5
_TORSO = 0.15  # rad
_NECK = np.array([0.3, 0.6, 0.8])  # rad, for a joint that rolls, pitches or yaws
_WAIST = 0.4  # factor on that for a joint that carries this share of the mass


Steps = dict[str, tuple[float, float, float]]  # by field of `Proportions`: step, least and most


@dataclass
class FittedWalk:
    gait: dict[str, Any]
    ranges: Array


def fit_proportions(character: Character, body: Proportions, lag: bool) -> Proportions:
    """The nearest gait that asks less of the joints, by a search along each parameter in turn."""
    body = replace(body, pressure_offset=_loaded_edge(character, body))
    ranges = velocity_ranges(body)
    (back, forward), (_, left), (_, turn) = 0.8 * ranges
    velocity = np.array(
        [
            [0, 0, 0],
            [forward, 0, 0],
            [back, 0, 0],
            [0, left, 0],
            [forward, -left, turn],
            [back, left, turn],
        ]
    )
    narrowest = 2 * body.sole[1] + MIN_GAP
    steps: Steps = {
        "rise": (0.015 * body.height, -0.06 * body.height, 0.1 * body.height),
        "waddle": (0.03, body.waddle, 0.1),
        "slowness": (0.08, 0.8, 1.25),
        "toe": (0.08, 0.0, 0.25),
        "lean": (0.03, -0.06, 0.06),
        "width": (0.07 * body.width, max(0.78 * body.width, narrowest), 1.3 * body.width),
        "lift": (0.12, 0.6, 1.0),
    }

    def cost(tried: Proportions) -> float:
        style = Style.model_validate(first_gait(tried, ranges))
        demands, legs = walking_demands(character, style, velocity, _PHASES), len(character.legs)
        shares = {kind: share[..., :legs] for kind, share in demands.shares(character).items()}
        beyond = np.maximum(shares["range"].max((1, 2)) - 0.94, 0) + demands.miss.max(1) / 0.02
        effort = np.maximum(np.maximum(shares["speed"], shares["torque"])[:4] - 0.9, 0)
        moved = sum(
            abs(getattr(tried, k) - getattr(body, k)) / step[0] for k, step in steps.items()
        )
        # Feet that barely lift would be the easy way out, and they trip.
        return 20 * beyond.mean() + 5 * effort.max(2).mean() + 0.01 * moved + 1.5 * (1 - tried.lift)

    best, lowest = body, cost(body)
    for _ in range(_SWEEPS):
        before = best
        for (key, (step, least, most)), sign in product(steps.items(), (1, -1)):
            value = round(getattr(best, key) + sign * step, 3)
            back_again = getattr(best, key) != getattr(before, key)
            if lowest > 0.02 and least <= value <= most and not back_again:
                tried = replace(best, **{key: value})
                if (found := cost(tried)) < lowest:
                    best, lowest = tried, found
        if best is before:
            break
    return best if lag else _ease(character, best, body)


def _loaded_edge(character: Character, body: Proportions) -> float:
    """m outwards of its middle at which a standing sole bears the weight, stepping in place.

    With no joint to roll it, the sole leans with its leg and stands on one edge. A gait that
    planned for the middle would sway too little, and the other foot would never leave the floor.
    """
    kinematics = Kinematics(character)
    if kinematics.lacking_axis != 0:
        return 0.0
    style = Style.model_validate(first_gait(body, velocity_ranges(body)))
    phase = np.arange(_PHASES) / _PHASES
    plan = plan_cycles(character, style, np.zeros((1, 3)), phase, limited=False)
    soles = from_euler(plan.pose.attitude)[:, :, None] @ kinematics.soles(plan.pose.joints).rotation
    outer_edge_down = soles[0, ..., 2, 1] * [-1, 1]  # the sine of its roll
    share = np.average(np.tanh(outer_edge_down / _ON_EDGE), weights=plan.steps.load)
    return round(float(share * body.sole[1]), 4)


def _ease(character: Character, start: Proportions, plain: Proportions) -> Proportions:
    """For weak motors: the nearest gait for which they suffice at modest speeds.

    It may be much slower, lower and narrower, and vault over a stiffer leg. It is found by least
    squares on what each joint lacks at its worst phase.
    """
    narrowest = max(0.55 * plain.width, 2 * plain.sole[1] + MIN_GAP)
    quickest = max(0.8, _EASED_CYCLE / plain.cycle)
    steps: Steps = {
        "slowness": (0.15, quickest, quickest + 1.4),
        "width": (0.04 * plain.width, narrowest, 1.3 * plain.width),
        "waddle": (0.04, 0.0, 0.2),
        "rise": (0.025 * plain.height, -0.1 * plain.height, 0.12 * plain.height),
        "double_support": (0.02, 0.07, 0.18),
        "bob": (0.01, 0.0, 0.05),
        "toe": (0.08, 0.0, max(start.toe, 0.1)),
        "lean": (0.04, -0.12, 0.12),
        "lift": (0.04, 0.6, 1.0),
    }
    step, least, most = np.array(list(steps.values())).T
    origin = np.array([getattr(start, key) for key in steps]).clip(least, most)

    def moved(by: Array) -> Proportions:
        values = (origin + by * step).round(4).tolist()
        return replace(start, **dict(zip(steps, values, strict=True)))

    @cache
    def lacking(stage: int, *by: float) -> Array:
        tried, legs = moved(np.array(by)) if by else start, len(character.legs)
        ranges = _MODEST[stage] * velocity_ranges(tried)
        (back, forward), (_, left), (_, turn) = ranges
        # The other four corners are mirror images of these.
        velocity = np.array([[0, 0, 0], *product((forward, back), (left, -left), (turn,))])
        demands = walking_demands(
            character, Style.model_validate(first_gait(tried, ranges)), velocity
        )
        shares = {kind: used[..., :legs] for kind, used in demands.shares(character).items()}
        effort = np.maximum(shares["speed"], shares["torque"]) - _EFFORT
        excess = np.dstack([effort, 6 * (shares["range"] - 0.95), 200 * demands.miss - 0.2])
        return np.maximum(excess.max(1), 0)

    def errors(by: Array, stage: int) -> Array:
        """Stepping in place counts double, since no narrowing of the commands can help it."""
        return np.append(lacking(stage, *by).T * [2, 1, 1, 1, 1], 0.008 * by)

    def slopes(by: Array, stage: int) -> Array:
        """Over half a step, since a gait file's values are rounded."""
        ahead = [errors(by + each / 2, stage) for each in np.eye(len(by))]
        return 2 * (np.array(ahead) - errors(by, stage)).T

    spare = 1 - _EFFORT
    if lacking(0).max() < spare:
        return start
    bounds = (least - origin) / step, (most - origin) / step
    # The cost has many hollows, so the descent starts from the best of a coarse grid.
    coarse = {"slowness": (0, 3, 6), "width": (0, -3, -6), "rise": (0, 1.5)}
    grid = np.array(list(product(*(coarse.get(key, (0,)) for key in steps))))
    grid = grid.clip(bounds[0] + 0.5, bounds[1] - 0.5)  # from a bound, its first steps are tiny
    for stage in range(len(_MODEST)):
        by = grid[np.argmin([np.square(errors(each, stage)).sum() for each in grid])]
        by = least_squares(errors, by, slopes, bounds, ftol=0.02, max_nfev=10, args=(stage,)).x
        grid = np.vstack([grid, by])
        in_place, *moving = lacking(stage, *by).max(1)
        if in_place < 0.7 * spare and max(moving) < 2 * spare:
            break
    # If he cannot even step in place the motors are at fault, and a strange gait would hide that.
    return moved(by) if in_place < spare else start


def fit_walk(character: Character, body: Proportions, lag: bool, notes: Notes) -> FittedWalk:
    """Narrow the velocities until every mix of them passes `olaf check`.

    With `lag` they must be within reach, but the motors may fall behind for a moment.
    """
    wanted = velocity_ranges(body)
    if Kinematics(character).lacking_axis == 2:
        wanted[2] /= 3
        notes.guessed.append(
            "No joint turns a foot, so he turns slowly, by letting his soles slip."
        )
    ranges = wanted = _rounded(wanted)
    causes: dict[str, None] = {}
    for _ in range(_WALK_ROUNDS):
        style = Style.model_validate(first_gait(body, ranges))
        velocity = velocity_grid(ranges, style)
        demands = walking_demands(character, style, velocity)
        reach, effort = _judge(character, demands)
        far = _costliest(velocity, reach, ranges / wanted)
        effort *= (reach <= _FULL) / (_LAGGING if lag else 1)
        hard = _costliest(velocity, effort, ranges / wanted)
        causes |= {why: None for why, ends in (("reach", far), ("motors", hard)) if ends.any()}
        blamed = far | hard
        blamed[1:] = blamed[1:].any(1, keepdims=True)  # left and right stay alike
        if not blamed.any():
            break
        ranges = _rounded(np.where(blamed, _SHRINK * ranges, ranges))
    notes.guessed.append(f"A gait of {body.cycle:.2f} s a cycle. {_in_words(ranges)}")
    if causes:
        notes.guessed.append(
            f"Narrowed those commands to suit the legs' {' and '.join(causes)}. By his size alone"
            f" they would be: {_in_words(wanted)}"
            + (" --allow-lag keeps more." if "motors" in causes and not lag else "")
        )
    return FittedWalk(first_gait(body, ranges), ranges)


def _in_words(ranges: Array) -> str:
    forward, left, turn = (f"{low:g} to {high:g}" for low, high in ranges)
    return f"Forward {forward} m/s, sideways {left} m/s, turning {turn} rad/s."


def fit_postures(character: Character) -> Array:
    """Ranges of the torso's roll, pitch, yaw and height, and then of each neck joint."""
    data, model = character.zero_pose(), character.model
    neck = []
    for name, lower, upper in zip(
        character.neck.names, character.neck.lower, character.neck.upper, strict=True
    ):
        most = _NECK[np.abs(data.joint(name).xaxis).argmax()]
        heavy = model.body_subtreemass[model.joint(name).bodyid[0]] > _WAIST * character.mass
        most *= _WAIST if heavy else 1
        neck.append([max(-most, 0.8 * lower), min(most, 0.8 * upper)])
    torso = [[-_TORSO, _TORSO]] * 3 + [[-0.1 * character.standing_height, 0]]
    ranges = np.array(torso + neck)
    for attempt in range(2 * _ROUNDS):
        ranges = np.trunc(ranges * 1000) / 1000
        # The neck stays whole while narrowing the torso may still help.
        free = len(ranges) if attempt >= _ROUNDS else 4
        bends = np.array(list(product(*(np.unique([0, *ends]) for ends in ranges[:4]))))
        poses = np.vstack([np.pad(bends, ((0, 0), (0, len(neck)))), corners(ranges)])
        demands = standing_demands(character, poses[:, :4], poses[:, 4:])
        reach, effort = _judge(character, demands)
        reachable, weak = reach <= _FULL, effort > _FULL
        weak &= ~weak[~poses.any(1)].any()  # narrowing is no cure if he is too weak at rest
        if (reachable & ~weak).all() or (reachable.all() and attempt == 2 * _ROUNDS - 1):
            return ranges + 0.0
        if reachable.all():
            ranges *= np.where(_blame(poses, weak), 0.8, 1)
        else:
            ranges[:free] *= np.where(_blame(poses, ~reachable)[:free], 0.8, 1)
    raise OlafError("it cannot stand with its soles flat and its joints inside their ranges")


def _judge(character: Character, demands: Demands) -> tuple[Array, Array]:
    """For each command, the greatest share that it uses of the legs' reach, and of any motor."""
    shares, legs = demands.shares(character), len(character.legs)
    inside = shares["range"][..., :legs].max((1, 2)) / _ROOM
    effort = np.maximum(shares["speed"], shares["torque"]).max((1, 2))
    return np.maximum(inside, demands.miss.max(1) / (MAX_MISS / 2)), effort


def _blame(commands: Array, failed: Array) -> Array:
    """[axes, 2]: the ends of the ranges that the simplest of the failed commands use."""
    parts = np.count_nonzero(commands, axis=1)
    simplest = commands[failed & (parts == parts[failed].min(initial=commands.shape[1]))]
    return np.column_stack([(simplest < 0).any(0), (simplest > 0).any(0)])


def _costliest(velocity: Array, effort: Array, kept: Array) -> Array:
    """[axes, 2]: the end of a range that adds the most to the hardest command, if that is too hard.

    `kept` is the share of each that is left, so that none is given up wholly for another.
    """
    blamed, hardest = np.zeros(kept.shape, dtype=bool), velocity[effort.argmax()]
    if effort.max() <= _FULL or effort[~velocity.any(1)].max() > _FULL:
        return blamed
    costs = {}
    for axis in np.flatnonzero(hardest):
        end = axis, int(hardest[axis] > 0)
        without = (velocity == hardest * (np.arange(3) != axis)).all(1)
        if kept[end] > _LEAST_SPEED:
            costs[end] = max(effort.max() - effort[without].max(), 0.003) * kept[end] ** 2
    if costs:
        blamed[max(costs, key=costs.__getitem__)] = True
    return blamed


def _rounded(ranges: Array) -> Array:
    return np.array([[float(f"{end:.2g}") for end in ends] for ends in ranges])

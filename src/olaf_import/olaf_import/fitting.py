"""Narrowing the first gait and the command ranges until the joints can follow them."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_import.first_gait import Proportions, first_gait, velocity_ranges
from olaf_import.notes import Notes
from olaf_motion.demands import Demands, standing_demands, walking_demands
from olaf_motion.feasibility import corners, velocity_grid
from olaf_motion.footsteps import MIN_GAP
from olaf_motion.inverse_kinematics import MAX_MISS
from olaf_motion.kinematics import Kinematics
from olaf_motion.style import Style

_SHRINK = 0.88
_ROUNDS = 14
_ROOM = 0.985  # share of half a joint's range that may be used
_LEAST_SPEED = 0.45  # share of a velocity range that is kept even if the motors are too weak
_BRIEF = 0.3  # share of the cycle for which a joint may lack torque, and lag
_PHASES = 30  # in the search for a gait
_SWEEPS = 5
_TORSO = 0.15  # rad
_NECK = np.array([0.3, 0.6, 0.8])  # rad, for a joint that rolls, pitches or yaws
_WAIST = 0.4  # factor on that for a joint that carries this share of the mass


@dataclass
class FittedWalk:
    gait: dict[str, Any]
    ranges: Array


def fit_proportions(character: Character, body: Proportions) -> Proportions:
    """The nearest gait that asks less of the joints, by a search along each parameter in turn."""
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
    steps = {  # a step, and the least and the most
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
    return best


def fit_walk(character: Character, body: Proportions, notes: Notes) -> FittedWalk:
    """Every mix of commands must be within reach, and each command alone within the motors."""
    wanted = velocity_ranges(body)
    if Kinematics(character).lacking_axis == 2:
        wanted[2] /= 3
        notes.guessed.append(
            "No joint turns a foot, so he turns slowly, by letting his soles slip."
        )
    ranges = _rounded(wanted)
    for _ in range(_ROUNDS):
        style = Style.model_validate(first_gait(body, ranges))
        velocity = velocity_grid(ranges, style)
        reachable, weak = _judge(character, walking_demands(character, style, velocity, _PHASES))
        alone = np.count_nonzero(velocity, axis=1) <= 1
        blamed = _blame(velocity, ~reachable)
        blamed |= _blame(velocity, alone & weak) & (ranges / wanted > _LEAST_SPEED)
        blamed[1:] = blamed[1:].any(1, keepdims=True)  # left and right stay alike
        if not blamed.any():
            break
        ranges = _rounded(np.where(blamed, _SHRINK * ranges, ranges))
    notes.guessed.append(
        f"A gait of {body.cycle:.2f} s a cycle. Forward {ranges[0, 0]:g} to {ranges[0, 1]:g} m/s,"
        f" sideways {ranges[1, 0]:g} to {ranges[1, 1]:g} m/s, turning {ranges[2, 0]:g} to"
        f" {ranges[2, 1]:g} rad/s."
    )
    return FittedWalk(first_gait(body, ranges), ranges)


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
        reachable, _ = _judge(character, standing_demands(character, poses[:, :4], poses[:, 4:]))
        if reachable.all():
            return ranges + 0.0
        ranges[:free] *= np.where(_blame(poses, ~reachable)[:free], 0.8, 1)
    raise OlafError("it cannot stand with its soles flat and its joints inside their ranges")


def _judge(character: Character, demands: Demands) -> tuple[Array, Array]:
    """For each command, whether the legs reach, and whether a motor is too slow or too weak."""
    shares, legs = demands.shares(character), len(character.legs)
    inside = shares["range"][..., :legs].max((1, 2)) <= _ROOM
    slow = shares["speed"][..., :legs].max((1, 2)) > 1
    weak = (shares["torque"][..., :legs] > 1).mean(1).max(1) > _BRIEF
    return inside & (demands.miss.max(1) <= MAX_MISS / 2), slow | weak


def _blame(commands: Array, failed: Array) -> Array:
    """[axes, 2]: the ends of the ranges that the simplest of the failed commands use."""
    parts = np.count_nonzero(commands, axis=1)
    simplest = commands[failed & (parts == parts[failed].min(initial=commands.shape[1]))]
    return np.column_stack([(simplest < 0).any(0), (simplest > 0).any(0)])


def _rounded(ranges: Array) -> Array:
    return np.array([[float(f"{end:.2g}") for end in ends] for ends in ranges])

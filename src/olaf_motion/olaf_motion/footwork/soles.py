"""Where the soles are at every tick of some footwork, and where they bear the weight."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import from_euler, turn
from olaf_motion.footwork import FEET, PELVIS, Footwork, Step, landings
from olaf_motion.kinematics import Kinematics, Soles
from olaf_motion.phase import smoothstep

LIFT = 0.11  # of the standing height, for a step that names none
TRAVEL_TIME = 0.5  # s; a foot that stays up for longer is over its place by then

_RISE_TIME = 0.14  # s, at most, to leave the floor and to come down
_SHIFT_TIME = 0.3  # s to move the weight between both feet and one
_CENTRED_AFTER = 0.8  # s; in a shorter pause between two steps the weight goes straight across
_ON_EDGE = 0.02  # rad of pitch, by which the centre of pressure has reached the toe or heel
_EDGE_RELIEF = 0.6  # share of its load that a foot on its edge passes to a flat one
_PUSH_TIME, _CROUCH_TIME = 0.16, 0.4  # s, of a hop


@dataclass
class Feet:
    """Arrays are [ticks, ...], and those of both feet [ticks, 2, ...]."""

    soles: Soles
    heading: Array  # rad, of each sole
    lift: Array  # m, of each sole's lowest edge
    contact: Array
    swung: Array  # from 0 to 1 through each step, and 0 on the floor
    load: Array  # each foot's share of the weight
    under_foot: Array  # [ticks, 2, 2] m, where on the floor each foot bears it
    bounce: Array  # m that the pelvis sinks and rises for hops

    @property
    def pressure(self) -> Array:
        """[ticks, 2] m, the planned centre of pressure."""
        return (self.load[..., None] * self.under_foot).sum(-2)


def place_feet(character: Character, footwork: Footwork) -> Feet:
    """A foot swings along a smoothstep, and on the floor rolls about its toe or its heel."""
    times, steps = footwork.times, landings(footwork.steps)
    own = footwork.curves[:, len(PELVIS) :].reshape(len(times), 2, 4)
    stance, airborne, lift, swung = _swings(character, steps, times)
    heading, pitch = stance[..., 2], own[..., 3]
    beside = np.outer([0.5, -0.5], [0, character.file.stance.width, 0])
    flat = stance * [1, 1, 0] + turn(beside + airborne[..., None] * own[..., :3], heading)
    flat[..., 2] = lift = np.maximum(flat[..., 2] + lift, 0)

    half_length = Kinematics(character).corners[:, 0, 0]
    rolled = np.zeros_like(flat)
    rolled[..., 0] = np.sign(pitch) * half_length * (1 - np.cos(pitch))
    rolled[..., 2] = half_length * np.abs(np.sin(pitch))
    # In the air the edges trade places smoothly, or the sole's centre would turn a corner.
    rolled[..., 2] = np.hypot(rolled[..., 2], 0.4 * lift) - 0.4 * lift
    rotation = from_euler(np.stack([np.zeros_like(pitch), pitch, heading], -1))

    edge = np.sign(pitch) * smoothstep(np.abs(pitch), 0, _ON_EDGE)
    ahead = np.stack([np.cos(heading), np.sin(heading)], -1)
    load = _load(steps, times) * (1 - _EDGE_RELIEF * np.abs(edge))
    return Feet(
        soles=Soles(flat + turn(rolled, heading), rotation),
        heading=heading,
        lift=lift,
        contact=swung == 0,
        swung=swung,
        load=load / load.sum(1, keepdims=True),
        under_foot=flat[..., :2] + (edge * half_length)[..., None] * ahead,
        bounce=sum((_bounce(hop, times) for hop in hops(steps)), np.zeros(len(times))),
    )


def hops(steps: Sequence[Step]) -> list[Step]:
    """The left foot's steps that the right foot takes too."""
    right = {step[1:3] for step in steps if step.foot == "right"}
    return [step for step in steps if step.foot == "left" and step[1:3] in right]


def _swings(
    character: Character, steps: Sequence[Step], times: Array
) -> tuple[Array, Array, Array, Array]:
    """For each foot: the place that it stands for, how far it is in the air, its lift, `swung`."""
    stance = np.zeros((len(times), 2, 3))
    airborne, lift, swung = np.zeros((3, len(times), 2))
    last = np.zeros((2, 3))
    for step in steps:
        foot, place = FEET.index(step.foot), np.array([*(step.to or ()), step.turn])
        first, end = np.searchsorted(times, [step.at + 1e-6, step.until - 1e-6])
        since, span = times[first:end] - step.at, step.until - step.at
        way = smoothstep(since, 0, min(span, TRAVEL_TIME))[:, None]
        stance[first:end, foot], stance[end:, foot] = last[foot] + way * (place - last[foot]), place
        last[foot], rise = place, min(span / 2, _RISE_TIME)
        up = smoothstep(since, 0, rise) * smoothstep(span - since, 0, rise)
        height = LIFT * character.standing_height if step.lift is None else step.lift
        airborne[first:end, foot], lift[first:end, foot] = up, height * up
        swung[first:end, foot] = since / span
    return stance, airborne, lift, swung


def _load(steps: Sequence[Step], times: Array) -> Array:
    """[ticks, 2]. The weight leaves a foot before it lifts, and is shared in a long pause."""
    hopped = {hop[1:3] for hop in hops(steps)}
    knots = [(-np.inf, 0.5)]
    for step in steps:
        left = 0.5 if step[1:3] in hopped else float(step.foot == "right")
        if step.at - knots[-1][0] > _CENTRED_AFTER:
            knots += [(knots[-1][0] + _SHIFT_TIME, 0.5), (step.at - _SHIFT_TIME, 0.5)]
        knots += [(step.at, left), (step.until, left)]
    knots.append((knots[-1][0] + _SHIFT_TIME, 0.5))
    at, share = np.array([knot for knot in knots if np.isfinite(knot[0])] or [(0, 0.5)]).T
    left_load = np.interp(times, np.maximum.accumulate(at) + 1e-9 * np.arange(len(at)), share)
    return np.column_stack([left_load, 1 - left_load])


def _bounce(hop: Step, times: Array) -> Array:
    """He crouches, pushes off evenly to the speed that the flight needs, and lands in reverse."""
    half = (hop.until - hop.at) / 2
    speed, before = GRAVITY * half, np.abs(times - hop.at - half) - half  # s from the flight
    depth = speed * _PUSH_TIME / 2
    pushing = depth * ((1 - np.clip(before / _PUSH_TIME, 0, 1)) ** 2 - 1)
    crouching = 1 - smoothstep(before, _PUSH_TIME + TICK, _PUSH_TIME + _CROUCH_TIME)
    return np.where(before < 0, -before * (speed + GRAVITY * before / 2), pushing * crouching)

"""Trials of staying up, with the governor on. Each tells which of its robots came through.

Sizes are for Olaf. Speeds, lengths and loads are scaled to the character.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from olaf_core import Array
from olaf_core.mjcf import TORSO
from olaf_core.rotations import heading, turn
from olaf_sim.closed_loop import ticks
from olaf_sim.surroundings import box_at, gravity_on
from olaf_training.scale import Scale
from olaf_training.trials.trial import SETTLE, Series, TrialRun

TIMESTEP = 0.004  # s, as in `olaf sim`
AFTER_KICK = 4.0  # s
SPEEDS = (0.1, 0.4)  # m/s, the range of a walk on a slope, under a load or with a fault
SILL_SPEEDS = (0.2, 0.4)  # m/s
SILL_DEPTH = 0.08  # m
SILL_TIME = 8.0  # s in which to cross it; he reaches it within about 4
WALL_HEIGHT = 1.2  # m

_WALK_TIME = 5.0  # s, and then as long to stop
_STRIDE = 0.6  # s, the longest cycle of the walk
_RUN_UP = 0.3  # m, besides what he covers in his first second


@dataclass(frozen=True)
class Outing:
    """How a walk and a stop went, for each robot."""

    up: Array  # whether he never fell
    progress: Array  # the distance that he made, as a share of the commanded one
    standing: Array  # whether he ended with no need to step


def all_round(count: int) -> Array:
    """rad, evenly spaced. Robot i of a kick, a slope or a load has the i-th as its direction."""
    return (np.arange(count) + 0.5) * 2 * np.pi / count


def start(series: Series, count: int, **surroundings: ArrayLike) -> TrialRun:
    """Robots that stand in the given `Surroundings`."""
    return series.trial(count, TIMESTEP, governed=True, surroundings=surroundings)


def walk_and_stop(trial: TrialRun, standing: float = 0.0) -> Outing:
    """Stand for so many seconds, walk at each robot's own speed, and stop."""
    trial.run(standing)
    speeds, began = _speeds(trial, SPEEDS), trial.robot.torso().position[:, 0].copy()
    trial.command.walk[:], trial.command.velocity[:, 0] = True, speeds
    trial.run(_WALK_TIME)
    progress = (trial.robot.torso().position[:, 0] - began) / (speeds * _WALK_TIME)
    trial.command.walk[:], trial.command.velocity[:] = False, 0
    trial.run(_WALK_TIME)
    return Outing(~trial.fell, progress, ~(trial.fell | trial.controller.walking))


def kicked(series: Series, count: int, kick: float, pace: float) -> Array:
    """`kick` m/s added at a random moment of a stride, at `pace` m/s; at 0 he stands."""
    trial, scale = start(series, count), Scale(series.motions.character)
    if pace:
        trial.walk(scale.command(0, pace))
    trial.run(SETTLE if pace else 0.5)
    stride = ticks(_STRIDE * scale.speed)
    moments = trial.random.integers(len(stride), size=count)
    for tick in stride:
        push = np.outer((moments == tick) * kick * scale.speed, [1, 0, 0])
        trial.robot.push(turn(push, all_round(count) + heading(trial.robot.torso().rotation)))
        trial.step()
    trial.run(AFTER_KICK)
    return ~trial.fell


def on_slope(series: Series, count: int, degrees: float) -> Outing:
    """He starts square to the floor, so leaning downhill by the whole slope."""
    gravity = gravity_on(np.radians(degrees), all_round(count))
    return walk_and_stop(start(series, count, gravity=gravity))


def loaded(series: Series, count: int, mass: float, reach: float = 0.15) -> Outing:
    """`mass` kg, `reach` m out from the torso's origin at the height of its centre of mass."""
    character = series.motions.character
    scale, height = Scale(character), character.model.body_ipos[TORSO, 2]
    offset = turn(np.tile([reach * scale.length, 0, height], (count, 1)), all_round(count))
    load = mass * scale.torque / scale.length
    return walk_and_stop(start(series, count, load=load, load_offset=offset), standing=2.0)


def over_sill(series: Series, count: int, height: float) -> Array:
    """Both feet must be beyond a sill of `height` m in time, and he must still be up 2 s later.

    The robots' speeds rise evenly through `SILL_SPEEDS`.
    """
    trial, scale = start(series, count), Scale(series.motions.character)
    slowest, fastest = (scale.command(0, speed) for speed in SILL_SPEEDS)
    speeds, depth = np.linspace(slowest, fastest, count), SILL_DEPTH * scale.length
    face = _walk_at_box(trial, speeds, height * scale.length, depth)
    crossed = np.zeros(count, dtype=bool)
    for _ in ticks(SILL_TIME * scale.speed):
        trial.step()
        crossed |= trial.robot.engine.corners[..., 0].min((1, 2)) > face + depth
        if (crossed | trial.fell).all():
            break
    trial.run(2.0)
    return crossed & ~trial.fell


def into_wall(series: Series, count: int) -> Array:
    """Sent on at his top speed for 9 s. One that never gets to the wall has not come through."""
    trial, character = start(series, count), series.motions.character
    speeds, size = np.full(count, character.commands.velocity[0, 1]), Scale(character).length
    face = _walk_at_box(trial, speeds, WALL_HEIGHT * size, size)
    reached = np.zeros(count, dtype=bool)
    for _ in ticks(9.0):
        trial.step()
        reached |= trial.robot.torso().position[:, 0] > face - character.standing_height
    return reached & ~trial.fell


def _speeds(trial: TrialRun, bounds: tuple[float, float]) -> Array:
    low, high = (Scale(trial.character).command(0, speed) for speed in bounds)
    return trial.random.uniform(low, high, trial.robot.count)


def _walk_at_box(trial: TrialRun, speeds: Array, height: float, depth: float) -> Array:
    """Put a box where each robot meets it at a random phase, and return its near face's x."""
    scale = Scale(trial.character)
    seconds = scale.speed * (1 + _STRIDE * trial.random.random(len(speeds)))
    face = _RUN_UP * scale.length + speeds * seconds
    trial.robot.surround(box=box_at(face, height, depth))
    trial.command.walk[:], trial.command.velocity[:, 0] = True, speeds
    return face

"""`olaf eval marks`: how near to a mark he really ends, going by his own odometry."""

from pathlib import Path
from typing import Any

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.rotations import heading, wrap
from olaf_core.signals import TorsoState
from olaf_motion.size import length_scale
from olaf_policy.controllers import DEFAULT
from olaf_policy.reference import Motions
from olaf_sim.puppeteered import Rehearsal
from olaf_teleop.route import Route
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series

BARS = {"mark_error_m": Bar("≤", 0.1), "mark_error_deg": Bar("≤", 10), "unreached": Bar("≤", 0)}
FARTHEST = 3.0  # m, or less for a character that is smaller than Olaf
PAUSE = 1.0  # s of standing, before the marks are given and before he is measured


def measure_marks(
    character: Character,
    policies: Path | None,
    seed: int,
    count: int = 20,
    law: str = DEFAULT,
) -> dict[str, Any]:
    """The worst of `count` varied robots, each sent to a random place and heading around it."""
    rehearsal = Series(Motions(character), policies, seed, law=law).rehearsal(count)
    random = np.random.default_rng(seed)
    distances = FARTHEST * min(length_scale(character), 1) * np.sqrt(random.random(count))
    bearings, headings = random.uniform(-np.pi, np.pi, (2, count))
    places = distances[:, None] * np.column_stack([np.cos(bearings), np.sin(bearings)])
    marks = [Route(place, float(yaw)) for place, yaw in zip(places, headings, strict=True)]
    true, believed = walk_routes(rehearsal, marks)
    goals = [performer.teleop.goal for performer in rehearsal.performers]
    unreached = np.array([goal.state != "arrived" for goal in goals]) | rehearsal.loop.fell
    return {
        "mark_error_m": float(true[:, 0].max()),
        "mark_error_deg": float(np.degrees(true[:, 1].max())),
        "unreached": int(unreached.sum()),
        "mean_mark_error_m": float(true[:, 0].mean()),
        "mark_error_by_odometry_m": float(believed[:, 0].max()),
        "distances_m": distances.round(2).tolist(),
        "mark_errors_m": true[:, 0].round(3).tolist(),
        "reasons": [goal.reason for goal in goals if goal.reason],
    }


def walk_routes(rehearsal: Rehearsal, routes: list[Route]) -> tuple[Array, Array]:
    """Give each robot its route, which is measured from it, and run until all have stopped.

    Returns each one's miss in m and rad, [n, 2]: by ground truth, and by its own odometry.
    """
    loop, teleops = rehearsal.loop, [performer.teleop for performer in rehearsal.performers]

    def poses() -> list[Array]:
        return [_planar(torso) for torso in (loop.robot.torso(), loop.controller.estimate)]

    rehearsal.run(PAUSE)
    in_world, in_odom = (list(map(Route.seen_from, routes, starts)) for starts in poses())
    for teleop, route in zip(teleops, in_odom, strict=True):
        teleop.hear_goal(route)
    while any(teleop.goal.walking for teleop in teleops):
        rehearsal.step()
    rehearsal.run(PAUSE)
    true, believed = poses()
    return _misses(true, in_world), _misses(believed, in_odom)


def _planar(torso: TorsoState) -> Array:
    return np.column_stack([torso.position[:, :2], heading(torso.rotation)])


def _misses(poses: Array, routes: list[Route]) -> Array:
    gaps = poses - np.array([[*route.points[-1], route.heading] for route in routes])
    return np.column_stack([np.hypot(*gaps[:, :2].T), np.abs(wrap(gaps[:, 2]))])

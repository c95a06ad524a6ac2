"""A short walk in physics, from standing to standing, under a controller that needs no training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.rotations import heading, turn, wrap
from olaf_policy.controller import Controller
from olaf_sim.closed_loop import ClosedLoop, ticks
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import training_variation

STANDING, WALKING, STOPPING = 0.3, 5.0, 2.5  # s
_STEADY = 2.5  # s of the walk, after which his speed is measured
_AFTER_FALL = 0.5  # s for which a walk goes on once all its robots are down


@dataclass
class Tryout:
    """For each robot."""

    fell_at: Array  # s, or infinity
    velocity: Array  # forward, left and turn, the mean over the steady part
    joint_error: Array  # rad, the mean over the same part, and over the body's joints


def try_walking(
    loop: ClosedLoop, velocity: Array, watch: Callable[[], None] = lambda: None
) -> Tryout:
    """`velocity` has a row for each robot. `watch` is called before each tick."""
    robot, loop.command.velocity[:] = loop.robot, velocity
    fell_at, travel, error = np.full(robot.count, np.inf), 0.0 * velocity, np.zeros(robot.count)
    for _ in ticks(STANDING + WALKING + STOPPING):
        walked, before = loop.time - STANDING + TICK / 2, robot.torso()
        loop.command.walk[:] = 0 < walked < WALKING
        watch()
        loop.step()
        fell_at = np.minimum(fell_at, np.where(loop.fell, loop.time, np.inf))
        if loop.time > fell_at.max() + _AFTER_FALL:
            break
        if _STEADY < walked < WALKING:
            after, facing = robot.torso(), heading(before.rotation)
            travel[:, :2] += turn(after.position - before.position, -facing)[:, :2]
            travel[:, 2] += wrap(heading(after.rotation) - facing)
            error += np.abs(loop.joint_error).mean(1) * TICK
    return Tryout(fell_at, travel / (WALKING - _STEADY), error / (WALKING - _STEADY))


def require_walking(character: Character, law: str) -> str:
    """Stands in for a policy's acceptance test, before a real robot is started.

    In each gait that he can be given, robots that are varied as in training walk at both ends of
    each velocity range. Raises an `OlafError` if one falls, or else says what was tried.
    """
    ends = np.vstack([np.diag(end) for end in character.commands.velocity.T])
    robot = SimulatedRobot(character, count=len(ends), variation=training_variation(character))
    controller = Controller(character, count=len(ends), governed=False, gaits=True, law=law)
    for number in (0, *controller.law.gaits):
        controller.reset()
        loop = ClosedLoop(robot, controller)
        loop.command.gait[:] = number
        fell_at = try_walking(loop, ends).fell_at
        if loop.fell.any() or any(controller.law.failure):
            forward, left, turning = ends[fell_at.argmin()]
            what = (
                f"fell after {fell_at.min():.1f} s at forward {forward:g} m/s, left {left:g} m/s "
                f"and turn {turning:g} rad/s"
                if loop.fell.any()
                else f"was stopped, because {max(controller.law.failure)}"
            )
            raise OlafError(
                f"the controller '{law}' is not fit for this robot: in the gait "
                f"'{controller.gait()}', a simulated {character.name} {what}. Narrow "
                "commands.velocity, ease that gait with `olaf gait edit`, or train policies"
            )
    return (
        f"the controller '{law}' passed a short walk in simulation, and has never run on a real "
        "robot; start on a gantry"
    )

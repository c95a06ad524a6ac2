"""Real falls, and whether he gets up from them."""

import math
from collections import Counter
from typing import Any

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.signals import Permit
from olaf_policy.power.rise import side_under
from olaf_safety.signs import COLLAPSED_HEIGHT, FALLEN_TILT, rising_limit
from olaf_safety.supervisor import ARMING_LIMIT
from olaf_sim.closed_loop import fallen, ticks
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series, TrialRun

LANDINGS = 200
BARS = {"got_up": Bar("≥", 0.9)}
TIMESTEP = 0.004  # s, as in `olaf sim`

_KICK_EVERY, _MOST_KICKS = 0.6, 8  # s
_KICK = 0.15, 0.7  # the range of the first, and what each adds, in √(g × standing height)
_LIES_FOR = 2.0  # s
_BALANCED_FOR = 2.0  # s


def knock_over(trial: TrialRun) -> None:
    """Kick each robot, ever harder, until it falls. Half of them are walking.

    Each is damped where the supervisor would latch its fault, and lies until it is still.
    """
    character, robot, random = trial.character, trial.robot, trial.random
    count, height = robot.count, character.standing_height
    trial.walk(0.5 * character.commands.velocity[0, 1], np.arange(count) % 2 == 1)
    way, kick = random.uniform(0, 2 * np.pi, count), np.zeros(count)
    for _ in range(_MOST_KICKS):
        for _ in ticks(_KICK_EVERY):
            trial.step()
            low = trial.controller.estimate.position[:, 2] < COLLAPSED_HEIGHT * height
            trial.powered &= ~low & (robot.torso().rotation[:, 2, 2] > math.cos(FALLEN_TILT))
        if not trial.powered.any():
            break
        kick += random.uniform(*_KICK, count) * math.sqrt(GRAVITY * height)
        push = np.column_stack([np.cos(way), np.sin(way), 0 * way])
        robot.push(push * (kick * trial.powered)[:, None])
    trial.command.walk[:], trial.command.velocity[:] = False, 0
    trial.permit, trial.powered[:] = Permit(drive=False), True
    trial.run(_LIES_FOR)


def get_up(trial: TrialRun) -> tuple[Array, list[str]]:
    """Ask every robot to rise, once. Returns the seconds that each took, and why it failed if so.

    Its controller must then balance it for two seconds. With no policies, it is enough that it
    reaches the moment at which one would take over.
    """
    character, controller, count = trial.character, trial.controller, trial.robot.count
    limit, power = rising_limit(character), controller.power
    seconds, failures = np.full(count, np.nan), [""] * count
    standing_up, balanced, start = np.zeros(count), np.zeros(count), trial.time

    def conclude(robots: Array, why: str | list[str] = "", ago: float = 0.0) -> None:
        for at in np.flatnonzero(robots & np.isnan(seconds)).tolist():
            seconds[at] = trial.time - start - ago
            failures[at] = why if isinstance(why, str) else why[at]

    trial.permit = Permit(drive=True, walk=False, arm=True, rise=True)
    while np.isnan(seconds).any():
        trial.step()
        torso, risen = trial.robot.torso(), power.risen
        standing_up += TICK * (risen & ~controller.armed)
        balanced += TICK * controller.armed
        refused, unready = controller.rise.objection, controller.stand_up.unready
        conclude(controller.rise.given_up, refused)
        conclude(
            ~risen & (trial.time - start > limit), [why or "he is too slow" for why in refused]
        )
        conclude(risen & (torso.rotation[:, 2, 2] < math.cos(FALLEN_TILT)), "he falls again")
        conclude(risen & np.array([bool(why) for why in unready]), unready)
        conclude(standing_up > ARMING_LIMIT, "he does not settle upright")
        conclude(controller.armed & fallen(character, torso), "he falls under his controller")
        if controller.law.skills:
            conclude(balanced >= _BALANCED_FOR, ago=_BALANCED_FOR)
        else:
            conclude(controller.stand_up.share > 0)
    return seconds, failures


def measure_rising(trial: TrialRun) -> dict[str, Any]:
    """The figures of one fall and one attempt for each robot."""
    knock_over(trial)
    robot = trial.robot
    sides = np.array([side_under(up) for up in robot.torso().rotation[:, 2]])
    before = robot.temperature.copy()
    seconds, failures = get_up(trial)
    up = np.array([not failure for failure in failures])
    played = trial.controller.rise.played[up]
    return {
        "landings": robot.count,
        "got_up": float(up.mean()),
        "balanced_by_controller": bool(trial.controller.law.skills),
        "landed_on": {side: int(count) for side, count in Counter(sides.tolist()).most_common()},
        "got_up_from": {side: float(up[sides == side].mean()) for side in sorted(set(sides))},
        "motions_played": {str(n): int((played == n).sum()) for n in np.unique(played)},
        "median_seconds": float(np.median(seconds[up])) if up.any() else None,
        "longest_seconds": float(seconds[up].max()) if up.any() else None,
        "most_heating_c": float((robot.temperature - before).max()),
        "failures": dict(Counter(filter(None, failures)).most_common(10)),
    }


def rising_trial(series: Series, count: int = LANDINGS) -> TrialRun:
    return series.trial(count, TIMESTEP)

"""Trials of whole-body clips: each robot stands, plays one routine, and stands again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olaf_animation.legs import Legs
from olaf_core import Array
from olaf_motion.footwork.routine import Routine
from olaf_policy.skills import HUB
from olaf_policy.skills.clip import ClipSkill
from olaf_sim.closed_loop import ClosedLoop
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series

BARS = {"completed": Bar("≥", 0.98), "unseen_completed": Bar("≥", 0.9)}

AFTER = 1.5  # s for which he must go on standing


@dataclass
class Plays:
    """One value for each robot."""

    completed: Array  # the tracker had him to the last frame with no help, and he stayed standing
    fell: Array
    joint_error: Array  # rad, the mean while it had him
    contact_match: Array


class Scorer:
    """Call `watch` after every step of the loop, and `plays` at the end."""

    def __init__(self, loop: ClosedLoop) -> None:
        self._loop = loop
        self._names = np.array([skill.name for skill in loop.reference.skills])
        self._ticks, self._error, self._agrees = np.zeros((3, loop.robot.count))

    @property
    def skills(self) -> Array:
        """The name of the one that has each robot."""
        return self._names[self._loop.reference.active]

    def watch(self) -> None:
        loop = self._loop
        tracked = (self.skills == ClipSkill.name) & ~loop.fell
        self._ticks += tracked
        self._error += tracked * np.abs(loop.joint_error).mean(1)
        self._agrees += tracked * (loop.robot.engine.feet_down == loop.reference.contact).mean(1)

    def plays(self, failed: Array) -> Plays:
        """`failed` says whose clip did not play to its end."""
        loop, ticks = self._loop, np.maximum(self._ticks, 1)
        completed = ~(failed | loop.fell) & (loop.recoveries == 0) & (self.skills == HUB)
        return Plays(completed, loop.fell, self._error / ticks, self._agrees / ticks)


def play(series: Series, routines: Sequence[Routine], timestep: float = 0.004) -> Plays:
    """The legs alone, with the neck and the show functions at rest."""
    trial, players = series.trial(len(routines), timestep), [Legs() for _ in routines]
    scorer, failed, ended = Scorer(trial), np.zeros(len(routines), dtype=bool), 0.0
    for legs, routine in zip(players, routines, strict=True):
        legs.request(routine)
    while trial.time < ended + AFTER:
        trial.command.footwork[:] = 0
        for robot, (legs, skill) in enumerate(zip(players, scorer.skills, strict=True)):
            failed[robot] |= bool(legs.advance(trial.time, skill))
            trial.command.footwork[robot : robot + len(legs.frame)] = legs.frame
        ended = trial.time if any(legs.busy for legs in players) else ended
        trial.step()
        scorer.watch()
    return scorer.plays(failed)

"""Following random commands."""

from dataclasses import dataclass

import numpy as np

from olaf_core import TICK, Array
from olaf_core.rotations import heading, turn
from olaf_sim.closed_loop import ticks
from olaf_training.sampling import assign, uniform_commands
from olaf_training.trials.trial import Series, TrialRun


class RandomCommands:
    """Gives each robot a new command, drawn evenly from its whole ranges, every 1 to 4 s."""

    def __init__(self, trial: TrialRun) -> None:
        self._trial = trial
        self._due = np.zeros(trial.robot.count)

    def tick(self, walk: bool) -> None:
        trial = self._trial
        self._due -= TICK
        ids = np.flatnonzero(self._due <= 0)
        if len(ids):
            assign(
                trial.command, ids, uniform_commands(trial.character, walk, len(ids), trial.random)
            )
            self._due[ids] = trial.random.uniform(1, 4, len(ids))


@dataclass
class Following:
    """Arrays are [tick, robot, ...]."""

    error: Array  # degrees, absolute, of each body joint
    contact_agrees: Array
    estimate_error: Array  # m/s
    temperature: Array  # °C
    falls: int
    recoveries: int

    @property
    def estimate_rms(self) -> float:
        return float(np.sqrt(np.square(self.estimate_error).sum(-1).mean()))


def follow_random_commands(series: Series, walk: bool, count: int, seconds: float) -> Following:
    trial, rows = series.trial(count), []
    commands, robot = RandomCommands(trial), trial.robot
    for _ in ticks(seconds):
        commands.tick(walk)
        trial.step()
        estimate, truth = trial.controller.estimate, robot.torso()
        # Each in its own heading, since the heading of `odom` is arbitrary.
        estimated = turn(estimate.velocity, -heading(estimate.rotation))
        miss = estimated - turn(truth.velocity, -heading(truth.rotation))
        agrees = robot.engine.feet_down == trial.reference.contact
        rows.append((np.degrees(np.abs(trial.joint_error)), agrees, miss, robot.temperature.copy()))
    error, agrees, miss, temperature = map(np.array, zip(*rows, strict=True))
    return Following(
        error, agrees, miss, temperature, int(trial.fell.sum()), int(trial.recoveries.sum())
    )

"""Trials of skating, for the acceptance test and for `olaf eval skating`."""

from dataclasses import dataclass

import numpy as np

from olaf_core import TICK, Array
from olaf_core.rotations import heading, turn, wrap
from olaf_sim.closed_loop import ticks
from olaf_training.sampling import assign, training_commands
from olaf_training.trials.trial import Series, TrialRun

FRICTION = (0.3, 1.0)  # of the floors, which are spread evenly over this range
SETTLE = 5.0  # s from standing to a steady glide
# Forward speed and turn, as shares of the character's ranges. A negative share is of the lower end.
COMMANDS = ((0.25, 0), (0.5, 0), (0.75, 0), (1, 0), (-0.75, 0), (0.5, 0.8), (0.5, -0.8))

_COMMAND_TIME = 4.0  # s, on average
_STOP_SHARE = 0.25  # of the commands
_AT_REST = 0.05  # m/s


def on_floors(series: Series, count: int, each: int | None = None) -> TrialRun:
    """A trial whose robots, in groups of `each`, cover the range of `FRICTION`."""
    each = each or count
    friction = np.tile(np.linspace(*FRICTION, each), count // each)
    return series.trial(count, surroundings={"friction": friction})


@dataclass
class Held:
    asked: Array  # [command, forward and turn]
    made: Array  # the same, true and averaged over robots and time
    falls: int

    @property
    def errors(self) -> Array:
        """Relative to what was asked, and zero where nothing was."""
        asked = np.where(self.asked == 0, np.inf, self.asked)
        return np.abs((self.made - self.asked) / asked)

    @property
    def error(self) -> float:
        return float(self.errors.max())


def hold_speeds(series: Series, each: int = 4, seconds: float = 6.6) -> Held:
    """Each of `COMMANDS`, from standing."""
    low, high = series.motions.character.commands.velocity[[0, 2]].T
    asked = np.abs(COMMANDS) * np.where(np.array(COMMANDS) < 0, low, high)
    trial = on_floors(series, each * len(asked), each)
    trial.command.walk[:] = True
    trial.command.velocity[:, [0, 2]] = asked.repeat(each, 0)
    trial.run(SETTLE)
    travel = np.zeros((trial.robot.count, 2))
    for _ in ticks(seconds):
        before = trial.robot.torso()
        trial.step()
        after, yaw = trial.robot.torso(), heading(before.rotation)
        travel[:, 0] += turn(after.position - before.position, -yaw)[:, 0]
        travel[:, 1] += wrap(heading(after.rotation) - yaw)
    return Held(asked, travel.reshape(-1, each, 2).mean(1) / seconds, int(trial.fell.sum()))


@dataclass
class Roamed:
    falls: int
    stood: float  # share of the time in which he stood


def roam(series: Series, count: int, seconds: float, stops: bool = True) -> Roamed:
    """Random commands from the whole ranges, neck included, at random moments."""
    trial, stood = on_floors(series, count), 0.0
    for tick in ticks(seconds):
        ids = np.flatnonzero(trial.random.random(count) < (TICK / _COMMAND_TIME if tick else 1))
        command = training_commands(trial.character, True, len(ids), trial.random)
        command.walk = trial.random.random(len(ids)) >= _STOP_SHARE * stops
        assign(trial.command, ids, command)
        trial.step()
        stood += float(np.mean(~trial.controller.walking))
    return Roamed(int(trial.fell.sum()), stood / len(ticks(seconds)))

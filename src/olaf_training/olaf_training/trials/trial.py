"""Full simulated robots under the robot's own controller, watched through ground truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from olaf_animation.library import Library
from olaf_core import Array
from olaf_policy.controller import Controller
from olaf_policy.observation import KINDS, Kind
from olaf_policy.reference import Motions
from olaf_sim import Simulator
from olaf_sim.closed_loop import ClosedLoop
from olaf_sim.puppeteered import Rehearsal
from olaf_sim.robot import SimulatedRobot

TIMESTEP = 0.002  # s
SETTLE = 2.0  # s from standing to a steady walk

_ALL = slice(None)


@dataclass
class Series:
    """What a series of trials has in common."""

    motions: Motions
    policies: Path | None = None
    seed: int = 0
    trials: int = 0
    sim: Simulator = "mujoco"
    kinds: tuple[Kind, ...] = KINDS  # the policies to load; see `Controller`
    step_out: bool = True
    threads: int = 1  # of the physics

    def trial(self, count: int, timestep: float = TIMESTEP, governed: bool = False) -> "Trial":
        """The governor is off unless asked for, so that the policies get the whole command."""
        self.trials += 1
        # Training seeds are the numbers s + 10⁶ n with far smaller n, so none equals this.
        return Trial(self, count, timestep, governed, 2**100 + self.seed * 1000 + self.trials)

    def rehearsal(self, count: int = 1, library: Library | None = None) -> Rehearsal:
        """A trial with the governor on, and with teleop, animation and voice."""
        trial = self.trial(count, governed=True)
        return Rehearsal(trial, trial.random.integers(2**31, size=count).tolist(), library)


class Trial(ClosedLoop):
    """A closed loop with a generator of its own for commands and pushes."""

    def __init__(
        self, series: Series, count: int, timestep: float, governed: bool, seed: int
    ) -> None:
        character = series.motions.character
        self.random = np.random.default_rng([seed, 1])
        robot = SimulatedRobot(
            character, seed, count=count, timestep=timestep, sim=series.sim, threads=series.threads
        )
        controller = Controller(
            character,
            series.policies,
            count=count,
            motions=series.motions,
            governed=governed,
            kinds=series.kinds,
            step_out=series.step_out,
        )
        super().__init__(robot, controller)

    def walk(self, forward: float, robots: Array | slice = _ALL) -> None:
        self.command.walk[robots] = True
        self.command.velocity[robots, 0] = forward

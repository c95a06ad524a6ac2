"""Full simulated robots under the robot's own controller, watched through ground truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from olaf_animation.library import Library
from olaf_core import Array
from olaf_policy.controller import Controller
from olaf_policy.controllers import DEFAULT
from olaf_policy.reference import Motions
from olaf_sim import Simulator
from olaf_sim.closed_loop import ClosedLoop
from olaf_sim.puppeteered import Rehearsal
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import Variation, training_variation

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
    kinds: tuple[str, ...] | None = None  # the policies to load; see `Controller`
    step_out: bool = True
    gaits: bool = False  # whether he can change his gait
    threads: int = 1  # of the physics
    variation: Variation | None = None  # by default all of training's
    stream: int = 0  # series that differ in this draw other robots and commands
    law: str = DEFAULT  # see `Controller`

    def trial(
        self,
        count: int,
        timestep: float = TIMESTEP,
        governed: bool = False,
        surroundings: Mapping[str, ArrayLike] | None = None,
    ) -> "TrialRun":
        """The governor is off unless asked for, so that the policies get the whole command.

        `surroundings` take the place of those that are drawn; see `SimulatedRobot.surround`.
        """
        self.trials += 1
        # Training seeds are the numbers s + 10⁶ n with far smaller n, so none equals this.
        seed = 2**100 + (self.stream << 40) + self.seed * 1000 + self.trials
        return TrialRun(self, count, timestep, governed, seed, surroundings or {})

    def rehearsal(self, count: int = 1, library: Library | None = None) -> Rehearsal:
        """A trial with the governor on, and with teleop, animation and voice."""
        trial = self.trial(count, governed=True)
        return Rehearsal(trial, trial.random.integers(2**31, size=count).tolist(), library)


class TrialRun(ClosedLoop):
    """A closed loop with a generator of its own for commands and pushes."""

    def __init__(
        self,
        series: Series,
        count: int,
        timestep: float,
        governed: bool,
        seed: int,
        surroundings: Mapping[str, ArrayLike],
    ) -> None:
        character = series.motions.character
        self.random = np.random.default_rng([seed, 1])
        robot = SimulatedRobot(
            character,
            seed,
            count=count,
            timestep=timestep,
            variation=series.variation or training_variation(character),
            sim=series.sim,
            threads=series.threads,
        )
        robot.surround(None, **surroundings)
        controller = Controller(
            character,
            series.policies,
            count=count,
            motions=series.motions,
            governed=governed,
            kinds=series.kinds,
            step_out=series.step_out,
            gaits=series.gaits,
            law=series.law,
        )
        super().__init__(robot, controller)

    def walk(self, forward: float, robots: Array | slice = _ALL) -> None:
        self.command.walk[robots] = True
        self.command.velocity[robots, 0] = forward

"""Full simulated robots under the robot's own controller, watched through ground truth."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Command
from olaf_motion.standing import neutral_pose
from olaf_policy.controller import Controller
from olaf_policy.observation import KINDS, Kind
from olaf_policy.reference import Motions
from olaf_show.controller import ShowController
from olaf_sim import Simulator
from olaf_sim.robot import SimulatedRobot
from olaf_training.falls import fallen

TIMESTEP = 0.002  # s
SETTLE = 2.0  # s from standing to a steady walk

_ALL = slice(None)


def ticks(seconds: float) -> range:
    return range(round(seconds / TICK))


@dataclass
class Bench:
    """What a series of trials has in common."""

    motions: Motions
    policies: Path | None = None
    seed: int = 0
    trials: int = 0
    sim: Simulator = "mujoco"
    kinds: tuple[Kind, ...] = KINDS  # the policies to load; see `Controller`
    threads: int = 1  # of the physics

    def trial(self, count: int, timestep: float = TIMESTEP, governed: bool = False) -> "Trial":
        """The governor is off unless asked for, so that the policies get the whole command."""
        self.trials += 1
        # Training seeds are the numbers s + 10⁶ n with far smaller n, so none equals this.
        return Trial(self, count, timestep, governed, 2**100 + self.seed * 1000 + self.trials)


class Trial:
    """The robots start standing. Change `command` and `show`, and call `step`.

    As among the nodes, `show` drives the very next step, and `command` the one after it.
    """

    def __init__(
        self, bench: Bench, count: int, timestep: float, governed: bool, seed: int
    ) -> None:
        self.character = character = bench.motions.character
        self.random = np.random.default_rng([seed, 1])
        self.robot = SimulatedRobot(
            character, seed, count=count, timestep=timestep, sim=bench.sim, threads=bench.threads
        )
        self.robot.reset(neutral_pose(character))
        self.controller = Controller(
            character,
            bench.policies,
            count=count,
            motions=bench.motions,
            governed=governed,
            kinds=bench.kinds,
        )
        self.reference = self.controller.tracker.reference
        self.command = Command.still(character, count)
        self.show_controller = ShowController(character)
        self.show = np.tile(character.show.home, (count, 1))  # rad, of the joints
        self.resting = False
        self.fell = np.zeros(count, dtype=bool)
        self._body = slice(0, len(character.body))
        self._decide()

    def step(self, watch: Callable[[], None] | None = None) -> None:
        """One tick, after which reference, estimate and truth are of the same moment."""
        self.robot.step(self._targets.joined(self.show_controller.targets(self.show)), watch)
        self.fell |= fallen(self.character, self.robot.torso())
        self._decide()

    @property
    def joint_error(self) -> Array:
        """rad, the true angles of the body's joints less the reference's."""
        return self.robot.position[:, self._body] - self.reference.pose.joints

    def walk(self, forward: float, robots: Array | slice = _ALL) -> None:
        self.command.walk[robots] = True
        self.command.velocity[robots, 0] = forward

    def run(self, seconds: float) -> None:
        for _ in ticks(seconds):
            self.step()

    def _decide(self) -> None:
        measured = self.robot.measure().of(self._body)
        self._targets = self.controller.step(measured, self.command, self.resting)

"""The robot's controller: the tracker, driven by whichever policy is in charge."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Command, Measurement, Targets, TorsoState
from olaf_policy.observation import KINDS, Kind
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_policy.rest import Rest
from olaf_policy.skills import installed_skills
from olaf_policy.stand_up import StandUp
from olaf_policy.tracker import Tracker
from olaf_thermal.governor import Governor


class Controller:
    """It starts standing. Pass `motions` to share them between controllers.

    Under a skill that `kinds` leaves out, he follows the reference with no policy to balance him.
    Without `step_out`, no skill interrupts another.
    """

    def __init__(
        self,
        character: Character,
        policies: Path | None = None,
        *,
        count: int = 1,
        motions: Motions | None = None,
        governed: bool = True,
        kinds: tuple[Kind, ...] = KINDS,
        step_out: bool = True,
    ) -> None:
        self._governed = governed
        self.character, self._count = character, count
        self.policies = load_policies(character, policies, kinds)
        # By skill: the skill whose policy it runs, which is itself or its stand-in.
        self._runs = {
            name: runs
            for name, skill in installed_skills().items()
            if (runs := name if name in self.policies else skill.stand_in) in self.policies
            and (step_out or not skill.interrupts)
        }
        skills = [n for n, skill in installed_skills().items() if skill.required or n in self._runs]
        self.tracker = Tracker(motions or Motions(character), count, skills)
        self.rest = Rest(character, count)
        self.stand_up = StandUp(character, self.rest, count)
        self.governor = Governor(character, count)
        self.reset()

    def reset(self) -> None:
        """Forget everything: he is standing still, at the origin of `odom`."""
        self.tracker.reset(np.arange(self._count), Command.still(self.character, self._count))
        self.rest.reset()
        self.stand_up.reset()
        self._arm = self._resting = False
        self.governor.reset()

    def step(
        self,
        measured: Measurement,
        command: Command,
        rest: bool = False,
        *,
        drive: bool = True,
        arm: bool = False,
    ) -> Targets:
        """One tick. `measured` and the result hold the body joints.

        With `rest` he ignores the command: he stops, straightens up and sits down. Without `drive`
        he goes limp, and stays so until `arm`, which is to be held until he is `armed`.
        """
        stand_up = self.stand_up
        if not drive or (arm and not self._arm):
            stand_up.let_go(np.arange(self._count))
            self.rest.reset()
        self._arm, self._resting = arm and drive, rest
        command = self._allowed(command, (stand_up.share == 1) & (not rest))
        eased = self.governor.govern(measured, command)
        command = eased if self._governed else command
        measured = replace(measured, temperature=self.governor.temperature)
        if len(held := np.flatnonzero(stand_up.share == 0)):
            # The policy will start from a standstill, whatever it was doing when it let go.
            self.tracker.reference.reset(held, Command.still(self.character, len(held)))
        self.tracker.sense(measured, command, (stand_up.share == 1) & ~self.rest.begun)
        stand_up.update(measured, self.tracker.estimator, begin=self._arm)
        action = np.zeros_like(measured.position)
        for skill, robots in self.tracker.reference.in_charge():
            if (runs := self._runs.get(skill.name)) and (
                rows := robots & (stand_up.share > 0)
            ).any():
                policy = self.policies[runs]
                blocks = (name for name, _ in policy.metadata.contract.observation)
                action[rows] = policy(self.tracker.observation(runs, blocks)[rows])
        targets = stand_up.apply(measured, self.tracker.targets(action))
        unbalanced = (stand_up.share == 0) & ~stand_up.limp & ~self.rest.begun
        if rest and unbalanced.any():
            self.rest.take_from_hold(unbalanced, targets, stand_up.depth)
        return self.rest.apply(rest & ~self.walking & (stand_up.share == 1), targets)

    @property
    def armed(self) -> Array:
        """Whether the policies have him, from the end of a stand-up until he is sat down."""
        return self.stand_up.armed & ~self.rest.begun

    @property
    def lifted(self) -> Array:
        return self.stand_up.lifted & ~self.rest.begun

    @property
    def rested(self) -> Array:
        """Whether a rest has nothing more to do."""
        return self.rest.done | (self.stand_up.limp & self._resting)

    @property
    def walking(self) -> Array:
        return self.tracker.reference.walking

    @property
    def estimate(self) -> TorsoState:
        return self.tracker.estimator.state

    def _allowed(self, command: Command, robots: Array) -> Command:
        """The command for `robots`, and standing still for the others."""
        if robots.all():
            return command
        kept = robots[:, None]
        return Command(
            command.walk & robots,
            command.velocity * kept,
            command.neck * kept,
            command.torso * kept,
        )

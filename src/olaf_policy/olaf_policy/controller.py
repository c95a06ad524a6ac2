"""The robot's controller: the tracker, a control law, and arming and resting around them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.signals import Command, Measurement, Targets, TorsoState
from olaf_motion.style import gait_names, style_path
from olaf_policy.blockage import Blockage
from olaf_policy.controllers import DEFAULT, Setup, law_named
from olaf_policy.power.machine import Power
from olaf_policy.power.rise_file import load_rise, unfitness
from olaf_policy.reference import Motions
from olaf_policy.skills import runnable_skills
from olaf_policy.tracker import Tracker
from olaf_thermal.governor import Governor

_LEAST_PACE = 0.8  # of the governor, at which a whole-body clip may go on


class Controller:
    """It starts standing. Pass `motions` to share them between controllers.

    Under a skill that `kinds` leaves out, he follows the reference with no policy to balance him.
    Without `step_out`, no skill interrupts another. Only with `gaits` can he change his gait.
    `law` names one of `olaf_policy.controllers`.
    """

    def __init__(
        self,
        character: Character,
        policies: Path | None = None,
        *,
        count: int = 1,
        motions: Motions | None = None,
        governed: bool = True,
        kinds: tuple[str, ...] | None = None,
        step_out: bool = True,
        gaits: bool = False,
        law: str = DEFAULT,
    ) -> None:
        self._governed = governed
        self.character, self._count = character, count
        motions, self.gait_names = motions or Motions(character), gait_names(character)
        self.law = law_named(law)(Setup(character, motions, count, policies, kinds, gaits))
        self.policies = self.law.policies
        skills = runnable_skills(character, self.law.skills, step_out)
        self._gaits = {0: style_path(character).stem} | self.law.gaits  # by `Command.gait`
        others = {number: motions.of(name) for number, name in self._gaits.items() if number}
        self.tracker = Tracker(motions, count, skills, others)
        self.power = Power(character, count)
        self.stand_up, self.rest = self.power.stand_up, self.power.rest
        self.rise, self.rise_unfit = self.power.rise, ""  # why a real robot must not get up
        try:
            rise = load_rise(character, policies)
        except OlafError as error:  # he can do all else without
            self.rise.learn((), str(error))
        else:
            self.rise.learn(rise.motions)
            self.rise_unfit = unfitness(character, rise)
        self.governor = Governor(character, count)
        self.blockage = Blockage(character, count)
        self.reset()

    def reset(self) -> None:
        """Forget everything: he is standing still, at the origin of `odom`."""
        self.tracker.reset(np.arange(self._count), Command.still(self.character, self._count))
        self._gait = np.zeros(self._count, dtype=int)
        self.power.reset()
        self.governor.reset()
        self.blockage.reset()
        self.law.reset()

    def step(
        self,
        measured: Measurement,
        command: Command,
        rest: bool = False,
        *,
        drive: bool = True,
        arm: bool = False,
        rise: bool = False,
    ) -> Targets:
        """One tick. `measured` and the result hold the body joints.

        With `rest` he ignores the command: he stops, straightens up and sits down. Without `drive`
        he goes limp, and stays so until `arm`, which is to be held until he is `armed`. With `rise`
        as well, he first gets up from the floor.
        """
        power, tracker = self.power, self.tracker
        power.permit(drive, arm, rest, rise)
        command = self._allowed(command, power.commanded)
        eased = self.governor.govern(measured, command)
        if self._governed:  # footwork cannot be eased, so hot legs do not begin it, or else end it
            pace = self.governor.pace
            command = eased.footwork_only_for(np.where(self.walking, pace > _LEAST_PACE, pace == 1))
        self._gait = command.gait * np.isin(command.gait, list(self._gaits))
        command = replace(command, gait=self._gait)
        command = self.blockage.allowed(command, tracker.reference.command.velocity, self.estimate)
        measured = replace(measured, temperature=self.governor.temperature)
        if len(held := np.flatnonzero(self.stand_up.share == 0)):
            # The policy will start from a standstill, whatever it was doing when it let go.
            tracker.reference.reset(held, Command.still(self.character, len(held)))
        tracker.sense(measured, self.law.allowed(command), power.may_step)
        power.update(measured, tracker.estimator)
        balancing = self.law.targets(tracker, self.stand_up.share > 0)
        return power.apply(measured, balancing, self.walking)

    def gait(self, robot: int = 0) -> str:
        """The name of the gait that he walks in, or will from the next double support."""
        return self._gaits[self._gait[robot]]

    @property
    def armed(self) -> Array:
        return self.power.armed

    @property
    def lifted(self) -> Array:
        return self.power.lifted

    @property
    def rested(self) -> Array:
        return self.power.rested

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
        return replace(
            command.footwork_only_for(robots),
            walk=command.walk & robots,
            velocity=command.velocity * kept,
            neck=command.neck * kept,
            torso=command.torso * kept,
        )

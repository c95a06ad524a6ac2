"""Walking with no training, after THOR's controller (Hopkins et al.). docs/model-based.md has more.

Each tick: `preview` looks up the reference and the `plan`, `sensing` predicts the state, `stepping`
moves the next footstep, `tracking` sets the parts' goals, and `joints` and `whole_body` turn those
into angles, speeds and torques. All of it is for the moment at which the targets will act.
"""

import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.errors import OlafError
from olaf_core.signals import Command, Targets
from olaf_motion.kinematics import Kinematics
from olaf_motion.style import gait_names, style_path
from olaf_policy.controllers.dcm.joints import JointSolver
from olaf_policy.controllers.dcm.preview import Previewer
from olaf_policy.controllers.dcm.sensing import sense
from olaf_policy.controllers.dcm.stepping import Stepper
from olaf_policy.controllers.dcm.tracking import DcmTracker
from olaf_policy.controllers.dcm.whole_body import Problem
from olaf_policy.controllers.law import ControlLaw, Setup
from olaf_policy.reference import Reference
from olaf_policy.skills.walk import Walk
from olaf_policy.tracker import Tracker

DELAY = 0.026  # s from a measurement until its targets act, before the actuators' own delay
DEADLINE = TICK / 2  # s of processor time for one QP, which takes about 0.2 ms
MISSES = 3  # QPs with no answer in time, after which he is stopped
_FORGIVEN = 0.25  # of a miss, for each good answer
# Changing speed may move the centre of pressure this share of the way to a sole's edge.
_ACCELERATION_SHARE = 0.2
_TURN_ACCELERATION = 1.5  # rad/s²
_LONGEST_STOP = 1.2  # s from the highest speed to none, whatever those two allow
_SLIDING = 0.5  # rad/s at which a joint's static friction is mostly made up for


class Dcm(ControlLaw):
    """A QP with no answer in time leaves the last good torques in force.

    After `MISSES` of them he is brought to a stand, on the QP without its inequalities for as long
    as it fails, and `failure` has the supervisor sit him down.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        character, count = setup.character, setup.count
        if not Walk.suits(character):
            raise OlafError(f"the controller dcm takes steps, and {character.name} cannot walk")
        self.skills, self.clock = ("stand", "walk"), time.thread_time
        gaits = [setup.motions]
        for number, name in enumerate(gait_names(character) if setup.gaits else (), start=1):
            if name != style_path(character).stem:
                with suppress(OlafError):  # `olaf check` says what is wrong with a gait
                    gaits.append(setup.motions.of(name))
                    self.gaits[number] = name
        actuators = character.body.actuators
        self._delay = DELAY + float(np.mean([each.delay for each in actuators]))
        self._gain, self._damping_gain, self._static, self._viscous = np.array(
            [(a.gain, a.damping_gain, *a.felt_friction) for a in actuators]
        ).T
        self._kinematics, self._mass = Kinematics(character), character.mass
        lean = _ACCELERATION_SHARE * self._kinematics.corners[0, 0, :2] / character.standing_height
        self._ranges = character.commands.velocity.T
        stopping = np.abs(self._ranges).max(0) / _LONGEST_STOP
        self._most_change = np.maximum([*GRAVITY * lean, _TURN_ACCELERATION], stopping) * TICK
        self._previewer, self._stepper = Previewer(gaits), Stepper(character, count)
        self._tracker = DcmTracker(character, count, self._delay)
        self._solver = JointSolver(character, count, self._delay)
        self._velocity = np.zeros((count, 3))  # the command, as far as it has been allowed
        self._lead = np.zeros(count)  # s of the gait by which the preview is ahead
        self._torque = np.zeros((count, len(actuators)))  # the last good answer
        self._pushes = np.zeros((count, 2, 3))  # m/s² of the centre of mass, the newest first
        self._misses = np.zeros(count)

    def reset(self) -> None:
        self._stepper.reset()
        self._forget(np.arange(len(self._misses)))

    def allowed(self, command: Command) -> Command:
        """His speed changes no faster than his soles can push, and he walks until it is zero."""
        walk = command.walk & np.array([not failure for failure in self.failure])
        asked = np.nan_to_num(command.velocity, posinf=0, neginf=0).clip(*self._ranges)
        most = self._most_change
        self._velocity = (asked * walk[:, None]).clip(self._velocity - most, self._velocity + most)
        return replace(command, walk=walk | self._velocity.any(1), velocity=self._velocity.copy())

    def targets(self, tracker: Tracker, robots: Array) -> Targets:
        targets = tracker.targets(np.zeros(self._torque.shape))  # the reference's own set points
        if not robots.all():
            self._forget(np.flatnonzero(~robots))
        if not robots.any():
            return targets
        reference = tracker.reference
        # A walk that is asked for starts with its first phase where the targets act.
        starting = reference.began & reference.walking & ~reference.interrupted
        self._lead = np.where(reference.walking & ~reference.began, self._lead, self._delay)
        ahead = self._previewer.look(reference, lead := self._lead * ~starting)
        pushed = self._pushes.mean(1)
        now = sense(self._kinematics, tracker.estimator, reference.path, pushed, self._delay)
        footing = self._stepper.step(ahead, now, reference.contact)
        self._solver.prepare(ahead, now, self._tracker.goals(ahead, now, footing))
        self._pushes[:, 1] = self._pushes[:, 0]
        for robot in np.flatnonzero(robots).tolist():
            position, speeds, problem = self._solver.solve(robot)
            friction = self._viscous * speeds + self._static * np.tanh(speeds / _SLIDING)
            targets.position[robot] = position
            targets.velocity[robot] = speeds * self._damping_gain / self._gain
            targets.torque[robot] = (self._answer(robot, problem) + friction) / self._gain
        self._keep_time(reference, lead, footing.pace)
        return targets

    def _answer(self, robot: int, problem: Problem) -> Array:
        start = self.clock()
        answer = problem.solve()
        late = self.clock() - start > DEADLINE
        if answer is None or late:
            self._misses[robot] = min(self._misses[robot] + 1, MISSES)
            if self._misses[robot] < MISSES:
                return self._torque[robot]
            why = "ran late" if late else "found no answer"
            self.failure[robot] = self.failure[robot] or f"the whole-body QP {why}"
            answer = problem.relaxed()
        else:
            self._misses[robot] = max(self._misses[robot] - _FORGIVEN, 0)
        self._torque[robot] = problem.torque(answer)
        self._pushes[robot, 0] = problem.force(answer) / self._mass - [0, 0, GRAVITY]
        return self._torque[robot]

    def _keep_time(self, reference: Reference, lead: Array, pace: Array) -> None:
        """The preview moves on at `pace`, and the reference's phase follows it a delay later."""
        rate = lead / self._delay
        self._lead = lead + TICK * (pace - rate)
        for skill in reference.skills:
            if isinstance(skill, Walk):
                skill.rate = rate

    def _forget(self, ids: Array) -> None:
        """These robots are limp or held by stiff PD, and start afresh when they are handed over."""
        self._tracker.reset(ids)
        self._solver.reset(ids)
        self._velocity[ids] = self._torque[ids] = self._pushes[ids] = self._misses[ids] = 0
        for robot in ids:
            self.failure[robot] = ""


LAW = Dcm

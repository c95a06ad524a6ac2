"""Simulated robots under the nodes' own step objects, with no ROS. Films and trials run on this."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np

from olaf_core import TICK, Array
from olaf_core.character import Character, JointGroup
from olaf_core.rotations import to_quaternion
from olaf_core.signals import Command, Measurement, Permit, Pose, TorsoState
from olaf_motion.standing import neutral_pose
from olaf_policy.controller import Controller
from olaf_policy.step import PolicyStep
from olaf_safety.step import Heard, SupervisorStep
from olaf_show.controller import ShowController
from olaf_sim.robot import SimulatedRobot

# Both are passed before head, torso, upper legs or arms can reach the floor, which is the
# paper's test, and they need no collision checks. The supervisor's own test comes later.
_LOWEST = 0.7  # of the standing height
_UPRIGHT = 0.8  # cosine of the tilt, 37°


def fallen(character: Character, torso: TorsoState, ground: Array | float = 0.0) -> Array:
    """What counts as a fall in training and in evaluation, judged on the true state."""
    high = torso.position[:, 2] - ground > _LOWEST * character.standing_height
    return ~(high & (torso.rotation[:, 2, 2] > _UPRIGHT))


def ticks(seconds: float) -> range:
    return range(round(seconds / TICK))


class ClosedLoop:
    """The robots start in `pose`, by default standing. Change `command` and `show`, and `step`.

    As among the nodes, `show` drives the very next step, and `command` the one after it.
    A `supervisor` watches the first robot and sets `permit`; without one, the caller may.
    """

    def __init__(
        self,
        robot: SimulatedRobot,
        controller: Controller,
        supervisor: SupervisorStep | None = None,
        pose: Pose | None = None,
    ) -> None:
        self.robot, self.controller, self.supervisor = robot, controller, supervisor
        self.character = character = controller.character
        self.policy, self.show_controller = PolicyStep(controller), ShowController(character)
        self.reference = controller.tracker.reference
        self.command = Command.still(character, robot.count)
        self.show = np.tile(character.show.home, (robot.count, 1))  # rad, of the joints
        self.permit = Permit(drive=pose is None)
        self.powered = np.ones(robot.count, dtype=bool)  # the others damp, whatever the permit
        self.fell = np.zeros(robot.count, dtype=bool)
        self.recoveries = np.zeros(robot.count, dtype=int)  # how often a skill interrupted
        self.ticks = 0
        self._body = slice(0, len(character.body))
        robot.reset(pose or neutral_pose(character))
        self._decide()

    @property
    def time(self) -> float:
        return self.ticks * TICK

    @property
    def joint_error(self) -> Array:
        """rad, the true angles of the body's joints less the reference's."""
        return self.robot.position[:, self._body] - self.reference.pose.joints

    def step(self, watch: Callable[[], None] | None = None) -> None:
        """One tick, after which reference, estimate and truth are of the same moment."""
        targets = self._targets.joined(self.show_controller.targets(self.show))
        targets.kp *= self.permit.drive & self.powered[:, None]
        self.robot.step(targets, watch)
        self.ticks += 1
        self.fell |= fallen(self.character, self.robot.torso(), self.robot.engine.ground_height)
        self._decide()

    def run(self, seconds: float) -> None:
        for _ in ticks(seconds):
            self.step()

    def _decide(self) -> None:
        measured = self.robot.measure()
        self.policy.hear(self.permit)
        interrupted = self.reference.interrupted
        self._targets = self.policy.step(measured.of(self._body), self.command)
        self.recoveries += self.reference.interrupted & ~interrupted
        if self.supervisor:
            self.permit = self._supervise(self.supervisor, measured)

    def _supervise(self, supervisor: SupervisorStep, measured: Measurement) -> Permit:
        character = self.character
        show = measured.of(slice(self._body.stop, None))
        supervisor.read_show(_states(character.show, show), self.time)
        heard = Heard(
            time=self.time,
            body=_states(character.body, measured.of(self._body)),
            orientation=to_quaternion(measured.orientation[0]).tolist(),
            policy=self.policy.report(),
            height=self.controller.estimate.position[0, 2],
            asked_to_walk=bool(self.command.walk[0] or self.command.footwork["asked"][0]),
        )
        return supervisor.step(heard)


def _states(joints: JointGroup, measured: Measurement) -> SimpleNamespace:
    return SimpleNamespace(
        epoch=0,
        name=joints.names,
        velocity=measured.velocity[0],
        effort=measured.torque[0],
        temperature=measured.temperature[0],
    )

"""A rehearsal of arming: simulated robots go from the rest pose, with no power, to their policy."""

from typing import NamedTuple

import numpy as np

from olaf_core import TICK, Array
from olaf_core.signals import Permit, Pose, TorsoState
from olaf_hardware.reference import needs_stand, reference_pose
from olaf_motion.kinematics import Kinematics
from olaf_policy.controller import Controller
from olaf_sim.closed_loop import ClosedLoop, fallen, ticks
from olaf_sim.emulation.stand import SupportStand
from olaf_sim.robot import SimulatedRobot

_LIMP_FOR = 0.3  # s, in which he settles on his seat
_TIME_LIMIT = 10.0  # s; standing up takes about five
_BALANCED_FOR = 1.0  # s under the policy
_TOPPLED = 0.8  # cosine of the tilt


class Outcome(NamedTuple):
    """How one robot fared."""

    seconds: float  # until its policy had it, or it failed
    failure: str = ""  # in words for the operator


class SeatedLoop(ClosedLoop):
    """Robots with no power in the rest pose, each on a stand if he cannot sit on the floor."""

    def __init__(self, robot: SimulatedRobot, controller: Controller) -> None:
        character = controller.character
        at_rest = reference_pose(character)
        angles = np.array([[at_rest[name] for name in character.body.names]])
        pose = Pose(np.zeros((1, 3)), np.zeros((1, 3)), angles)
        pose.position[0, 2] = height = -Kinematics(character).corner_heights(pose).min()
        super().__init__(robot, controller, pose=pose)
        count = robot.count * needs_stand(character)
        self.stands = [SupportStand(robot.physics, height) for _ in range(count)]

    def advance(self) -> None:
        """One tick."""
        self.step(self._support if self.stands else None)

    def _support(self) -> None:
        rows = zip(*(field[:, None] for field in vars(self.robot.torso()).values()), strict=True)
        pairs = zip(self.stands, rows, strict=True)
        self.robot.physics.load_torso(np.array([s.wrench(TorsoState(*row)) for s, row in pairs]))


def rehearse_arming(robot: SimulatedRobot, controller: Controller) -> list[Outcome]:
    """Arm each robot of the batch, and let its policy balance it for a second.

    With no policies, it is enough that he reaches the moment at which one would take over.
    """
    character, stand_up = controller.character, controller.stand_up
    loop, count = SeatedLoop(robot, controller), robot.count
    for _ in ticks(_LIMP_FOR):
        loop.advance()
    loop.permit = Permit(drive=True, arm=True)
    outcomes: dict[int, Outcome] = {}
    balanced = np.zeros(count)  # s

    def conclude(robots: Array, seconds: float, failure: str = "") -> None:
        for at in np.flatnonzero(robots).tolist():
            outcomes.setdefault(at, Outcome(seconds, failure))

    for tick in ticks(_TIME_LIMIT):
        loop.advance()
        now, torso = (tick + 1) * TICK, robot.torso()
        balanced += TICK * controller.armed
        conclude(torso.rotation[:, 2, 2] < _TOPPLED, now, "he falls over")
        conclude(controller.armed & fallen(character, torso), now, "he falls under his policy")
        for at, objection in enumerate(stand_up.unready):
            conclude((np.arange(count) == at) & bool(objection), now, objection)
        if controller.law.skills:
            conclude(balanced >= _BALANCED_FOR, now - _BALANCED_FOR)
        else:
            conclude(stand_up.share > 0, now)
        if len(outcomes) == count:
            break
    conclude(np.ones(count), _TIME_LIMIT, "he does not come to rest upright")
    return [outcomes[at] for at in range(count)]

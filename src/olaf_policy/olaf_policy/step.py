"""One tick of the policy node, with no ROS. The node, replay, films and evaluation all call it."""

from dataclasses import dataclass, replace

import numpy as np

from olaf_core.signals import Command, Measurement, Permit, Targets
from olaf_policy import blockage
from olaf_policy.controller import Controller


@dataclass(frozen=True)
class Report:
    """The fields of `PolicyState` that change from tick to tick."""

    skill: str
    remark: str
    blocked: bool
    walking: bool
    rested: bool
    armed: bool
    lifted: bool
    unready: str
    failure: str
    gait: str
    phase: float
    velocity: tuple[float, ...]
    can_rise: bool = False
    cannot_rise: str = ""
    rise_unfit: str = ""
    risen: bool = False


class PolicyStep:
    """Runs the controller on whatever has arrived of its inputs."""

    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.reset()

    def reset(self) -> None:
        self.controller.reset()
        self.permit = Permit()

    def hear(self, permit: Permit | None) -> None:
        """Once a tick, before `step`. Without a permit he stands, powered as before."""
        self.permit = permit or replace(self.permit, walk=False, rest=False)

    def step(self, measured: Measurement, command: Command | None) -> Targets:
        """Without a command he stands still, and keeps his balance."""
        controller, permit = self.controller, self.permit
        command = command or Command.still(controller.character, len(measured.position))
        if not permit.walk:
            still = np.zeros_like(command.walk), np.zeros_like(command.velocity)
            command = Command(*still, command.neck, command.torso, command.gait)
        return controller.step(
            measured, command, permit.rest, drive=permit.drive, arm=permit.arm, rise=permit.rise
        )

    def report(self, robot: int = 0) -> Report:
        controller = self.controller
        reference = controller.tracker.reference
        skill = reference.skills[reference.active[robot]]
        blocked = bool(controller.blockage.blocked[robot])
        return Report(
            skill=skill.name,
            remark=blockage.REMARK if blocked else skill.remark,
            blocked=blocked,
            walking=skill.steps,
            rested=bool(controller.rested[robot]),
            armed=bool(controller.armed[robot]),
            lifted=bool(controller.lifted[robot]),
            unready=controller.stand_up.unready[robot],
            failure=controller.law.failure[robot],
            gait=controller.gait(robot),
            phase=float(reference.phase[robot]),
            velocity=tuple(reference.command.velocity[robot].tolist()),
            can_rise=not controller.rise.objection[robot],
            cannot_rise=controller.rise.objection[robot],
            rise_unfit=controller.rise_unfit,
            risen=bool(controller.power.risen[robot]),
        )

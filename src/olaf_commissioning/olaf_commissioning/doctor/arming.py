"""The check that he can get from the rest pose to his policy, made in simulation."""

from pathlib import Path

from olaf_commissioning.doctor.finding import Finding
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_policy.controller import Controller
from olaf_sim.arming import rehearse_arming
from olaf_sim.emulation.robot import TIMESTEP
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import training_variation

ROBOTS = 6  # each differs from the drawing as those of training do


def check_arming(character: Character, policies: Path | None) -> Finding:
    """With no policy that loads, the rehearsal ends where one would take over."""
    try:
        controller, until = _controller(character, policies)
    except OlafError as error:
        return Finding("failed", "arming", character.name, str(error), "run olaf check")
    variation = training_variation(character)
    robot = SimulatedRobot(character, count=ROBOTS, timestep=TIMESTEP, variation=variation)
    outcomes = rehearse_arming(robot, controller)
    if failures := [outcome for outcome in outcomes if outcome.failure]:
        seconds, why = min(failures)
        detail = (
            f"{len(failures)} of {ROBOTS} simulated robots, all wired rightly, did not stand up; "
            f"after {seconds:.1f} s, {why}"
        )
        remedy = (
            "keep him on a gantry; check the legs' max_torque, kp and kd, and the masses, in "
            "character.yaml and the model, and train the standing policy for longer"
        )
        return Finding("failed", "arming", character.name, detail, remedy)
    stiffness = controller.rest.stiff_kp[0] / character.body.kp[0]
    detail = (
        f"{ROBOTS} simulated robots stood up, with the legs at {stiffness:.1f} times kp, and "
        f"{until} within {max(outcomes).seconds:.1f} s"
    )
    return Finding("ok", "arming", character.name, detail)


def _controller(character: Character, policies: Path | None) -> tuple[Controller, str]:
    try:
        return Controller(character, policies, count=ROBOTS), "their policy had them"
    except OlafError:  # the check of the policies says why
        return Controller(character, count=ROBOTS, kinds=()), "were ready for a policy"

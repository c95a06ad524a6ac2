"""The show functions' part of `olaf eval show`: the stored maps, and the jaw's feedforward."""

import math

import numpy as np

from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.signals import Targets
from olaf_motion.standing import neutral_pose
from olaf_show.controller import ShowController
from olaf_show.fitting import worst_errors
from olaf_show.maps import load_maps
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission
from olaf_sim.closed_loop import ticks
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import training_variation
from olaf_training.trials.bars import Bar

BARS = {
    "eye_map_error_deg": Bar("≤", 1),
    "arm_map_error_deg": Bar("≤", 2),
    "jaw_error_ratio": Bar("≤", 0.25),
}
ROBOTS = 16
PERIOD = 8.0  # s, to open the jaw and shut it
SETTLE = 0.5  # s
STIFFNESS = 2.0  # of the body's gains, at which he stands without a policy


def measure_linkages(character: Character, seed: int = 0) -> dict[str, float]:
    """The figures of those mechanisms that the character has. Four-bars count as eyes."""
    mechanisms = load_mechanisms(character)
    maps = load_maps(character.folder, mechanisms.linkages)
    errors = worst_errors(maps, Transmission(mechanisms), character.show, seed)
    figures: dict[str, float] = {}
    for linkage in mechanisms.linkages:
        key = "eye_map_error_deg" if linkage.swing is None else "arm_map_error_deg"
        figures[key] = max(figures.get(key, 0.0), math.degrees(errors[linkage.joint]))
    if mechanisms.jaw is not None:
        controller = ShowController(character)
        helped = jaw_error(character, controller, seed)
        controller.feedforward = None
        alone = jaw_error(character, controller, seed)
        figures |= {
            "jaw_error_ratio": helped / alone,
            "jaw_error_deg": math.degrees(helped),
            "jaw_error_without_feedforward_deg": math.degrees(alone),
        }
    return figures


def jaw_error(character: Character, controller: ShowController, seed: int) -> float:
    """Mean rad from the angle asked for to the true one, as the jaw sweeps its whole range.

    Lag, friction, play and each robot's own encoder offset all count.
    """
    body, show, jaw = character.body, character.show, controller.jaw
    assert jaw is not None
    robot = SimulatedRobot(character, seed, count=ROBOTS, variation=training_variation(character))
    pose = neutral_pose(character)
    robot.reset(pose)
    stance = (pose.joints, STIFFNESS * body.kp, body.kd)
    stand = Targets(*(np.tile(values, (ROBOTS, 1)) for values in stance))
    asked, errors = np.tile(show.home, (ROBOTS, 1)), []
    for tick in ticks(SETTLE + PERIOD):
        time = max(tick * TICK - SETTLE, 0)
        share = 1 - abs(1 - 2 * time / PERIOD)  # at an even speed, so every angle weighs the same
        asked[:, jaw] = show.lower[jaw] + share * (show.upper[jaw] - show.lower[jaw])
        if time > 0:
            errors.append(robot.position[:, len(body) + jaw] - asked[:, jaw])
        robot.step(stand.joined(controller.targets(asked)))
    return float(np.abs(errors).mean())

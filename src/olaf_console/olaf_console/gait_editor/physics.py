"""Try it with physics: a simulated robot walks the gait as it is being edited, with no training."""

from functools import cache
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from olaf_console.gait_editor.preview import PHASES, rounded, show_cycle
from olaf_core import TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import from_euler, heading, to_quaternion, turn
from olaf_motion.standing import StandingPoses
from olaf_motion.style import Style
from olaf_policy.controller import Controller
from olaf_policy.reference import Motions
from olaf_sim.closed_loop import ClosedLoop
from olaf_sim.robot import SimulatedRobot
from olaf_sim.tryout import try_walking

LAW = "dcm"

_CAMERA = 0.3  # s over which the camera evens out his sway
_EASING = 0.3  # share of the way to their curves that arms and face go in a tick

_standing = cache(StandingPoses)


def try_gait(character: Character, style: Style, velocity: Array) -> dict[str, Any]:
    """A take, with an entry for each tick. Raises `OlafError` if a foot cannot reach its place.

    `poses` are in the frames `paths`, which follow him smoothly.
    """
    narrowed = _up_to(character, velocity)
    motions = Motions(narrowed, _standing(character), style)
    controller = Controller(narrowed, motions=motions, governed=False, law=LAW)
    loop = ClosedLoop(robot := SimulatedRobot(character), controller)
    curves, frames = show_cycle(character, style, velocity), []

    def watch() -> None:
        torso, phase = robot.torso(), loop.reference.phase[0] % 1
        frames.append((torso.position[0], torso.rotation[0], robot.position[0], phase))
        goal = curves[int(phase * PHASES) % PHASES] if controller.walking[0] else curves.mean(0)
        loop.show += _EASING * (goal - loop.show)

    found = try_walking(loop, velocity[None], watch)
    position, rotation, joints, phases = map(np.array, zip(*frames, strict=True))
    planar = np.column_stack([position[:, :2], np.unwrap(heading(rotation))])
    paths = gaussian_filter1d(planar, _CAMERA / TICK, axis=0, mode="nearest")
    position = turn(position - paths * [1, 1, 0], -paths[:, 2])
    quaternions = to_quaternion(from_euler(paths * [0, 0, -1]) @ rotation)
    return {
        "poses": rounded(np.hstack([position, quaternions, joints])),
        "paths": rounded(paths),
        "phases": phases.tolist(),
        "fellAt": float(found.fell_at[0]) if loop.fell[0] else None,
        "failure": controller.law.failure[0],
        "velocity": rounded(found.velocity[0]),
        "jointError": float(np.degrees(found.joint_error[0])),
    }


def _up_to(character: Character, velocity: Array) -> Character:
    """With ranges from zero to this velocity, so that only those cycles are generated."""
    file, commands = character.file, character.file.commands
    axes = zip(type(commands.velocity).model_fields, velocity.tolist(), strict=True)
    ranges = commands.velocity.model_copy(update={a: (min(v, 0), max(v, 0)) for a, v in axes})
    file = file.model_copy(update={"commands": commands.model_copy(update={"velocity": ranges})})
    return Character(character.folder, file, character.spec())

"""The motion of a clip or a gait as it is planned, with no physics and no trained policy."""

from collections.abc import Iterator

import numpy as np

from olaf_animation.channels import Channels
from olaf_animation.clip import Clip, Track
from olaf_animation.gait_curves import ShowParts, load_curves
from olaf_animation.whole_body import plan_clip
from olaf_console.video import Moment
from olaf_core import TICK, Array, rotations
from olaf_core.character import Character
from olaf_core.signals import TorsoState
from olaf_motion.footwork.check import Fault
from olaf_motion.standing import try_standing
from olaf_sim.kinematic_loop import kinematic_rehearsal

GET_GOING = 2.0  # s in which a walk reaches its speed, before the camera runs


def clip_moments(character: Character, clip: Clip) -> tuple[list[Moment], list[Fault]]:
    """Every tick of a clip in the character's own channels, and what is wrong with its footwork.

    It is drawn as it is keyed, even past his limits.
    """
    channels = Channels(character)
    track = Track(clip, channels)
    if clip.whole_body:
        plan = plan_clip(clip, character)
        pose, contact, faults = plan.pose, plan.contact, plan.problems
    else:
        keyed = np.array([track.at(time) for time in clip.times])
        pose, _ = try_standing(character, keyed[:, channels.torso], keyed[:, channels.neck])
        contact, faults = np.ones((len(keyed), 2), dtype=bool), []
    rotation, still = rotations.from_euler(pose.attitude), np.zeros((1, 3))
    return [
        Moment(
            TorsoState(pose.position[[tick]], rotation[[tick]], still, still),
            np.concatenate([pose.joints[tick], track.at(tick * TICK)[channels.show]]),
            caption=_feet(contact[tick]),
        )
        for tick in range(len(contact))
    ], faults


def gait_moments(character: Character, velocity: Array) -> tuple[Iterator[Moment], float]:
    """A steady walk at `velocity` (forward and left in m/s, turn in rad/s), and its cycle in s.

    It begins as the right foot lands.
    """
    load_curves(character, ShowParts(character))  # the engine would only leave wrong ones out
    rehearsal = kinematic_rehearsal(character)
    robot, reference = rehearsal.loop.robot, rehearsal.loop.reference

    def step() -> None:
        rehearsal.performers[0].drive(velocity if velocity.any() else np.array([1e-6, 0, 0]))
        rehearsal.step()

    def moments() -> Iterator[Moment]:
        while True:
            yield Moment(robot.torso(), robot.position[0], caption=_feet(reference.contact[0]))
            step()

    landings: list[float] = []
    while len(landings) < 2:
        phase = reference.phase[0]
        step()
        if rehearsal.time > GET_GOING and reference.phase[0] < phase:
            landings.append(rehearsal.time)
    return moments(), landings[1] - landings[0]


def _feet(contact: Array) -> str:
    sides = zip(("left", "right"), contact, strict=True)
    return ", ".join(f"{side} foot up" for side, down in sides if not down)

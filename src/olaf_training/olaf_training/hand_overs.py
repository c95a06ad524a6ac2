"""Real walk-to-stand hand-overs, for the standing policy to start from."""

import numpy as np

from olaf_core import TICK
from olaf_core.rotations import to_euler
from olaf_core.signals import Command, Pose
from olaf_policy.policy import Policy
from olaf_policy.reference import Motions
from olaf_policy.tracker import Tracker
from olaf_sim.robot import SimulatedRobot
from olaf_training.sampling import training_commands
from olaf_training.starts import Starts, on_reference

_WALK_TICKS = (25, 75)
_STOP_TIME = 2.0  # s


def collect_hand_overs(
    motions: Motions, robot: SimulatedRobot, walk: Policy, random: np.random.Generator
) -> Starts:
    """Walk, ask for a stop, and keep each robot's state at the tick where it would switch."""
    count, character = robot.count, motions.character
    start, tracker = on_reference(motions, True, count, random), Tracker(motions, count)
    robot.reset(start.pose, velocity=start.velocity)
    tracker.reset(np.arange(count), start.command, start.phase, start.velocity[:, :3])
    command = training_commands(character, True, count, random)
    stop_at = random.integers(*_WALK_TICKS, count)
    found = start[np.arange(0)]
    for tick in range(_WALK_TICKS[1] + round(_STOP_TIME / TICK)):
        command.walk = tick < stop_at
        tracker.sense(robot.measure(), command)
        reference, torso = tracker.reference, robot.torso()
        still = Command.still(character, count)
        still.neck = reference.command.neck
        now = Starts(
            Pose(torso.position, to_euler(torso.rotation), robot.position),
            np.hstack([torso.velocity, torso.angular_velocity, robot.physics.velocity]),
            still,
            reference.phase,
        )
        upright = torso.position[:, 2] > 0.9 * character.standing_height
        found += now[reference.began & ~reference.walking & upright]
        robot.step(tracker.targets(walk(tracker.observation("walk"))))
    return found

"""A balanced plan as the frames that the tracking policy follows, one a tick.

The path frame of a whole-body clip is midway between the soles, and faces as they do.
"""

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import turn
from olaf_core.signals import FRAME
from olaf_motion import path_frame
from olaf_motion.footwork.planner import Balanced
from olaf_motion.phase import DOUBLE_SUPPORT, STANCE

_PREVIEW = (0, 5, 10, 20)  # ticks ahead
_HORIZON = 20  # ticks, beyond which the next change of contact is not counted down to
_STANDING = 5  # ticks at each end in which he may be handed over


def frames_of(character: Character, plan: Balanced, lead: float) -> Array:
    """Records of `signals.FRAME`, with set points `lead` seconds ahead of the pose.

    As in a gait, a set point is u = q + (τ + kd q̇) / kp, for the torque τ that the motion needs.
    """
    feet, pose, legs = plan.feet, plan.pose, character.legs
    count, joints = len(pose.joints), slice(0, len(legs))
    ticks, frames = np.arange(count), np.zeros(count, FRAME)
    path = np.column_stack([feet.soles.position[..., :2].mean(1), feet.heading.mean(1)])
    travel = path_frame.relative(path[:-1], path[1:])
    frames["velocity"][1:] = turn(travel, -travel[:, 2] / 2) / TICK
    frames["position"] = turn(pose.position - path * [1, 1, 0], -path[:, 2])
    frames["attitude"] = pose.attitude - path * [0, 0, 1]
    frames["legs"][:, joints] = pose.joints[:, joints].clip(legs.lower, legs.upper)
    torque = plan.torque[:, joints].clip(-legs.max_torque, legs.max_torque)
    driven = pose.joints[:, joints] + (torque + legs.kd * plan.speed[:, joints]) / legs.kp
    for joint, values in enumerate(driven.T):
        frames["set_points"][:, joint] = np.interp(ticks + lead / TICK, ticks, values)
    frames["asked"], frames["contact"] = 1, feet.contact
    frames["standing"] = (ticks < _STANDING) | (ticks >= count - _STANDING)
    swing = feet.swung * (1 - STANCE) + [DOUBLE_SUPPORT, STANCE]
    frames["phase"] = np.where(feet.contact[:, 0], swing[:, 1], swing[:, 0])
    frames["preview"] = _preview(character, plan, path)
    return frames


def _preview(character: Character, plan: Balanced, path: Array) -> Array:
    """What is coming, seen from each tick's path frame, in standing heights and rad.

    At each of `_PREVIEW`: the left foot's load, the capture point, the soles' lifts, and the
    pelvis's height, pitch and heading. Then, for each foot, how soon it lifts and how soon it
    lands, its planar pose and its pitch.
    """
    feet, pose, height = plan.feet, plan.pose, character.standing_height
    ticks, origin = np.arange(len(path)), path * [1, 1, 0]
    rate = np.gradient(plan.centre_of_mass, TICK, axis=0)
    capture = np.pad(plan.centre_of_mass + rate * np.sqrt(height / GRAVITY), ((0, 0), (0, 1)))
    columns = []
    for ahead in _PREVIEW:
        then = np.minimum(ticks + ahead, ticks[-1])
        columns += [
            feet.load[then, 0] - 0.5,
            turn(capture[then] - origin, -path[:, 2])[:, :2] / height,
            np.sqrt(feet.lift[then] / height),
            pose.position[then, 2] / height - 1,
            pose.attitude[then, 1],
            pose.attitude[then, 2] - path[:, 2],
        ]
    for down in feet.contact.T:
        changes = np.append(np.flatnonzero(np.diff(down)) + 1, len(down) + _HORIZON)
        soon = np.maximum(
            1 - (changes[np.searchsorted(changes, ticks, "right")] - ticks) / _HORIZON, 0
        )
        columns += [soon * down, soon * ~down]
    left = turn(feet.soles.position[:, 0] - origin, -path[:, 2])[:, :2] / height
    pitches = -np.arcsin(feet.soles.rotation[..., 2, 0])
    return np.column_stack([*columns, left, feet.heading[:, 0] - path[:, 2], pitches])

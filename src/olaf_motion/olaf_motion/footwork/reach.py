"""How far the pelvis must sink for both feet to stay within reach, so that nobody has to key it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.rotations import from_euler, rotate
from olaf_core.signals import Pose
from olaf_motion.inverse_kinematics import MAX_MISS
from olaf_motion.kinematics import Kinematics, Soles
from olaf_motion.standing import try_standing

_STRETCH = 0.55  # share of the way from the standing leg to a straight one, whose knee would snap
_RISES = np.linspace(0, 0.3, 31)  # of the standing height, tried to find the straight leg
_EASE = 12  # ticks over which he sinks before it is needed, and rises after
_DEEPEST = 0.2  # of the standing height


def sinking(character: Character, pose: Pose, soles: Soles) -> Array:
    """m at every tick, for the pelvis of `pose`. Its joints play no part."""
    height, data = character.standing_height, character.zero_pose()
    anchors = np.array([[data.joint(j).xanchor for j in leg.joints] for leg in character.sides])
    at_zero = Kinematics(character).soles(np.zeros(len(character.legs)))
    hips, ankles = anchors[:, :3].mean(1), anchors[:, -1] - at_zero.position
    ankles = np.einsum("fji,fj->fi", at_zero.rotation, ankles)

    def legs(pose: Pose, soles: Soles) -> Array:
        hip = pose.position[:, None] + rotate(from_euler(pose.attitude)[:, None], hips)
        return hip - soles.position - rotate(soles.rotation, ankles)

    torso, neck = np.outer(_RISES * height, [0, 0, 0, 1]), np.zeros((1, len(character.neck)))
    tall, miss = try_standing(character, torso, neck.repeat(len(torso), 0))
    feet = Soles(np.outer([0.5, -0.5], [0, character.file.stance.width, 0]), np.eye(3)[None])
    lengths = np.linalg.norm(legs(tall, feet), axis=-1)[miss <= MAX_MISS]
    longest = lengths[0] + _STRETCH * (lengths[-1] - lengths[0])

    leg = legs(pose, soles)
    upright = np.sqrt(np.maximum(longest**2 - np.square(leg[..., :2]).sum(-1), 0))
    needed = np.clip((leg[..., 2] - upright).max(1), 0, _DEEPEST * height)
    early = sliding_window_view(np.pad(needed, 2 * _EASE, mode="edge"), 2 * _EASE + 1).max(1)
    window = np.hanning(2 * _EASE + 1)
    return np.convolve(early, window / window.sum(), "valid")

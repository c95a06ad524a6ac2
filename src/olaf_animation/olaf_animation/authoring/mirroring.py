"""A clip's mirror image. Joints are paired by their places and axes in the model, not by name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from olaf_animation.channels import Channels
from olaf_animation.clip import Clip
from olaf_animation.curves import Key
from olaf_core.character import Character
from olaf_motion.footwork import FEET

_SIDEWAYS = ("roll", "yaw", "foot_left")  # endings of the roles and leg channels that change sign
_POINT, _AXIS = np.array([1, -1, 1]), np.array([-1, 1, -1])  # how each is reflected
_NEAR = 0.03  # of his standing height, within which a joint is at another's mirror image
_ALONG = 0.9  # cosine, above which two axes are parallel


def mirror(clip: Clip, character: Character) -> Clip:
    """Left becomes right, in every channel and step. Times and sounds stay."""
    channels = Channels(character)
    own = {name.lower(): i for i, name in enumerate(channels.names)} if not clip.roles else {}
    joints = _mirrored_joints(character) if own else {}

    def image(name: str) -> tuple[str, int, float, float]:
        """The channel that takes this one's motion, its sign, and the homes of both."""
        other, sign = joints.get(name.lower()) or _by_name(name.lower())
        if name.lower() in own and other.lower() not in own:  # it has no counterpart
            other = name
        homes = [channels.home[own[n.lower()]] if name.lower() in own else 0 for n in (name, other)]
        return other, sign, homes[0], homes[1]

    def curves(keyframes: Mapping[str, Sequence[Key]]) -> dict[str, list[Key]]:
        mirrored = {}
        for name, keys in keyframes.items():
            other, sign, home, there = image(name)
            mirrored[other] = [
                key._replace(value=there + sign * (key.value - home)) for key in keys
            ]
        return mirrored

    steps = [
        step._replace(
            foot=FEET[step.foot == "left"],
            to=step.to and (step.to[0], -step.to[1]),
            turn=step.turn and -step.turn,
        )
        for step in clip.steps
    ]
    mask = {image(name)[0]: share for name, share in clip.mask.items()}
    return replace(
        clip, channels=curves(clip.channels), legs=curves(clip.legs), steps=steps, mask=mask
    )


def _by_name(name: str) -> tuple[str, int]:
    """For what is no joint: the torso, leg channels, roles, and show functions on topics."""
    part, sideways = name.removesuffix("_foot_left"), name.endswith(_SIDEWAYS)
    other = re.sub(r"(?<![a-z])(left|right)(?![a-z])", lambda m: FEET[m[0] == "left"], part)
    return other + name[len(part) :], -1 if sideways else 1


def _mirrored_joints(character: Character) -> dict[str, tuple[str, int]]:
    """For each neck and show joint, the one that makes its mirror image, and with which sign."""
    data, names = character.zero_pose(), character.neck.names + character.show.names
    joints = {name: data.joint(name) for name in names}
    found: dict[str, tuple[str, int]] = {}
    for name, joint in joints.items():
        if name.lower() in found:
            continue
        axis = joint.xaxis * _AXIS
        misses = {
            other: np.linalg.norm(each.xanchor - joint.xanchor * _POINT)
            for other, each in joints.items()
            if other.lower() not in found and abs(each.xaxis @ axis) > _ALONG
            if name in character.show.names and other in character.show.names
        }
        other = min(misses, key=misses.__getitem__, default=name)
        if misses.get(other, 0) > _NEAR * character.standing_height:
            other = name
        sign = -1 if joints[other].xaxis @ axis < 0 else 1
        found |= {name.lower(): (other, sign), other.lower(): (name, sign)}
    return found

"""Whole-body clips: those that place the feet or the pelvis."""

import numpy as np

from olaf_animation.channels import TORSO
from olaf_animation.clip import Clip
from olaf_animation.curves import sample
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_motion.footwork import LEG_CHANNELS, PELVIS, Footwork
from olaf_motion.footwork.check import Plan
from olaf_motion.footwork.routine import Routine
from olaf_policy.skills.skill import LEAD

MAX_DURATION = 120.0  # s


def footwork_of(clip: Clip) -> Footwork:
    """Its steps and leg channels. Its `torso_*` channels add to the pelvis."""
    curves, pelvis = (
        np.zeros((len(clip.times), len(LEG_CHANNELS))),
        dict(zip(TORSO, PELVIS, strict=True)),
    )
    for name, keys in (*clip.legs.items(), *clip.channels.items()):
        if (channel := pelvis.get(name.lower(), name)) in LEG_CHANNELS:
            curves[:, LEG_CHANNELS.index(channel)] += sample(keys, clip.times)
    return Footwork(clip.steps, curves)


def plan_clip(clip: Clip, character: Character) -> Plan:
    """The balanced motion of a whole-body clip, with whatever keeps him from doing it."""
    return Plan(character, footwork_of(clip))


def routine_of(clip: Clip, character: Character, source: object) -> Routine:
    """Its frames for the tracker, or an `OlafError` that says where and why it cannot be done."""
    if clip.duration > MAX_DURATION:
        raise OlafError(f"{source}: a whole-body clip may last {MAX_DURATION:g} s; split it")
    try:
        return Routine.checked(character, footwork_of(clip), LEAD)
    except OlafError as error:
        raise OlafError(f"{source}: {error}") from None

"""A character's joints as their actuators see them, and the pose in which he is powered up."""

import numpy as np

from olaf_core.character import Character, JointGroup
from olaf_motion.sitting import sitting_path
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission


def actuator_side(character: Character) -> JointGroup:
    """All joints, with the ranges and homes of their actuators, which linkages set apart."""
    if not len(character.show):
        return character.joints
    return Transmission(load_mechanisms(character)).actuator_side(character.joints)


def reference_pose(character: Character) -> dict[str, float]:
    """Each actuator's position in rad when he sits at rest, with the show functions at home."""
    show = actuator_side(character).home[len(character.body) :]
    pose = np.concatenate([sitting_path(character)[-1], show])
    return dict(zip(character.joints.names, pose.tolist(), strict=True))

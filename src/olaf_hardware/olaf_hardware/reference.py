"""A character's joints as their actuators see them, and the pose in which he is powered up."""

import mujoco
import numpy as np

from olaf_core import Array
from olaf_core.character import Character, JointGroup
from olaf_motion.sitting import reaches_seat, sitting_path
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission

_DROOP_STEP = 0.01  # rad


def actuator_side(character: Character) -> JointGroup:
    """All joints, with the ranges and homes of their actuators, which linkages set apart."""
    if not len(character.show):
        return character.joints
    return Transmission(load_mechanisms(character)).actuator_side(character.joints)


def reference_pose(character: Character) -> dict[str, float]:
    """Each actuator's position in rad when he sits with no power, show functions at home."""
    show = actuator_side(character).home[len(character.body) :]
    pose = np.concatenate([_drooped(character, sitting_path(character)[-1]), show])
    return dict(zip(character.joints.names, pose.tolist(), strict=True))


def needs_stand(character: Character) -> bool:
    """In that pose his torso is still above the floor, so with no power he would fall."""
    return not reaches_seat(sitting_path(character))


def _drooped(character: Character, seated: Array) -> Array:
    """With no power the head sinks, until friction holds it or it meets a stop."""
    model, data, neck = character.model, character.zero_pose(), character.neck
    for name, angle in zip(character.body.names, seated, strict=True):
        data.joint(name).qpos = angle
    for at, name in enumerate(neck.names):
        joint, lower, upper = data.joint(name), neck.lower[at], neck.upper[at]
        for _ in range(int((upper - lower) / _DROOP_STEP) + 1):
            mujoco.mj_fwdPosition(model, data)
            mujoco.mj_fwdVelocity(model, data)
            weight = -joint.qfrc_bias[0]
            if abs(weight) <= neck.actuators[at].static_friction:
                break
            joint.qpos = np.clip(joint.qpos + np.sign(weight) * _DROOP_STEP, lower, upper)
    return np.array([data.joint(name).qpos[0] for name in character.body.names])

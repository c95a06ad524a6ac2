"""What the model says is on an actuator's shaft."""

import mujoco
import numpy as np

from olaf_core.character import Character
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission


def link_inertia(character: Character, joint: str) -> float:
    """kg·m² of all that is beyond the joint, at home and rigid, as its actuator feels it."""
    model, data, show = character.model, character.zero_pose(), character.show
    for name, angle in zip(character.body.names, character.body.home, strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_fwdPosition(model, data)
    dof, column = model.joint(joint).dofadr[0], np.zeros(model.nv)
    mujoco.mj_mulM(model, data, column, np.eye(model.nv)[dof])
    inertia = float(column[dof] - model.dof_armature[dof])
    if joint in show.names:
        at = show.names.index(joint)
        slopes = Transmission(load_mechanisms(character)).to_actuators(show.home[None])[1][0]
        inertia /= float(slopes[at, at]) ** 2
    return inertia

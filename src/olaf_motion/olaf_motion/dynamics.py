"""Inverse dynamics of the whole robot, before the floor pushes back."""

import mujoco
import numpy as np

from olaf_core import Array
from olaf_core.character import Character


def free_dynamics(
    character: Character, position: Array, velocity: Array, acceleration: Array
) -> tuple[Array, Array]:
    """The outside force that a motion needs, and the body joints' torques if the torso took it."""
    forces = generalised_forces(character, position, velocity, acceleration)
    return forces[..., :3], forces[..., 6:]


def generalised_forces(
    character: Character, position: Array, velocity: Array, acceleration: Array
) -> Array:
    """The force on the torso, the moment on it in its own frame, and the body joints' torques.

    The arguments are MuJoCo's qpos, qvel and qacc for the torso and then the body joints, with
    any leading axes. Show functions stay at home. Armature and friction are left out.
    """
    model, data = character.model, character.zero_pose()
    hinges = np.array([model.joint(name).dofadr[0] for name in character.body.names])
    dofs, places = np.r_[:6, hinges], np.r_[:7, hinges + 1]
    count = position[..., 0].size
    qpos = np.tile(data.qpos, (count, 1))
    qvel, qacc, forces = np.zeros((3, count, model.nv))
    qpos[:, places] = position.reshape(count, -1)
    qvel[:, dofs], qacc[:, dofs] = velocity.reshape(count, -1), acceleration.reshape(count, -1)
    for row in range(count):
        data.qpos, data.qvel, data.qacc = qpos[row], qvel[row], qacc[row]
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        mujoco.mj_rne(model, data, 1, forces[row])
    return forces[:, dofs].reshape(velocity.shape)

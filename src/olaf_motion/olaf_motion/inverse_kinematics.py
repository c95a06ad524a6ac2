"""Numerical inverse kinematics: put both soles in place with the centre of mass over a point."""

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.rotations import from_euler, inverse, rotate, to_rotation_vector, unrotate
from olaf_core.signals import Pose
from olaf_motion.kinematics import Kinematics, Soles

MAX_MISS = 0.002  # m; a sole further than this from its goal counts as out of reach

_ITERATIONS = 30
_SETTLED = 2e-4  # rad; the error left after so small a step is far smaller still
_MAX_STEP = 0.5  # rad, so that a first step cannot flip a knee
_DAMPING = 1e-6  # m², for straight knees
_ROTATION_WEIGHT = 0.03  # m per rad: a leg that cannot meet its goals gives up rotation first
_EDGE_ROUNDING = 0.02  # rad of a sole's roll, over which its weight passes from edge to edge
# The legs stay behind when the torso moves, so the centre of mass follows only this share.
_MASS_FOLLOWING = 0.8


def step_towards(kinematics: Kinematics, pose: Pose, soles: Soles) -> tuple[Array, Array]:
    """One Gauss-Newton step of the leg angles in rad, and the worse sole's miss before it in m.

    For each leg Δq = (JᵀJ + λI)⁻¹ Jᵀe, where e is the sole's error of position and of weighted
    rotation, in the torso's frame. `soles` is in the frame of `pose`; both have one leading axis.
    """
    torso = from_euler(pose.attitude)[:, None]
    now, jacobian = kinematics.soles_and_jacobian(pose.joints)
    shift = unrotate(torso, soles.position - pose.position[:, None]) - now.position
    goal = inverse(torso) @ soles.rotation
    turn = to_rotation_vector(goal @ inverse(now.rotation))
    if (lacking := kinematics.lacking_axis) is not None:
        # Five joints leave the sole free about one axis. If it rolls, its lower edge is the goal.
        axis = goal[..., lacking]
        free = (turn * axis).sum(-1, keepdims=True)
        turn -= free * axis
        jacobian[..., 3:] -= jacobian[..., 3:] @ axis[..., None] * axis[..., None, :]
        if lacking < 2:
            rise = np.hypot(np.sin(free), _EDGE_ROUNDING) - _EDGE_ROUNDING
            shift += kinematics.corners[:, 0, 1 - lacking, None] * rise * torso[..., 2, :]
    error = np.concatenate([shift, turn * _ROTATION_WEIGHT], -1)
    jacobian[..., 3:] *= _ROTATION_WEIGHT
    normal = jacobian @ jacobian.swapaxes(-1, -2) + _DAMPING * np.eye(jacobian.shape[-2])
    step = np.linalg.solve(normal, jacobian @ error[..., None]).reshape(len(torso), -1)
    step *= _MAX_STEP / np.maximum(np.abs(step).max(-1, keepdims=True), _MAX_STEP)
    return step, np.linalg.norm(shift, axis=-1).max(-1)


def balance(
    character: Character, start: Pose, soles: Soles, centre_of_mass: Array, limited: bool = True
) -> tuple[Pose, Array]:
    """Solve for leg angles and horizontal torso position; the rest of `start` stays as given.

    Returns the pose, within the joints' ranges if `limited`, and how far the worse sole misses.
    """
    kinematics, legs = Kinematics(character), character.legs
    bounds = (legs.lower, legs.upper) if limited else (-np.inf, np.inf)
    position, joints = start.position.copy(), start.joints.copy()
    torso = from_euler(start.attitude)
    miss = np.zeros(len(joints))
    active = np.arange(len(joints))
    for iteration in range(_ITERATIONS):
        angles = joints[active]
        if iteration > 0:  # before that, the legs are nowhere near
            mass = position[active] + rotate(torso[active], kinematics.centre_of_mass(angles))
            position[active, :2] += (centre_of_mass[active] - mass[:, :2]) / _MASS_FOLLOWING
        step, miss[active] = step_towards(
            kinematics,
            Pose(position[active], start.attitude[active], angles),
            Soles(soles.position[active], soles.rotation[active]),
        )
        joints[active, : len(legs)] = np.clip(angles[:, : len(legs)] + step, *bounds)
        active = active[(np.abs(step).max(-1) > _SETTLED) | (iteration == 0)]
        if not len(active):
            break
    return Pose(position, start.attitude, joints), miss

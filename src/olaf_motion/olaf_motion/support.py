"""The leg torques that carry the planned load. Without them a PD leg sags, and the feet drag."""

import numpy as np

from olaf_core import Array
from olaf_core.rotations import cross, from_euler, unrotate
from olaf_core.signals import Pose
from olaf_motion.kinematics import Kinematics


def support_torque(kinematics: Kinematics, pose: Pose, force: Array, point: Array) -> Array:
    """τ = −Jᵀ (F, r × F) in N·m at the leg joints, for the floor's force F on each foot.

    `force` in N and the `point` where it acts are [..., 2, 3], in the frame of `pose`. J is the
    sole's Jacobian, and r leads from the sole's centre to the point. The legs count as massless.
    """
    torso = from_euler(pose.attitude)[..., None, :, :]
    soles, jacobian = kinematics.soles_and_jacobian(pose.joints)
    force = unrotate(torso, force)
    lever = unrotate(torso, point - pose.position[..., None, :]) - soles.position
    wrench = np.concatenate([force, cross(lever, force)], -1)
    return -(jacobian @ wrench[..., None]).reshape(*pose.joints.shape[:-1], -1)

"""What a walk asks of the floor, from the momentum of every link.

The generator plans with one mass at a constant height, so its centre of pressure is always under
a foot. This one also feels a bounce, a nod and a swinging leg.
"""

from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from olaf_core import GRAVITY, Array, rotations
from olaf_core.character import Character
from olaf_core.signals import Pose
from olaf_motion.kinematics import Kinematics
from olaf_motion.path_frame import arc
from olaf_motion.phase import in_contact, to_seconds

_PAD = 2  # phases from the cycles before and after, one for each derivative
_LEAST_LOAD = 0.05  # of the weight; with none there is no centre of pressure


@dataclass
class GroundReaction:
    """One cycle at P phases, in the path frame."""

    force: Array  # [P, 3], in body weights
    pressure: Array  # [P, 2] m, the centre of pressure
    centre_of_mass: Array  # [P, 3] m
    corners: Array  # [P, 2, 4, 3] m, of the soles
    support: list[Array]  # P polygons, anticlockwise, round the whole of each sole that is down
    margin: Array  # [P] m by which the centre of pressure is inside its polygon

    @property
    def lifted(self) -> Array:
        """[P], where the feet would carry next to nothing, or have to pull."""
        return self.force[:, 2] < _LEAST_LOAD

    @property
    def friction(self) -> Array:
        """[P], the least coefficient with which the feet hold."""
        return np.linalg.norm(self.force[:, :2], axis=1) / np.maximum(self.force[:, 2], _LEAST_LOAD)


def ground_reaction(
    character: Character, pose: Pose, durations: Array, velocity: Array, phase: Array
) -> GroundReaction:
    """For one cycle: `pose` has a row for each `phase`, which rises from 0 and covers the cycle.

    With c the centre of mass and L the angular momentum about it, both differentiated in the world,
    the floor's force is F = m (c̈ + g ẑ). Its centre of pressure is

        pₓ = cₓ − (c_z Fₓ + L̇_y) / F_z,    p_y = c_y − (c_z F_y − L̇ₓ) / F_z.
    """
    model = character.model
    positions, orientations = _links(character, pose)
    laps, rows = np.divmod(np.arange(-_PAD, len(phase) + _PAD), len(phase))
    time = to_seconds(phase, durations)[rows] + laps * durations.sum()
    path = arc(velocity, time)
    origin, heading = path * [1, 1, 0], rotations.from_euler(path * [0, 0, 1])
    place = rotations.rotate(heading[:, None], positions[rows]) + origin[:, None]
    turned = heading[:, None] @ orientations[rows]

    speed = np.gradient(place, time, axis=0)
    spin = rotations.inverse(turned) @ np.gradient(turned, time, axis=0)
    own = model.body_inertia * (spin - rotations.inverse(spin))[..., [2, 0, 1], [1, 2, 0]] / 2
    share = model.body_mass / character.mass
    centre = share @ place
    about_centre = share @ np.cross(place - centre[:, None], speed)
    about_centre += rotations.rotate(turned, own).sum(1) / character.mass

    def in_weights(momentum: Array) -> Array:
        return (
            rotations.unrotate(heading, np.gradient(momentum, time, axis=0))[_PAD:-_PAD] / GRAVITY
        )

    force = in_weights(share @ speed) + np.array([0, 0, 1])
    torque = in_weights(about_centre)
    centre = share @ positions
    lever = centre[:, 2:] * force[:, :2] + torque[:, [1, 0]] * [1, -1]
    pressure = centre[:, :2] - lever / np.maximum(force[:, 2:], _LEAST_LOAD)

    kinematics = Kinematics(character)
    corners = kinematics.corner_positions(kinematics.soles(pose.joints))
    torso = rotations.from_euler(pose.attitude)[:, None, None]
    corners = rotations.rotate(torso, corners) + pose.position[:, None, None]
    hulls = [
        ConvexHull(feet[down, :, :2].reshape(-1, 2), qhull_options="QJ")  # a sole may be on edge
        for feet, down in zip(corners, in_contact(phase), strict=True)
    ]
    margin = [-(h.equations @ [*p, 1]).max() for h, p in zip(hulls, pressure, strict=True)]
    support = [hull.points[hull.vertices] for hull in hulls]
    return GroundReaction(force, pressure, centre, corners, support, np.array(margin))


def _links(character: Character, pose: Pose) -> tuple[Array, Array]:
    """Each body's centre of mass [P, bodies, 3] and principal axes [P, bodies, 3, 3]."""
    model, data = character.model, character.zero_pose()
    addresses = [model.joint(name).qposadr[0] for name in character.body.names]
    roots = np.hstack([pose.position, rotations.to_quaternion(rotations.from_euler(pose.attitude))])
    positions, orientations = [], []
    for root, joints in zip(roots, pose.joints, strict=True):
        data.qpos[:7], data.qpos[addresses] = root, joints
        mujoco.mj_kinematics(model, data)
        positions.append(data.xipos.copy())
        orientations.append(data.ximat.reshape(-1, 3, 3).copy())
    return np.array(positions), np.array(orientations)

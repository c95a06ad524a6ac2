"""Forward kinematics of legs and neck for a whole batch at once, in the torso's frame.

MuJoCo handles one configuration a call, while the estimator needs a thousand in every training
tick and a gait tens of thousands. The geometry is read from the model, as screw axes.
"""

from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO, joints_to
from olaf_core.rotations import cross, from_euler, rotate
from olaf_core.signals import Pose

_CORNERS = np.array([[1, 1, 0], [1, -1, 0], [-1, 1, 0], [-1, -1, 0]])
_IDENTITY = np.eye(4)
TOE, HEEL = slice(0, 2), slice(2, 4)  # rows of `Kinematics.corners`


class _Chain:
    """Hinges in series, as a product of exponentials. Leading axes hold parallel chains.

    Link n is displaced by exp(ξ₁q₁) ⋯ exp(ξₙqₙ), where ξ is a hinge's twist at zero angles and
    exp(ξq) = I + ξ sin q + ξ² (1 − cos q).
    """

    def __init__(self, axes: Array, anchors: Array) -> None:
        self.axes, self.anchors = axes, anchors
        twist = np.zeros((*axes.shape[:-1], 4, 4))
        twist[..., :3, :3] = np.cross(np.eye(3), axes[..., None, :])
        twist[..., :3, 3] = np.cross(anchors, axes)
        self._twist, self._twist_squared = twist, twist @ twist

    def displacements(self, angles: Array) -> Array:
        """For each link, the transform that carries it from where it is at zero angles."""
        angles = angles[..., None, None]
        moved = np.sin(angles) * self._twist
        moved += (1 - np.cos(angles)) * self._twist_squared
        moved += _IDENTITY
        for i in range(1, moved.shape[-3]):
            moved[..., i, :, :] = moved[..., i - 1, :, :] @ moved[..., i, :, :]
        return moved


@dataclass
class Soles:
    """The centres of the left and right soles' bottom faces."""

    position: Array  # [..., 2, 3]
    rotation: Array  # [..., 2, 3, 3]


class Kinematics:
    """From angles in rad to soles, Jacobians and the centre of mass, in the torso's frame."""

    def __init__(self, character: Character) -> None:
        model, data = character.model, character.zero_pose()
        ids = [model.joint(name).id for name in character.body.names]
        self._legs = legs = len(character.legs)
        axes, anchors = data.xaxis[ids], data.xanchor[ids]
        self._leg = _Chain(axes[:legs].reshape(2, -1, 3), anchors[:legs].reshape(2, -1, 3))
        self._neck = _Chain(axes[legs:], anchors[legs:])

        half = np.array([model.geom(leg.sole).size for leg in character.sides])
        self.corners: Array = half[:, None, :] * _CORNERS  # [2, 4, 3], in each sole's frame
        self._sole = np.tile(np.eye(4), (2, 1, 1))
        for frame, leg, size in zip(self._sole, character.sides, half, strict=True):
            frame[:3, :3] = data.geom(leg.sole).xmat.reshape(3, 3)
            frame[:3, 3] = data.geom(leg.sole).xpos - size[2] * frame[:3, 2]

        imu = data.site(character.file.imu)
        self.imu_position: Array = imu.xpos.copy()
        self.imu_rotation: Array = imu.xmat.reshape(3, 3).copy()

        # Each body's mass rides on the last body joint before it; the last row is the torso's.
        moments = np.zeros((len(ids) + 1, 4))
        for body in range(TORSO, model.nbody):
            carriers = [name for name in joints_to(model, body) if name in character.body.names]
            row = character.body.names.index(carriers[-1]) if carriers else -1
            moments[row] += model.body_mass[body] * np.append(data.xipos[body], 1)
        self._moments = moments / character.mass

        # The axis of the sole (0 rolls, 2 yaws) about which a leg of five joints cannot turn it.
        self.lacking_axis: int | None = None
        if legs < 12:
            soles, jacobian = self.soles_and_jacobian(character.legs.home)
            unreachable = np.linalg.svd(jacobian[0])[2][-1, 3:]
            self.lacking_axis = int(np.abs(unreachable @ soles.rotation[0]).argmax())

    def soles(self, joints: Array) -> Soles:
        """`joints` starts with both legs; anything after them is ignored."""
        return self._soles(self._links(joints))

    def soles_and_jacobian(self, joints: Array) -> tuple[Soles, Array]:
        """Also each sole's linear and angular velocity per joint speed: [..., 2, joints, 6]."""
        links = self._links(joints)
        soles = self._soles(links)
        axes = rotate(links[..., :3, :3], self._leg.axes)
        anchors = rotate(links[..., :3, :3], self._leg.anchors) + links[..., :3, 3]
        linear = cross(axes, soles.position[..., None, :] - anchors)
        return soles, np.concatenate([linear, axes], -1)

    def corner_positions(self, soles: Soles) -> Array:
        """[..., 2, 4, 3], in the frame that `soles` is in."""
        return soles.position[..., None, :] + self.corners @ soles.rotation.swapaxes(-1, -2)

    def corner_heights(self, pose: Pose) -> Array:
        """[n, 2, 4] m above the floor."""
        corners, upward = (
            self.corner_positions(self.soles(pose.joints)),
            from_euler(pose.attitude)[:, 2],
        )
        return np.einsum("nfck,nk->nfc", corners, upward) + pose.position[:, 2, None, None]

    def centre_of_mass(self, joints: Array) -> Array:
        """Of the whole robot, for angles of all body joints, with the show functions at home."""
        moments = np.einsum("...jab,jb->...a", self._body_links(joints), self._moments[:-1])
        return (moments + self._moments[-1])[..., :3]

    def link_centres(self, joints: Array) -> tuple[Array, Array]:
        """Each link's centre of mass [..., link, 3] and share of the mass. The torso is last."""
        moved = np.einsum("...jab,jb->...ja", self._body_links(joints), self._moments[:-1])
        torso = np.broadcast_to(self._moments[-1], (*joints.shape[:-1], 1, 4))
        shares = self._moments[:, 3]
        return np.concatenate([moved, torso], -2)[..., :3] / (shares[:, None] + 1e-12), shares

    def _body_links(self, joints: Array) -> Array:
        legs = self._links(joints).reshape(*joints.shape[:-1], self._legs, 4, 4)
        return np.concatenate([legs, self._neck.displacements(joints[..., self._legs :])], -3)

    def _links(self, joints: Array) -> Array:
        return self._leg.displacements(joints[..., : self._legs].reshape(*joints.shape[:-1], 2, -1))

    def _soles(self, links: Array) -> Soles:
        frames = links[..., -1, :, :] @ self._sole
        return Soles(frames[..., :3, 3], frames[..., :3, :3])

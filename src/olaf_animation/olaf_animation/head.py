"""The geometry of neck and eyes. A joint's part in looking follows from its axis, not its name."""

import math

import mujoco
import numpy as np

from olaf_animation.rig import Rig
from olaf_core import Array
from olaf_core.character import Character


def bearing(direction: Array) -> Array:
    """The roll (zero), pitch and yaw that turn the x axis along a direction."""
    x, y, z = direction
    return np.array([0.0, math.atan2(-z, math.hypot(x, y)), math.atan2(y, x)])


class Head:
    """Turns are roll, pitch and yaw: of the head in the torso's frame, of the eyes in its own."""

    def __init__(self, character: Character, rig: Rig) -> None:
        self._model, self._data = model, data = character.model, character.zero_pose()
        channels, neck = rig.channels, character.neck.names
        self._angles = [model.joint(name).qposadr[0] for name in neck]
        if character.file.gaze:
            site = data.site(character.file.gaze)
            self._position, self._rotation = site.xpos, site.xmat.reshape(3, 3)
        else:
            body = data.body(int(model.joint(neck[-1]).bodyid[0]) if neck else 1)
            self._position, self._rotation = body.xpos, body.xmat.reshape(3, 3)

        # Joints about one axis share its turn.
        axes = np.array([data.joint(name).xaxis for name in neck]).reshape(-1, 3)
        self.to_neck: Array = np.linalg.pinv(axes.T) if neck else axes  # [joints, 3]
        ends = axes[..., None] * character.commands.neck[:, None]
        self.lower, self.upper = ends.min(2).sum(0), ends.max(2).sum(0)  # rad, of the head's turn

        self.eyes = [channels.index(name) for name in rig.eyes.joints] if rig.eyes else []
        joints = [data.joint(channels.names[i]) for i in self.eyes]
        # In the head's frame, so that each eye aims from where it is, and they converge.
        self.to_eyes: Array = np.array([j.xaxis for j in joints]).reshape(-1, 3) @ self._rotation
        anchors = np.array([joint.xanchor for joint in joints]).reshape(-1, 3)
        self._anchors = (anchors - self._position) @ self._rotation

    def pose(self, neck: Array) -> tuple[Array, Array]:
        """The position and rotation of the face, in the torso's frame."""
        self._data.qpos[self._angles] = neck
        mujoco.mj_kinematics(self._model, self._data)
        return self._position.copy(), self._rotation.copy()

    def aim_eyes(self, point: Array) -> Array:
        """The eye joints' angles from home that look at a point in the head's frame."""
        angles = np.zeros(len(self.eyes))
        for i, (x, y, z) in enumerate(point - self._anchors):
            # The eyes pitch together and then yaw. Behind him, they stay on the target's side.
            turn = (0, math.atan2(-z, abs(x)), math.atan2(y, math.copysign(math.hypot(x, z), x)))
            angles[i] = self.to_eyes[i] @ turn
        return angles

"""The geometry of neck and eyes. A joint's part in looking follows from its axis, not its name."""

import math

import mujoco
import numpy as np

from olaf_animation.face import FaceRoles
from olaf_animation.neck import Neck
from olaf_animation.neck import bearing as bearing
from olaf_core import Array
from olaf_core.character import Character

_OFF_CENTRE = 0.005  # m from the head's middle, beyond which a joint belongs to one eye


class Head:
    """Turns are roll, pitch and yaw: of the head in the torso's frame, of the eyes in its own."""

    def __init__(self, character: Character, face: FaceRoles) -> None:
        self._model, self._data = model, data = character.model, character.zero_pose()
        channels, neck = face.channels, character.neck.names
        self._angles = [model.joint(name).qposadr[0] for name in neck]
        if character.file.gaze:
            site = data.site(character.file.gaze)
            self._position, self._rotation = site.xpos, site.xmat.reshape(3, 3)
        else:
            body = data.body(int(model.joint(neck[-1]).bodyid[0]) if neck else 1)
            self._position, self._rotation = body.xpos, body.xmat.reshape(3, 3)
        # CAD leaves a link's frame any way round, so with no site he faces as the torso does.
        self._to_face = np.eye(3) if character.file.gaze else self._rotation.T.copy()
        frame = self._rotation @ self._to_face
        self.ahead = bearing(frame[:, 0])  # where he looks with no turn
        self.neck = Neck(character, frame[:, 0])
        self.lower, self.upper = self.neck.lower, self.neck.upper  # rad, of the head's turn

        self.eyes = [channels.index(name) for name in face.eyes.joints] if face.eyes else []
        joints = [data.joint(channels.names[i]) for i in self.eyes]
        # In the head's frame, so that each eye aims from where it is, and they converge.
        self.to_eyes: Array = np.array([j.xaxis for j in joints]).reshape(-1, 3) @ frame
        anchors = np.array([joint.xanchor for joint in joints]).reshape(-1, 3)
        self._anchors = (anchors - self._position) @ frame
        # 1 for a joint of the left eye, -1 for one of the right, and 0 for one of both.
        self.sides: Array = np.sign(anchors[:, 1]) * (np.abs(anchors[:, 1]) > _OFF_CENTRE)

    def pose(self, neck: Array) -> tuple[Array, Array]:
        """The position and rotation of the face, in the torso's frame."""
        self._data.qpos[self._angles] = neck
        mujoco.mj_kinematics(self._model, self._data)
        return self._position.copy(), self._rotation @ self._to_face

    def aim_eyes(self, point: Array) -> Array:
        """The eye joints' angles from home that look at a point in the head's frame."""
        angles = np.zeros(len(self.eyes))
        for i, (x, y, z) in enumerate(point - self._anchors):
            # The eyes pitch together and then yaw. Behind him, they stay on the target's side.
            turn = (0, math.atan2(-z, abs(x)), math.atan2(y, math.copysign(math.hypot(x, z), x)))
            angles[i] = self.to_eyes[i] @ turn
        return angles

"""What the browser view and the film share: colours, a posable model and a following camera."""

import math

import mujoco
import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_core.shapes import is_visible

SKY = (150, 190, 228)
FLOOR = (104, 146, 196)
LINES = (170, 198, 230)
TILE = 0.25  # m


class PosedModel:
    """A model of the character that is posed, never simulated."""

    def __init__(self, character: Character, model: mujoco.MjModel) -> None:
        self._model = model
        self._data = mujoco.MjData(model)
        self._addresses = [model.joint(name).qposadr[0] for name in character.joints.names]
        upright = np.array([0, 0, character.standing_height]), np.array([1, 0, 0, 0])
        data = self.pose(*upright, character.joints.home)
        tops = [
            data.geom_xpos[geom, 2] + model.geom_rbound[geom]
            for geom in range(model.ngeom)
            if model.geom_bodyid[geom] >= TORSO and is_visible(model, geom)
        ]
        self.height = float(max([character.standing_height, *tops]))  # m, roughly, for framing

    def pose(self, position: Array, quaternion: Array, angles: Array) -> mujoco.MjData:
        """`angles` are in the order of `character.joints`. The next call reuses the result."""
        self._data.qpos[:3], self._data.qpos[3:7] = position, quaternion
        self._data.qpos[self._addresses] = angles
        mujoco.mj_kinematics(self._model, self._data)
        return self._data


class Follower:
    """The point on the floor that a camera keeps in the middle."""

    LAG = 0.4  # s, long enough to leave out the sway of each step
    LEASH = 1.0  # m; further than this is a reset, and the camera cuts

    def __init__(self) -> None:
        self._centre: Array = np.zeros(3)

    def follow(self, position: Array, elapsed: float) -> Array:
        gap = position * (1, 1, 0) - self._centre
        share = 1 if np.linalg.norm(gap) > self.LEASH else -math.expm1(-elapsed / self.LAG)
        self._centre = self._centre + share * gap
        return self._centre

"""The scripted performance: he looks about, walks, turns to the camera and stops."""

import mujoco
import numpy as np
from scipy.interpolate import PchipInterpolator

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.signals import Command

LENGTH = 12.0  # s; it repeats after this
WALK = (3.0, 9.4)  # s

# Seconds, and shares of the character's range. Left, and a bowed head, are positive.
FORWARD = {0: 0, 3.0: 0, 3.6: 0.75, 6.9: 0.75, 7.6: 0.3, 9.0: 0.3, 9.4: 0, LENGTH: 0}
TURN = {0: 0, 6.8: 0, 7.3: 0.62, 9.0: 0.62, 9.4: 0, LENGTH: 0}
HEAD_ROLL = {0: 0, 1.4: 0, 2.0: -0.5, 2.6: -0.5, 3.2: 0, 10.0: 0, 10.6: 0.7, 11.4: 0.7, LENGTH: 0}
HEAD_PITCH = {0: 0, 0.3: 0, 0.9: -0.4, 1.3: -0.4, 2.0: 0, 10.0: -0.1, 10.6: -0.15, LENGTH: 0}
HEAD_YAW = {0: 0, 0.3: 0, 0.9: -0.4, 1.3: -0.4, 2.0: 0.95, 2.8: 0.95, 3.6: 0.3, 6.4: 0.3, 7.1: 0.7,
            9.0: 0, LENGTH: 0}  # fmt: skip


class FilmScript:
    def __init__(self, character: Character) -> None:
        self._character = character
        self._curves = [
            PchipInterpolator(list(keys), list(keys.values()))
            for keys in (FORWARD, TURN, HEAD_ROLL, HEAD_PITCH, HEAD_YAW)
        ]
        # A neck joint's part in roll, pitch and yaw follows from its axis, whatever its name.
        data = mujoco.MjData(character.model)
        mujoco.mj_kinematics(character.model, data)
        axes = [data.joint(name).xaxis for name in character.neck.names]
        self._neck_axes = np.array(axes).reshape(-1, 3)

    def at(self, time: float) -> Command:
        """The command for the policies, with a batch axis of one."""
        time %= LENGTH
        ranges = self._character.commands
        forward, turn, roll, pitch, yaw = (float(curve(time)) for curve in self._curves)
        return Command(
            walk=np.array([WALK[0] <= time < WALK[1]]),
            velocity=_scale(np.array([forward, 0, turn]), ranges.velocity),
            neck=_scale(self._neck_axes @ (roll, pitch, yaw), ranges.neck),
            torso=_scale(np.array([0, 0, yaw / 2, 0]), ranges.torso),
        )


def _scale(shares: Array, ranges: Array) -> Array:
    shares = np.clip(shares, -1, 1)
    return (np.abs(shares) * np.where(shares < 0, ranges[:, 0], ranges[:, 1]))[None]

"""How deep a pose puts one part of the body into another.

The simulator lets only the legs meet each other. Without this check, a search would pass the head
through the torso or the feet.
"""

from itertools import combinations

import mjbatch
import mujoco
import numpy as np

from olaf_core import Array
from olaf_core.character import Character

_DEEPEST = [1 << mujoco.mjtConDataField.mjCONDATA_DIST.value, 1, 1]  # data, reduction and slots


class Overlap:
    """Shapes that overlap in one of the `usual` poses, as shins in a skirt do, are left out."""

    def __init__(self, character: Character, usual: Array, count: int) -> None:
        model, data, spec = character.model, character.zero_pose(), character.spec()
        self._columns = [model.joint(name).qposadr[0] for name in character.body.names]
        solid = np.flatnonzero(model.geom_contype + model.geom_conaffinity).tolist()
        link = model.body_weldid[model.geom_bodyid]
        pairs = [(a, b) for a, b in combinations(solid, 2) if link[a] != link[b]]
        for pose in usual:
            data.qpos[self._columns] = pose
            mujoco.mj_kinematics(model, data)
            pairs = [p for p in pairs if mujoco.mj_geomDistance(model, data, *p, 0.01, None) > 0]
        for element in [*spec.sensors, *spec.pairs]:
            spec.delete(element)
        names = [geom.name or f"solid_{index}" for index, geom in enumerate(spec.geoms)]
        for geom, name in zip(spec.geoms, names, strict=True):
            geom.name, geom.contype, geom.conaffinity = name, 0, 0
        for first, second in pairs:
            spec.add_pair(geomname1=names[first], geomname2=names[second], condim=1)
        spec.add_sensor(type=mujoco.mjtSensor.mjSENS_CONTACT, intprm=_DEEPEST)
        spec.option.iterations = 1  # no force is needed
        self._batch = mjbatch.Batch(spec.compile(), count, 1)
        self._qpos, self._distance = self._batch.bind("qpos"), self._batch.bind("sensordata")
        self._qpos[:] = data.qpos

    def depth(self, angles: Array) -> Array:
        """m, for each row of the body's joint angles."""
        self._qpos[:, self._columns] = angles
        self._batch.forward()
        return np.maximum(-self._distance[:, 0], 0)

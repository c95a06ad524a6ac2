"""A robot whose joints have actuators of more than one model."""

from collections.abc import Iterable, Sequence

import numpy as np

from olaf_core import Array
from olaf_sim.actuators.model import Actuators


class Mixed:
    """`Actuators` made of `parts`, each with the indices of its `joints`."""

    def __init__(self, parts: Sequence[Actuators], joints: Sequence[Sequence[int]]) -> None:
        self._parts = [(part, np.array(own)) for part, own in zip(parts, joints, strict=True)]
        self._order = np.argsort(np.concatenate(joints))

    @property
    def offset(self) -> Array:
        return self._joined(part.offset for part, _ in self._parts)

    @offset.setter
    def offset(self, values: Array) -> None:
        for part, own in self._parts:
            part.offset = values[:, own]

    @property
    def gain(self) -> Array:
        return self._joined(part.gain for part, _ in self._parts)

    @gain.setter
    def gain(self, values: Array) -> None:
        for part, own in self._parts:
            part.gain = values[:, own]

    @property
    def torque(self) -> Array:
        return self._joined(part.torque for part, _ in self._parts)

    @property
    def motor_torque(self) -> Array:
        return self._joined(part.motor_torque for part, _ in self._parts)

    def reset(self, ids: Array) -> None:
        for part, _ in self._parts:
            part.reset(ids)

    def encoder(self, position: Array) -> Array:
        return self._joined(part.encoder(position.take(own, 1)) for part, own in self._parts)

    def drive(self, error: Array, velocity: Array, kp: Array, kd: Array) -> Array:
        return self._joined(
            part.drive(*(values.take(own, 1) for values in (error, velocity, kp, kd)))
            for part, own in self._parts
        )

    def _joined(self, values: Iterable[Array]) -> Array:
        return np.hstack(list(values)).take(self._order, 1)

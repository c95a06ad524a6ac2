"""The inertia of geared rotors, which Gazebo lacks and which outweighs that of a foot or an eye.

A rotor resists its joint's acceleration. Applying that as a torque, a step late, is unstable on a
link that is lighter than the rotor. So each link carries a disc of the rotor's inertia about the
joint's axis, and only the difference comes late: the rotor's torque is applied, and the disc's,
which also resists the motion of the links above it, is taken back.
"""

import numpy as np

from olaf_core import Array

# Share of a change of momentum that is made good in each step. With all of it, a chain of parallel
# joints rings. Half bears rotors that feel four times as heavy as the discs, a chain's worst case.
_SHARE = 0.5


class Rotors:
    """From rest. `carries[i, j]` says that joint i moves joint j's link."""

    def __init__(self, discs: Array, carries: Array, timestep: float) -> None:
        self._discs, self._carries, self._timestep = discs, carries, timestep
        self._speed = np.zeros_like(discs)  # rad/s that has been accounted for
        self._momentum = np.zeros((*discs.shape, 3))  # of the discs, likewise

    def torques(
        self, armature: Array, axes: Array, speed: Array, torso_spin: Array
    ) -> tuple[Array, Array]:
        """For the next step, on the torso and on the joints. Vectors are in the world frame."""
        spin = torso_spin[:, None] + self._carries.T @ (axes * speed[..., None])
        momentum = axes * (self._discs * (axes * spin).sum(-1))[..., None]
        gained, quickened = _SHARE * (momentum - self._momentum), _SHARE * (speed - self._speed)
        self._momentum += gained
        self._speed += quickened
        on_joints = (axes * (self._carries @ gained)).sum(-1) - armature * quickened
        return gained.sum(1) / self._timestep, on_joints / self._timestep

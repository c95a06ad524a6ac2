"""Somebody who picks the robot up by its torso, and puts it down again."""

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.mjcf import TORSO
from olaf_core.rotations import from_euler, heading, to_rotation_vector
from olaf_core.signals import TorsoState
from olaf_sim.physics import Physics

_SPEED = 0.4  # m/s, up and down
_FREQUENCY = 15.0  # rad/s, of the robot's mass on the arms
_SAG = GRAVITY / _FREQUENCY**2  # m by which his weight stretches them, and which they make up for
_LEVER = 0.6  # m; the wrists' stiffness is the robot's weight times this, per rad


class Hand:
    """A critically damped spring that also keeps him upright. It grips where he is."""

    def __init__(self, physics: Physics, torso: TorsoState, lift: float) -> None:
        model = physics.model
        self._timestep, self._mass = model.opt.timestep, model.body_mass.sum()
        self._stiffness = self._mass * GRAVITY * _LEVER
        # No more than the torso's own inertia can take in one step.
        self._damping = min(
            0.07 * self._stiffness, model.body_inertia[TORSO].min() / self._timestep
        )
        self._place, self._height = torso.position[0].copy(), 0.0
        self._upright = from_euler(np.array([0, 0, heading(torso.rotation)[0]]))
        self.lift = lift  # m above where he was gripped; at zero, he is put down

    @property
    def done(self) -> bool:
        return self.lift == self._height == 0

    def wrench(self, torso: TorsoState) -> Array:
        """Force in the world's frame and torque in the torso's, for the next physics step."""
        reach = _SPEED * self._timestep
        self._height += min(max(self.lift - self._height, -reach), reach)
        error = self._place - torso.position[0]
        error[2] += self._height + min(self._height, _SAG)
        force = self._mass * _FREQUENCY * (_FREQUENCY * error - 2 * torso.velocity[0])
        tilt = to_rotation_vector(torso.rotation[0].T @ self._upright)
        torque = self._stiffness * tilt - self._damping * torso.angular_velocity[0]
        return np.concatenate([force, torque])

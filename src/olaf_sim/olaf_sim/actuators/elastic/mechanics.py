"""The unlumped actuator (Orekhov et al., 2015), with everything referred to the joint.

The housing gives way by the spring's deflection δ, so the rotor is at θ = q + δ:

    armature θ̈ = τ_motor − τ_out
    housing δ̈ + damping δ̇ + stiffness δ = τ_out

With no housing that is a rotary spring. An engine moves the joint at one speed in each of its
steps, so θ̈ = δ̈ within a step, and δ is a damped oscillator, which is solved exactly.
"""

from collections.abc import Sequence

import numpy as np

from olaf_core import Array
from olaf_core.elastic import Spring


class Mechanics:
    """In each physics step, call `begin_step`, `advance` once a `period`, and then `output`."""

    def __init__(
        self, springs: Sequence[Spring], count: int, period: float, timestep: float
    ) -> None:
        self._period, self._timestep = period, timestep
        _, self._damping, self._housing = np.array(springs).T
        shape = (count, len(springs))
        self.deflection, self.rate = np.zeros(shape), np.zeros(shape)  # rad and rad/s
        self._armature, self._stiffness = np.ones(shape), np.ones(shape)
        self._transition = np.zeros((2, 2, *shape))
        self._velocity = np.zeros(shape)  # rad/s, of the joint in the last step
        self._fresh = np.ones((count, 1), dtype=bool)
        self._impulse = np.zeros(shape)  # N·m·s that the joint gets in this step

    @staticmethod
    def inertia(spring: Spring, armature: float, timestep: float) -> float:
        """kg·m² that stands for the torque with which it resists a change of the joint's speed.

        A sudden change is shared between rotor and housing, so the joint feels their reduced mass.
        The spring resists too before the step is over. Taking that as inertia, as an implicit
        integrator does, keeps the lightest link stable; it vanishes with the timestep.
        """
        reduced = armature * spring.housing / (armature + spring.housing)
        return reduced + (spring.damping + spring.stiffness * timestep) * timestep / 2

    def reset(self, ids: Array, armature: Array, stiffness: Array) -> None:
        """Slack springs, and rotors that move with their joints."""
        self._armature[ids], self._stiffness[ids] = armature, stiffness
        self.deflection[ids] = self.rate[ids] = 0
        self._fresh[ids] = True
        mass, period = armature + self._housing, self._period
        decay, squared = self._damping / (2 * mass), stiffness / mass
        turn = np.sqrt(squared - decay**2 + 0j) * period  # imaginary if it is overdamped
        fade = np.exp(-decay * period)
        cos, sin = fade * np.cos(turn).real, fade * period * np.sinc(turn / np.pi).real
        self._transition[:, :, ids] = [
            [cos + decay * sin, sin],
            [-squared * sin, cos - decay * sin],
        ]

    def begin_step(self, velocity: Array) -> None:
        """Take the joint's new speed.

        An engine's torque acts at one instant, which is the middle of the time that `advance`
        covers. The joint has had its new speed since then, so the spring makes up that half step.
        """
        change = np.where(self._fresh, 0.0, velocity - self._velocity)
        self._velocity[:], self._fresh[:] = velocity, False
        self.deflection -= change * (self._timestep / 2)
        self.rate -= change * self._armature / (self._armature + self._housing)
        self._impulse = self._armature * self.rate

    def advance(self, torque: Array) -> None:
        """One period under the motor's torque, less its friction."""
        rest, ((a, b), (c, d)) = torque / self._stiffness, self._transition
        away = self.deflection - rest
        self.deflection, self.rate = rest + a * away + b * self.rate, c * away + d * self.rate
        self._impulse += torque * self._period

    def output(self) -> Array:
        """N·m, the step's mean τ_out: the motor's impulse, less what the rotor has kept of it."""
        return (self._impulse - self._armature * self.rate) / self._timestep

"""BDX's actuator model: PD, a speed-dependent torque limit, friction, backlash, encoder offset."""

from collections.abc import Sequence

import numpy as np

from olaf_core import Array
from olaf_core.schema import Actuator
from olaf_sim.variation import Variation

FRICTION_SPEED = 0.1  # rad/s at which static friction is mostly there (BDX)
_GIVE = 0.01  # rad that gears yield before they slip (ours)
BACKLASH_TORQUE = 0.5  # N·m that takes up most of the play (ours)


class Geared:
    """Motors that turn their joints through rigid gears."""

    def __init__(
        self,
        types: Sequence[Actuator],
        count: int,
        timestep: float,
        variation: Variation,
        random: np.random.Generator,
    ) -> None:
        self._variation, self._random = variation, random
        self._peak = np.array([a.peak_torque for a in types])
        self._top = np.array([a.top_speed for a in types])
        self._droop = self._peak / (self._top - [a.corner_speed for a in types])
        self._friction = np.array([[a.static_friction, a.viscous_friction] for a in types]).T
        self._play = np.array([a.backlash for a in types]).T
        self._mean_gain = np.array([a.gain for a in types])
        # kd counts for this much in what `deliver` is asked, which applies the gain to all of it.
        self.damping_share: Array = np.array([a.damping_gain for a in types]) / self._mean_gain
        shape = (count, len(types))
        self.torque = self.motor_torque = np.zeros(shape)  # N·m, of the motor, before friction
        self.offset = np.zeros(shape)  # rad
        self.gain = np.ones(shape)  # the share of the torque asked for that is delivered
        self._half_play = np.zeros(shape)
        self._stuck_at: Array | None = None
        self._static, self._viscous = np.zeros(shape), np.zeros(shape)

    @staticmethod
    def inertia(actuator: Actuator, kd: float, timestep: float) -> tuple[float, float]:
        """kg·m² of the rotor, and kg·m² that stands for damping within the step.

        A real drive damps at kilohertz. Taking kd at the end of the step instead of its start
        keeps that stable at our steps, and is the same as adding kd × timestep of inertia.
        """
        return actuator.armature, kd * actuator.damping_gain * timestep

    def reset(self, ids: Array) -> None:
        """Draw new actuators."""
        variation, shape = self._variation, (len(ids), len(self._peak))

        def spread(half_width: float) -> Array:
            return self._random.uniform(-half_width, half_width, shape)

        self.torque[ids] = self.motor_torque[ids] = 0
        self.offset[ids] = spread(variation.encoder_offset)
        self._half_play[ids] = self._random.uniform(self._play[0], self._play[1], shape) / 2
        self.gain[ids] = self._mean_gain * (1 + spread(variation.gain))
        self._static[ids] = self._friction[0] * (1 + spread(variation.joint_friction))
        self._viscous[ids] = self._friction[1] * (1 + spread(variation.joint_friction))

    def encoder(self, position: Array) -> Array:
        """It sits on the motor, which leads the joint by the play that its torque takes up."""
        return position + self.offset + self._half_play * np.tanh(self.torque / BACKLASH_TORQUE)

    def drive(self, error: Array, velocity: Array, kp: Array, kd: Array) -> Array:
        """The torque on the joint, for an `error` of set point minus encoder."""
        return self.deliver(kp * error - self.damping_share * kd * velocity, velocity)

    def deliver(self, asked: Array, velocity: Array) -> Array:
        """The torque on the joint, for the torque that the drive's control law asks for."""
        demand = self.gain * asked
        # Back EMF limits only the torque that drives the motion; braking keeps the peak.
        along = np.sign(demand) * velocity
        available = np.minimum(np.maximum((self._top - along) * self._droop, 0), self._peak)
        self.torque = self.motor_torque = np.copysign(np.minimum(np.abs(demand), available), demand)
        friction = self._static * np.tanh(velocity / FRICTION_SPEED) + self._viscous * velocity
        return self.torque - friction

    def stick(self, position: Array, velocity: Array) -> Array:
        """The torque to add for gears that hold a small load, under which smooth friction creeps.

        That matters only to a joint that is left with no stiffness for many seconds.
        """
        stuck_at = position if self._stuck_at is None else self._stuck_at
        self._stuck_at = np.clip(stuck_at, position - _GIVE, position + _GIVE)
        sliding = np.tanh(velocity / FRICTION_SPEED)
        return self._static * (
            sliding - np.clip(sliding + (position - self._stuck_at) / _GIVE, -1, 1)
        )

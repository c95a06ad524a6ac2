"""Series-elastic actuators under THOR's joint impedance control (Hopkins et al., 2015).

The drive asks its force loop for  F_d = kp (set point − q) − kd θ̇.  The angle q is read at the
joint, and the speed θ̇ at the motor, where damping cannot shake the spring. The gate has already
put the targets' velocity and feed-forward torque into the set point.

Rotor, housing and force loop run here at 2 kHz, inside each physics step. An engine therefore
needs no joints for them, and the model is the same in every engine.
"""

import math
from collections.abc import Sequence

import numpy as np

from olaf_core import Array
from olaf_core.elastic import LOOP_PERIOD, Elastic
from olaf_core.schema import Actuator
from olaf_sim.actuators.elastic.force_loop import ForceLoops
from olaf_sim.actuators.elastic.mechanics import Mechanics
from olaf_sim.actuators.geared import Geared
from olaf_sim.variation import Variation


class SeriesElastic(Geared):
    """Geared motors behind springs. A drive reports the torque that it reads from its spring."""

    def __init__(
        self,
        types: Sequence[Actuator],
        count: int,
        timestep: float,
        variation: Variation,
        random: np.random.Generator,
    ) -> None:
        super().__init__(types, count, timestep, variation, random)
        self._cycles = math.ceil(round(timestep / LOOP_PERIOD, 6))
        period, elastics = timestep / self._cycles, [_elastic(each) for each in types]
        springs = [each.spring for each in elastics]
        self._armature = np.array([each.armature for each in types])
        # The drive turns deflection into torque with this, whatever its own spring is like.
        self._stiffness = np.array([each.stiffness for each in springs])
        self._mechanics = Mechanics(springs, count, period, timestep)
        viscous = [each.viscous_friction for each in types]
        self._loops = ForceLoops(elastics, self._armature, viscous, count, period)

    @staticmethod
    def inertia(actuator: Actuator, kd: float, timestep: float) -> tuple[float, float]:
        return 0.0, Mechanics.inertia(_elastic(actuator).spring, actuator.armature, timestep)

    def reset(self, ids: Array) -> None:
        """Draw new actuators, whose springs are slack."""
        super().reset(ids)
        rotor, spring = self._random.uniform(-1, 1, (2, len(ids), len(self._armature)))
        armature = self._armature * (1 + self._variation.armature * rotor)
        self._mechanics.reset(
            ids, armature, self._stiffness * (1 + self._variation.spring * spring)
        )
        self._loops.reset(ids)

    def drive(self, error: Array, velocity: Array, kp: Array, kd: Array) -> Array:
        """The mean torque on the joint over one physics step."""
        mechanics, stiffness = self._mechanics, self._stiffness
        mechanics.begin_step(velocity)
        pull, squared = kp * error, np.zeros_like(self.torque)
        for _ in range(self._cycles):
            speed = velocity + mechanics.rate
            force, force_rate = stiffness * mechanics.deflection, stiffness * mechanics.rate
            asked = self._loops.ask(pull - kd * speed, force, force_rate)
            mechanics.advance(self.deliver(asked, speed))
            self._loops.observe(force, asked, self.motor_torque / self.gain)
            squared += np.square(self.motor_torque)
        self.torque = stiffness * mechanics.deflection
        self.motor_torque = np.sqrt(squared / self._cycles)
        return mechanics.output()


def _elastic(actuator: Actuator) -> Elastic:
    if actuator.elastic is None:
        raise ValueError("a series-elastic actuator needs a spring")
    return actuator.elastic

"""A sweep as the simulator's own actuator model plays it, with no help from the measured motion."""

import numpy as np

from olaf_commissioning.identify.fit import ActuatorFit
from olaf_commissioning.identify.sweep import Sweep
from olaf_core import Array
from olaf_core.schema import Actuator
from olaf_sim.actuators.geared import Geared
from olaf_sim.variation import Variation

STEP = 0.004  # s, as in `olaf sim`


def simulate(sweep: Sweep, actuators: list[Actuator], fit: ActuatorFit, link: float) -> Array:
    """[actuator, row] rad that each would have read, under the load that was fitted."""
    types = [a.model_copy(update={"backlash": (np.mean(a.backlash),) * 2}) for a in actuators]
    exact = Variation(encoder_offset=0, gain=0, joint_friction=0)
    motors = Geared(types, 1, STEP, exact, np.random.default_rng(0))
    motors.reset(np.arange(1))
    times = np.arange(sweep.time[0], sweep.time[-1] + STEP, STEP)
    delay, armature, damping = np.array(
        [(a.delay, a.armature, a.damping_gain) for a in actuators]
    ).T
    # The simulator takes the set point at a step's middle, and adds inertia for its damping.
    set_points = sweep.set_point(times[:, None] + STEP / 2 - sweep.bus_delay - delay)
    kp, kd = (np.interp(times, sweep.time, each) for each in (sweep.kp, sweep.kd))
    agility = STEP / (link + armature + damping * kd[:, None] * STEP)
    centre = np.ptp(sweep.position) / 2 + sweep.position.min()
    position = np.full((1, len(actuators)), sweep.position[0])
    speed, readings = np.zeros_like(position), np.empty_like(set_points)
    most = sweep.torque_limit  # which the gate keeps to
    for at, set_point in enumerate(set_points):
        readings[at] = encoder = motors.encoder(position)[0]
        braking = kd[at] * speed
        pull = np.minimum(
            np.maximum(kp[at] * (set_point - encoder), braking - most), braking + most
        )
        torque = motors.drive(pull / kp[at], speed, kp[at], kd[at])
        torque -= fit.values["load"] + fit.values["slope"] * (position - centre)
        speed = speed + torque * agility[at]
        position = position + speed * STEP
    return np.array([np.interp(sweep.time, times, each) for each in readings.T])

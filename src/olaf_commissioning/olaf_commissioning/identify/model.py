"""What is fitted: a rotor with friction, which turns a link through play, under a delayed PD law.

A sweep is cut into short windows that each start from the measured motion. They are simulated side
by side, for many sets of values at once, which makes a Jacobian about as cheap as one run.
"""

from collections.abc import Mapping

import numpy as np
from scipy.interpolate import CubicSpline

from olaf_commissioning.identify.sweep import Sweep
from olaf_core import Array

STEP = 0.004  # s; the trapezoidal rule keeps so long a step from passing for inertia
RUN_IN, WINDOW = 0.16, 0.3  # s that are not compared, since the start is noisy; s that are

_CLOSEST = 0.015  # s between readings that are used; closer, their difference is mostly noise
_NEAR_LIMIT = 0.95
_STILL = 0.001  # rad; a window whose target moves less tells nothing


class Windows:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        _, self.rows = np.unique((sweep.time - sweep.time[0]) // _CLOSEST, return_index=True)
        self.rows = self.rows[np.r_[True, np.diff(sweep.time[self.rows]) > _CLOSEST / 2]]
        self.time = time = sweep.time[self.rows]
        self.kp, self.kd = sweep.kp[self.rows], sweep.kd[self.rows]
        self.position = sweep.position[self.rows]
        self.centre = float(np.ptp(self.position) / 2 + self.position.min())
        spline = CubicSpline(time, self.position)
        self.speed, self.acceleration = spline(time, 1), spline(time, 2)

        # The gate, and a servo's own cap, bend the law near the limit. Those parts are left out.
        stiff = self.kp * (sweep.set_point(time - sweep.bus_delay) - self.position)
        self.limited = np.abs(stiff - self.kd * self.speed) > _NEAR_LIMIT * sweep.torque_limit
        first = np.searchsorted(time, np.arange(time[0] + 0.1, time[-1] - RUN_IN - WINDOW, WINDOW))
        since = time - time[first, None]
        within = (since >= 0) & (since < RUN_IN + WINDOW)
        swing = np.ptp(sweep.set_point(time[first] + np.linspace(0, WINDOW, 16)[:, None]), axis=0)
        moving, strained = swing > _STILL, (within & self.limited).any(axis=1)
        free = moving & ~strained
        self.count, self.strained = int(free.sum()), int((moving & strained).sum())
        self._first = first[free]
        self.window, self.compared = np.nonzero((within & (since >= RUN_IN))[free])
        step, self._fraction = np.divmod(since[free][self.window, self.compared] / STEP, 1)
        self._step = step.astype(int)
        middles = (np.arange(round((RUN_IN + WINDOW) / STEP) + 1) + 0.5) * STEP
        self._times = (time[self._first] + middles[:, None])[:, None]  # [step, 1, window]
        self._gains = [np.interp(self._times, sweep.time, each) for each in (sweep.kp, sweep.kd)]

    def errors(self, values: Mapping[str, Array], link: float) -> Array:
        """[set, reading] rad, simulated less measured. Each of `values` has one for every set.

        The `link` is so many kg·m² of the inertia. `Fit` says what the values are.
        """
        value = {name: np.asarray(each)[:, None] for name, each in values.items()}
        friction, half_play, at_output = value["friction"], value["play"] / 2, value["at_output"]
        bearing = value["bearing"] * friction
        link_mass = np.clip(link, 0.001 * value["inertia"], 0.98 * value["inertia"]) / STEP
        rotor_mass = value["inertia"] / STEP - link_mass
        stiffness, damping = value["gain"] * self._gains[0], value["damping"] * self._gains[1]
        pull = stiffness * (self.sweep.set_point(self._times - value["delay"]) - self.centre)
        follows = STEP / (value["loose_time"] + STEP / 2)
        tie = value["loose"] * follows / STEP  # N·m·s/rad between the rotor and the loose part
        implicit = (damping + value["viscous"] + tie) / 2 + stiffness * (STEP / 4)
        kept, alone = rotor_mass - implicit, rotor_mass + implicit
        together, creeping = alone + link_mass, value["creep"] / np.maximum(friction, 1e-9)
        grip_alone, grip_together = 1 / (creeping * alone + 1), 1 / (creeping * together + 1)
        load, slope, damping = value["load"], value["slope"], damping * at_output

        first, flat = self._first, np.zeros((len(friction), 1))
        speed = link_speed = loose_speed = self.speed[first] + flat
        passed = load + bearing * np.sign(speed) + link_mass * STEP * self.acceleration[first]
        gap = half_play * np.sign(passed)
        read = self.position[first] - self.centre + flat
        rotor, slip = read + at_output * gap, flat
        readings = np.empty((len(pull) + 1, *read.shape))
        readings[0] = read
        for at in range(len(pull)):
            push = kept[at] * speed + pull[at] - stiffness[at] * read + damping[at] * slip
            push += tie * loose_speed
            link_push = link_mass * link_speed - load - slope * rotor
            # First each by itself. If that would carry them beyond the play, they go together.
            free = (push - _within(push * grip_alone[at], friction - bearing)) / alone[at]
            slip = free - (link_push - _within(link_push, bearing)) / link_mass
            after = gap + STEP * slip
            apart = np.abs(after) < half_play
            after = _within(after, half_play)
            slip, gap = (after - gap) / STEP, after
            push += link_push + link_mass * slip
            joined = (push - _within(push * grip_together[at], friction)) / together[at]
            before, speed = speed, np.where(apart, free, joined)
            link_speed = speed - slip
            mean = (before + speed) / 2
            loose_speed = loose_speed + follows * (mean - loose_speed)
            rotor = rotor + mean * STEP
            readings[at + 1] = read = rotor - at_output * gap
        early, late = (readings[self._step + later, :, self.window].T for later in (0, 1))
        return early + self._fraction * (late - early) + self.centre - self.position[self.compared]


def _within(value: Array, most: Array) -> Array:
    return np.minimum(np.maximum(value, -most), most)  # several times as quick as np.clip

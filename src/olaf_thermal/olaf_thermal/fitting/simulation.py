"""The model's temperature along a log, from the load alone."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from olaf_core import Array
from olaf_thermal.fitting.trace import Trace


@dataclass(frozen=True)
class Parameters:
    """See `ThermalModel` and `Housing`."""

    alpha: float  # 1/s
    beta: float  # °C/s per squared unit of torque
    ambient: float  # °C
    friction: float = 0.0  # °C/s per rad/s
    housing_share: float = 0.0
    housing_time: float = 1.0  # s
    housing_start: float = 0.0  # its share of the rise as a stretch begins, which no log records


def simulate(parameters: Parameters, trace: Trace) -> Array:
    """The temperature at each reading. Only the first reading of a stretch is used.

    The model is linear, so it splits into modes, and each of those is one pass of a filter.
    """
    p = parameters
    heat = p.beta * trace.load
    if p.friction and trace.speed is not None:
        heat += p.friction * trace.speed
    system = np.array([[-p.alpha, p.alpha], [p.housing_share, -1.0]])
    system[1] /= p.housing_time
    size = 2 if p.housing_share else 1
    poles, shapes = np.linalg.eig(system[:size, :size])
    to_modes = np.linalg.inv(shapes)
    gains, starts = to_modes[:, 0], to_modes @ [1.0, p.housing_start][:size]

    since = trace.time - trace.start_time[trace.stretch]
    temperature = np.full(len(since), p.ambient)
    for pole, shape, gain, start in zip(poles, shapes[0], gains, starts, strict=True):
        decay = np.exp(pole * trace.step)
        forced = lfilter([gain * np.expm1(pole * trace.step) / pole], [1, -decay], heat)
        # What the filter carries into a stretch is replaced by the state that it starts in.
        free = start * (trace.start_temperature - p.ambient) - _at(forced, trace.start_time, trace)
        mode = _at(forced, trace.time, trace) + free[trace.stretch] * np.exp(pole * since)
        temperature += shape * mode
    return temperature


def _at(values: Array, time: Array, trace: Trace) -> Array:
    """Interpolate values that stand at the end of each step, after a zero at the start."""
    position = time / trace.step
    step = np.minimum(position.astype(int), len(values) - 1)
    before = np.where(step > 0, values[step - 1], 0.0)
    return before + (position - step) * (values[step] - before)

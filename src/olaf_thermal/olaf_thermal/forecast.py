"""Time to limit."""

from collections.abc import Callable

import numpy as np

from olaf_core import Array
from olaf_thermal.model import ThermalModel

HORIZON = 3600.0  # s; a limit that is further off is reported as never reached

_STEPS = np.diff(np.r_[0, np.geomspace(1, HORIZON, 60)])  # s


def time_to_limit(model: ThermalModel, temperature: Array, torque: Array, limit: Array) -> Array:
    """Seconds until a steady RMS torque brings each actuator to `limit`; infinite if never."""
    spare = model.rate(limit, torque)  # °C/s on arrival
    left = np.maximum(limit - temperature, 0)
    seconds = np.log1p(model.cooling * left / np.where(spare > 0, spare, 1)) / model.cooling
    return np.where((left == 0) | ((spare > 0) & (seconds < HORIZON)), seconds, np.inf)


def time_to_limit_with_housing(
    around: Callable[[Array], ThermalModel],
    warm: Callable[[Array, Array, float], Array],
    housing: Array,
    temperature: Array,
    torque: Array,
    limit: Array,
) -> Array:
    """The same, in steps: `around` gives the model for a housing's temperature; `warm` moves it."""
    arrival, elapsed = np.full(len(limit), np.inf), 0.0
    for step in _STEPS:
        housing = warm(housing, temperature, step / 2)
        model = around(housing)
        seconds = time_to_limit(model, temperature, torque, limit)
        arrival = np.minimum(arrival, np.where(seconds <= step, elapsed + seconds, np.inf))
        temperature = model.advance(temperature, torque, step)
        housing = warm(housing, temperature, step / 2)
        elapsed += step
    return arrival

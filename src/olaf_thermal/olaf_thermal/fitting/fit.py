"""Least squares on the simulated temperature.

Whole-degree readings have no usable derivative, so the model is never fitted to differences.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_thermal.fitting.simulation import Parameters, simulate
from olaf_thermal.fitting.trace import Trace
from olaf_thermal.fitting.uncertainty import (
    GUESS_ERROR,
    require_identified,
    standard_errors,
    too_uncertain,
)

_COMPARED = 20_000  # readings at most; every row's load is simulated, but neighbours add no news
_LOGARITHMIC = ("alpha", "housing_time")

Bounds = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class ThermalFit:
    parameters: Parameters
    errors: dict[str, float]  # standard errors, of the ambient and the fitted parameters
    simulated: Array  # °C, at each reading
    held_out: int  # the first reading that the fit has not seen
    fitted_mae: float  # °C
    mae: float  # °C, over the held-out readings


def fit_model(
    trace: Trace, ambient: float | None = None, housing: bool = False, doubt: float = GUESS_ERROR
) -> ThermalFit:
    """Fit on the first two thirds of the readings, or say which parameter they leave open.

    A given `ambient` is held fixed, and the errors include that it may be `doubt` °C off.
    """
    held_out = 2 * len(trace.time) // 3
    seen = trace.readings(slice(0, held_out, math.ceil(held_out / _COMPARED)))
    seen = _until(seen, seen.time[-1])
    if np.ptp(seen.temperature) < 2.5 * trace.resolution:
        raise OlafError(
            "cannot identify alpha or beta: in the first two thirds of the log the temperature "
            f"moves by only {np.ptp(seen.temperature):g} °C; log the actuator warming and cooling"
        )
    duration = float(seen.time[-1])
    fastest, slowest = trace.step / 2, 100 * duration  # s, time constants
    bounds = {"alpha": (1 / slowest, 1 / fastest), "beta": (-np.inf, np.inf)}
    if ambient is None:
        bounds["ambient"] = (-np.inf, np.inf)
    guesses = [_linear(seen, 1 / t, ambient) for t in np.geomspace(2 * fastest, slowest / 10, 16)]
    best, jacobian = _refine(seen, min(guesses, key=lambda p: _cost(p, seen)), bounds)
    if housing:
        bounds |= {
            "housing_share": (1e-3, 0.99),
            "housing_time": (fastest, slowest),
            "housing_start": (0.0, 1.5),
        }
        if seen.speed is not None:
            bounds["friction"] = (0.0, np.inf)
        tries = [_refine(seen, guess, bounds) for guess in _with_housing(best, duration)]
        best, jacobian = min(tries, key=lambda tried: _cost(tried[0], seen))

    errors = _errors(seen, best, jacobian, bounds)
    require_identified(best, errors, seen)
    if ambient is not None:
        errors = _with_doubt(seen, best, errors, bounds, doubt)
    simulated = simulate(best, trace)
    miss = np.abs(simulated - trace.temperature)
    return ThermalFit(
        best, errors, simulated, held_out, miss[:held_out].mean(), miss[held_out:].mean()
    )


def _errors(trace: Trace, fitted: Parameters, jacobian: Array, bounds: Bounds) -> dict[str, float]:
    residuals = simulate(fitted, trace) - trace.temperature
    errors = dict(zip(bounds, standard_errors(jacobian, residuals, trace.resolution), strict=True))
    errors.pop("housing_start", None)
    for name in errors.keys() & _LOGARITHMIC:
        errors[name] *= getattr(fitted, name)
    return errors


def _with_doubt(
    trace: Trace, best: Parameters, errors: dict[str, float], bounds: Bounds, doubt: float
) -> dict[str, float]:
    """Add, in quadrature, how far each parameter would move with the true ambient.

    If the log itself tells the ambient better than `doubt`, or contradicts the given one, that is
    the distance to the fit with a free ambient. Otherwise the ambient is moved by `doubt` each way.
    """
    freed = bounds | {"ambient": (-np.inf, np.inf)}
    free, jacobian = _refine(trace, best, freed)
    told = _errors(trace, free, jacobian, freed)
    better = told["ambient"] < max(doubt, abs(free.ambient - best.ambient) / 3)
    if better and not too_uncertain(free, told, trace):
        others, errors = [free], told
    else:
        guesses = (replace(best, ambient=best.ambient + shift) for shift in (-doubt, doubt))
        others = [_refine(trace, guess, bounds)[0] for guess in guesses]
        errors = errors | {"ambient": 0.0}
    return {
        name: math.hypot(error, max(abs(getattr(o, name) - getattr(best, name)) for o in others))
        for name, error in errors.items()
    }


def _until(trace: Trace, end: float) -> Trace:
    steps, stretches = slice(int(end / trace.step) + 1), slice(trace.stretch[-1] + 1)
    return replace(
        trace,
        load=trace.load[steps],
        speed=None if trace.speed is None else trace.speed[steps],
        start_time=trace.start_time[stretches],
        start_temperature=trace.start_temperature[stretches],
    )


def _cost(parameters: Parameters, trace: Trace) -> float:
    return float(np.square(simulate(parameters, trace) - trace.temperature).sum())


def _linear(trace: Trace, alpha: float, ambient: float | None) -> Parameters:
    """The best model with this alpha, in which the rest are linear."""
    idle = Parameters(alpha, 0.0, ambient or 0.0)
    base = simulate(idle, trace)
    changes = [replace(idle, beta=1.0), *([replace(idle, ambient=1.0)] if ambient is None else [])]
    effects = np.column_stack([simulate(change, trace) - base for change in changes])
    found = np.linalg.lstsq(effects, trace.temperature - base)[0]
    return Parameters(alpha, found[0], found[1] if ambient is None else ambient)


def _with_housing(single: Parameters, duration: float) -> list[Parameters]:
    """One mass may have settled on either of two, so the other is sought on both sides of it."""
    half = replace(single, housing_share=0.5, housing_start=0.5)
    return [
        replace(half, alpha=2 * single.alpha, housing_time=min(10 / single.alpha, duration)),
        replace(half, alpha=10 * single.alpha, beta=5 * single.beta, housing_time=1 / single.alpha),
    ]


def _refine(trace: Trace, guess: Parameters, bounds: Bounds) -> tuple[Parameters, Array]:
    """The nearest optimum in the parameters that have bounds, and the Jacobian there."""
    logarithmic = np.isin(list(bounds), _LOGARITHMIC)
    rows = np.array([(getattr(guess, name), *limits) for name, limits in bounds.items()])
    rows[logarithmic] = np.log(rows[logarithmic])
    start, lower, upper = rows.T

    def parameters(vector: Array) -> Parameters:
        values = np.exp(vector, where=logarithmic, out=vector.copy())
        return replace(guess, **dict(zip(bounds, values.tolist(), strict=True)))

    result = least_squares(
        lambda vector: simulate(parameters(vector), trace) - trace.temperature,
        np.clip(start, lower, upper),
        bounds=(lower, upper),
        x_scale="jac",
        ftol=1e-6,
        max_nfev=60,
    )
    return parameters(result.x), result.jac

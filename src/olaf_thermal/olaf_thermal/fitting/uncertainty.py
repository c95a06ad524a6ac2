"""How well a log pins each parameter down, and the refusal when it does not."""

import math

import numpy as np
from scipy.signal import fftconvolve

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_thermal.fitting.simulation import Parameters
from olaf_thermal.fitting.trace import Trace

MAX_RELATIVE_ERROR = 0.25
MAX_AMBIENT_ERROR = 5.0  # °C
GUESS_ERROR = 5.0  # °C, by which an ambient that was not measured may be off


def standard_errors(jacobian: Array, residuals: Array, resolution: float) -> list[float]:
    """Of each parameter; huge for any whose effect the others can imitate.

    Rounding and the model's own faults persist over many readings, so the residuals are taken to
    be as correlated as they look.
    """
    covariance = _lagged(residuals) / len(residuals)
    lasting = covariance[: np.argmax(np.r_[covariance, 0] <= 0)]
    lengths = np.maximum(np.linalg.norm(jacobian, axis=0), 1e-30)
    patterns, strengths, directions = np.linalg.svd(jacobian / lengths, full_matrices=False)
    influences = (directions.T / np.maximum(strengths, 1e-9)) @ patterns.T / lengths[:, None]
    independent = max(covariance[0], resolution**2 / 12, 1e-6)
    return [
        math.sqrt(independent * lagged[0] + max(2 * lasting[1:] @ lagged[: len(lasting)][1:], 0))
        for lagged in map(_lagged, influences)
    ]


def _lagged(values: Array) -> Array:
    """The sum of products of values that are 0, 1, 2 and more places apart."""
    return fftconvolve(values, values[::-1])[len(values) - 1 :]


def require_identified(fitted: Parameters, errors: dict[str, float], trace: Trace) -> None:
    """Refuse a fit that the log leaves open."""
    if unknown := too_uncertain(fitted, errors, trace):
        reason = _reason(unknown, "ambient" in errors, trace)
        raise OlafError(f"cannot identify {', '.join(unknown)}: {reason}")


def require_close_ambient(fitted: Parameters, errors: dict[str, float], trace: Trace) -> None:
    """Refuse to store a fit that a given ambient, wrong or doubtful, leaves open."""
    if unknown := too_uncertain(fitted, errors, trace):
        raise OlafError(
            f"not written, since --ambient may be {errors['ambient']:.2g} °C off, which leaves "
            f"{', '.join(unknown)} uncertain; log both load and rest and leave it out, or measure "
            "it and give --ambient-error"
        )


def too_uncertain(fitted: Parameters, errors: dict[str, float], trace: Trace) -> list[str]:
    """The parameters whose errors are past what a fit may have."""
    allowed = {name: MAX_RELATIVE_ERROR * getattr(fitted, name) for name in errors}
    allowed["ambient"] = MAX_AMBIENT_ERROR + 1e-6  # a guess's error just passes
    if "friction" in errors and trace.speed is not None:
        # No friction is a fair answer, so its error is held against all the heat.
        speed = trace.speed.mean()
        heat = fitted.beta * trace.load.mean() + fitted.friction * speed
        allowed["friction"] = MAX_RELATIVE_ERROR * heat / speed if speed else 0.0
    return [name for name, error in errors.items() if not error < allowed[name]]


def _reason(unknown: list[str], ambient_is_free: bool, trace: Trace) -> str:
    if not trace.load.any():
        return "the torque is always zero; log the actuator under load"
    if any(name.startswith("housing") for name in unknown):
        return (
            "the log shows no second, slower time constant clearly; log an hour or more of heavy "
            "load and of rest, or leave out --model housing"
        )
    if unknown == ["friction"]:
        return "the speed does not vary apart from the load; vary it, or give --speed none"
    if "alpha" in unknown:
        return "the log is too short, too coarse or too steady to show how the temperature settles"
    if ambient_is_free:
        return (
            "under a load this close to constant, its heat cannot be told from warm surroundings; "
            "give --ambient, or log both load and rest"
        )
    return "the temperature does not rise with the load; check the columns and --ambient"

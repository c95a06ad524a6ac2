"""Whether a series-elastic joint is stable under its gains, by its characteristic polynomial.

With the joint's angle q, the spring's deflection δ and a load of inertia I:

    load     I s² q = H δ                       H = housing s² + damping s + stiffness
    motor    U = R (q + δ) + H δ                R = armature s² + viscous_friction s
    demand   F_d = −kp q − kd s (q + δ)         F = stiffness δ
    control  U / L = F_d + (Kp + Ki / s)(F_d − F) − Kd s F − Q ((R + H) δ − U)

L = 1 − s T / 2 is the hold of a loop of period T, and Q the observer's low-pass.
"""

import math
from functools import cache

import numpy as np
from numpy.polynomial import Polynomial

from olaf_core.elastic import LOOP_PERIOD
from olaf_core.schema import Actuator

MAX_RESONANCE = 100.0  # Hz; half the rate of the longest physics step

_HEAVIER = np.geomspace(1, 1e5, 21)  # loads that are tried, over the lightest
_GROWTH = 1e-3  # 1/s, below which a root's real part is rounding


def check_elastic(actuator: Actuator, kp: float, kd: float, link: float) -> None:
    """Raise a `ValueError` unless it can drive any load from `link` kg·m² up."""
    elastic = actuator.elastic
    assert elastic is not None
    if actuator.gain != 1 or actuator.damping_gain != 1:
        raise ValueError("an elastic actuator has no gain or damping_gain; it has a force loop")
    if (hertz := elastic.resonance(actuator.armature) / math.tau) > MAX_RESONANCE:
        raise ValueError(
            f"its armature rings on its spring at {hertz:.0f} Hz, and a physics step follows"
            f" {MAX_RESONANCE:g} Hz at most. Check their units; an actuator that stiff is rigid"
        )
    if _grows(actuator, 0, 0, math.inf):
        raise ValueError(
            "its force loop is unstable with the joint locked. Lower force_loop's proportional or"
            " integral, or leave out its derivative"
        )
    if _grows(actuator, 0, kd, math.inf):
        raise ValueError(
            f"a kd of {kd:g} is more than its 2 kHz loop can apply to so light a rotor"
        )
    for load in link * _HEAVIER:
        if _grows(actuator, kp, kd, load):
            raise ValueError(
                f"it would oscillate with a load of {load:.2g} kg·m². Lower kp, which is {kp:g}"
                f" on a spring of {elastic.spring.stiffness:.3g} N·m/rad, or force_loop's"
                " observer_hz, or raise kd"
            )


def poles(actuator: Actuator, kp: float, kd: float, load: float) -> np.ndarray:
    """1/s, of the joint under a load in kg·m², which is infinite if it is locked."""
    locked, yielding = _characteristic(actuator, kp, kd)
    return (locked if math.isinf(load) else locked * Polynomial([0, 0, load]) + yielding).roots()


def _grows(actuator: Actuator, kp: float, kd: float, load: float) -> bool:
    return bool(poles(actuator, kp, kd, load).real.max() > _GROWTH)


@cache
def _characteristic(actuator: Actuator, kp: float, kd: float) -> tuple[Polynomial, Polynomial]:
    """A and B of I s² A + B = 0: the control law at δ = 1, q = 0, and at δ = 0, q = H."""
    assert actuator.elastic is not None
    spring, loop, s = actuator.elastic.spring, actuator.elastic.force_loop, Polynomial([0, 1])
    housing = Polynomial([spring.stiffness, spring.damping, spring.housing])
    rotor = Polynomial([0, actuator.viscous_friction, actuator.armature])
    cut_off, hold = math.tau * loop.observer_hz, 1 - s * LOOP_PERIOD / 2
    low_pass = Polynomial([cut_off**2, math.sqrt(2) * cut_off, 1] if cut_off else [1])
    pi = loop.integral + loop.proportional * s  # times s, as is all of the law below
    pid = pi + actuator.elastic.derivative(actuator.armature) * s**2
    locked = s * (rotor + housing) + hold * ((s + pi) * kd * s + pid * spring.stiffness)
    moving = (s * rotor + hold * (s + pi) * (kp + kd * s)) * low_pass
    return locked * low_pass, housing * (moving - hold * cut_off**2 * s * rotor)

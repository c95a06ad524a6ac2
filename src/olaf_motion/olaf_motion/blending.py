"""Blending a style's samples. Parameters are blended, since blended poses go through the floor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from olaf_core import Array
from olaf_motion.phase import STANCE, foot_phase, smoothstep
from olaf_motion.style import Sample, Style


@dataclass
class Blend:
    """A style's parameters at V velocities, with its curves at P phases."""

    velocity: Array  # [V, 3]
    phase: Array  # [P]
    durations: Array  # [V, 4] s between the contact events
    stance_width: Array  # [V]
    splay: Array  # [V]
    toe_off: Array  # [V]
    heel_strike: Array  # [V]
    swing_height: Array  # [V, P, 2]
    pelvis_height: Array  # [V, P]
    attitude: Array  # [V, P, 3]
    neck: Array  # [V, P, joints]


def sample_weights(style: Style, velocity: Array) -> Array:
    """[V, samples]: never negative, summing to one, and one for a sample at its own velocity."""
    authored = np.array([sample.velocity for sample in style.samples.values()])
    in_place = ~authored.any(1)
    weights = np.zeros((len(velocity), len(authored)))
    for axis in range(3):
        line = np.flatnonzero(in_place | (authored[:, axis] != 0))
        line = line[np.argsort(authored[line, axis])]
        for index, selector in zip(line, np.eye(len(line)), strict=True):
            share = np.interp(velocity[:, axis], authored[line, axis], selector)
            weights[:, index] = smoothstep(share)
    weights[:, in_place] = 0
    moving = weights.sum(1, keepdims=True)
    weights /= np.maximum(moving, 1)
    weights[:, in_place] = np.maximum(1 - moving, 0)
    return weights


def blend(style: Style, neck_joints: Sequence[str], velocity: Array, phase: Array) -> Blend:
    weights = sample_weights(style, velocity)

    def mix(value: Callable[[Sample], Array | float]) -> Array:
        return np.tensordot(weights, np.array([value(s) for s in style.samples.values()]), 1)

    def curves(*knots: Sequence[float]) -> Array:
        return np.array([_periodic(k, phase) for k in knots]).reshape(len(knots), len(phase)).T

    return Blend(
        velocity=velocity,
        phase=phase,
        durations=mix(lambda s: s.events.durations),
        stance_width=mix(lambda s: s.stance_width),
        splay=mix(lambda s: s.splay),
        toe_off=mix(lambda s: s.toe_off),
        heel_strike=mix(lambda s: s.heel_strike),
        swing_height=mix(lambda s: _swing(s.swing_height, phase)),
        pelvis_height=mix(lambda s: _periodic(s.pelvis_height, phase)),
        attitude=mix(lambda s: curves(s.pelvis_roll, s.pelvis_pitch, s.pelvis_yaw)),
        neck=mix(lambda s: curves(*(s.neck.get(name, (0.0,)) for name in neck_joints))),
    )


def _periodic(knots: Sequence[float], phase: Array) -> Array:
    return _spline(0, [*knots, knots[0]], "periodic", phase)


def _swing(knots: Sequence[float], phase: Array) -> Array:
    """Leaves and meets the floor at zero speed."""
    in_swing = np.maximum(foot_phase(phase), STANCE)
    return np.maximum(_spline(STANCE, [0, *knots, 0], "clamped", in_swing), 0)


def _spline(start: float, values: Sequence[float], ends: str, phase: Array) -> Array:
    """Through values that are evenly spaced from `start` to 1."""
    return _fitted(start, tuple(values), ends)(phase)


@lru_cache(512)  # fitting is half of the editor's preview, and an edit changes one curve
def _fitted(start: float, values: tuple[float, ...], ends: str) -> Callable[[Array], Array]:
    from scipy.interpolate import CubicSpline  # half a second, which a cached gait is spared

    return CubicSpline(np.linspace(start, 1, len(values)), values, bc_type=ends)

"""Blending a style's samples. Parameters are blended, since blended poses go through the floor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from olaf_core import Array
from olaf_motion.phase import STANCE, foot_phase, smoothstep
from olaf_motion.style import GaitSample, Style


@dataclass
class Blend:
    """A style's parameters at V velocities, with its curves at P phases."""

    velocity: Array  # [V, 3]
    phase: Array  # [P]
    durations: Array  # [V, 4] s between the contact events
    stance_width: Array  # [V]
    splay: Array  # [V]
    pressure_offset: Array  # [V]
    toe_off: Array  # [V]
    heel_strike: Array  # [V]
    swing_height: Array  # [V, P, 2]
    pelvis_height: Array  # [V, P]
    attitude: Array  # [V, P, 3]
    neck: Array  # [V, P, joints]


def sample_weights(style: Style, velocity: Array) -> Array:
    """[V, samples]: never negative, summing to one, and one for a sample at its own velocity.

    Along each velocity axis, the two neighbouring samples share by a smoothstep. The sample that
    walks in place gets what the moving ones leave; if they exceed one, they are scaled down.
    """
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
    """Each parameter as Σ wₛ xₛ over the samples s, for `velocity` [V, 3] and `phase` [P]."""
    weights = sample_weights(style, velocity)

    def mix(value: Callable[[GaitSample], Array | float]) -> Array:
        return np.tensordot(weights, np.array([value(s) for s in style.samples.values()]), 1)

    def curves(sample: GaitSample, *names: str) -> Array:
        rows = [periodic_curve(sample, name, phase) for name in names]
        return np.array(rows).reshape(len(names), len(phase)).T

    return Blend(
        velocity=velocity,
        phase=phase,
        durations=mix(lambda s: s.events.durations),
        stance_width=mix(lambda s: s.stance_width),
        splay=mix(lambda s: s.splay),
        pressure_offset=mix(lambda s: s.pressure_offset),
        toe_off=mix(lambda s: s.toe_off),
        heel_strike=mix(lambda s: s.heel_strike),
        swing_height=mix(lambda s: _swing(s, phase)),
        pelvis_height=mix(lambda s: periodic_curve(s, "pelvis_height", phase)),
        attitude=mix(lambda s: curves(s, "pelvis_roll", "pelvis_pitch", "pelvis_yaw")),
        neck=mix(lambda s: curves(s, *(f"neck.{name}" for name in neck_joints))),
    )


def periodic_curve(sample: GaitSample, name: str, phase: Array) -> Array:
    """The spline through the knots of one of a sample's `curves`; zero if it has none."""
    knots, phases = sample.curves.get(name, (0.0,)), sample.phases.get(name)
    places = phases and (*phases, phases[0] + 1)
    return _fitted(0, places, (*knots, knots[0]), "periodic")(phase)


def _swing(sample: GaitSample, phase: Array) -> Array:
    """Leaves and meets the floor at zero speed."""
    shares = sample.phases.get("swing_height")
    places = shares and tuple(STANCE + (1 - STANCE) * share for share in (0, *shares, 1))
    spline = _fitted(STANCE, places, (0, *sample.swing_height, 0), "clamped")
    return np.maximum(spline(np.maximum(foot_phase(phase), STANCE)), 0)


@lru_cache(512)  # fitting is half of the editor's preview, and an edit changes one curve
def _fitted(
    start: float, places: tuple[float, ...] | None, values: tuple[float, ...], ends: str
) -> Callable[[Array], Array]:
    """Through values at `places`, or else evenly spaced from `start` to 1."""
    from scipy.interpolate import CubicSpline  # half a second, which a cached gait is spared

    return CubicSpline(places or np.linspace(start, 1, len(values)), values, bc_type=ends)

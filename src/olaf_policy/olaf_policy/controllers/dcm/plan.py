"""The time-varying plan for the divergent component of motion (DCM), after Hopkins et al. (THOR).

A centre of mass x at height z obeys ẍ = Ω² (x − p), with Ω² = (z̈ + g) / z. The pivot p is the
centre of pressure, moved by whatever changes the angular momentum, such as a swinging leg.
If ω solves ω̇ = ω² − Ω², then the DCM ξ = x + ẋ/ω obeys ξ̇ = (Ω²/ω) (ξ − p). Both equations diverge
forward in time, so they are integrated backward. Then x follows forward, from ẋ = ω (ξ − x).
"""

from typing import NamedTuple

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.rotations import cross, from_euler, inverse, turn
from olaf_motion.blending import blend
from olaf_motion.footsteps import plan_footsteps
from olaf_motion.gait import table
from olaf_motion.kinematics import Kinematics
from olaf_motion.path_frame import arc
from olaf_motion.phase import to_seconds
from olaf_policy.reference import Motions

_CYCLES = 4  # after which the first guess has died away
_LIGHTEST = 0.2  # of his weight; a gait that would leave the floor is planned as if it did not


class Plan(NamedTuple):
    """Horizontal points in the path frame, and rates."""

    dcm: Array  # ξ
    pivot: Array  # p
    centre: Array  # x
    frequency: Array  # ω, 1/s
    stiffness: Array  # Ω², 1/s²


def plan_gait(motions: Motions) -> Array:
    """A table for `Cycles.look_up`, whose columns are those of `Plan`.

    Links count as points in the angular momentum. The whole-body QP has their full inertia.
    """
    character, kinematics = motions.character, Kinematics(motions.character)
    velocity, phase, pose, durations = motions.gait.nodes()
    steps = plan_footsteps(blend(motions.style, character.neck.names, velocity, phase), kinematics)
    seconds = np.diff(to_seconds(np.append(phase, 1), durations[:, None]))
    links, shares = kinematics.link_centres(pose.joints)
    links = links @ inverse(from_euler(pose.attitude)) + pose.position[:, :, None]
    acceleration = _acceleration(links, seconds, velocity)
    centre, lift = shares @ links, (shares @ acceleration)[..., 2] + GRAVITY
    lift = np.maximum(lift, _LIGHTEST * GRAVITY)
    moment = shares @ cross(links - centre[:, :, None], acceleration)  # for each kg
    pivot = steps.pressure + moment[..., [1, 0]] * [1, -1] / lift[..., None]
    return table(np.dstack(plan_cycle(pivot, lift / centre[..., 2], seconds, velocity)))


def plan_cycle(pivot: Array, stiffness: Array, seconds: Array, velocity: Array) -> Plan:
    """The periodic plans of V cycles with P samples each, in frames that move at `velocity` [V, 3].

    `seconds` [V, P] is the time from each sample to the next. A step is exact for constant Ω and p.
    """
    dcm, centre, frequency = pivot.copy(), pivot.copy(), np.sqrt(stiffness)
    ahead, behind = arc(velocity[:, None], seconds), arc(velocity[:, None], -seconds)
    samples = seconds.shape[1]
    steps = [(now, (now + 1) % samples) for now in range(samples)] * _CYCLES
    for now, then in reversed(steps):
        natural, step = np.sqrt((stiffness[:, now] + stiffness[:, then]) / 2), seconds[:, now]
        later, tanh = frequency[:, then], np.tanh(natural * step)
        frequency[:, now] = natural * (later + natural * tanh) / (natural + later * tanh)
        decay = np.exp(-2 * natural**2 / (later + frequency[:, now]) * step)[:, None]
        goal = (pivot[:, now] + _moved(pivot[:, then], ahead[:, now])) / 2
        dcm[:, now] = goal + (_moved(dcm[:, then], ahead[:, now]) - goal) * decay
    for now, then in steps:
        decay = np.exp(-(frequency[:, now] + frequency[:, then]) / 2 * seconds[:, now])[:, None]
        goal = (_moved(dcm[:, now], behind[:, now]) + dcm[:, then]) / 2
        centre[:, then] = goal + (_moved(centre[:, now], behind[:, now]) - goal) * decay
    return Plan(dcm, pivot, centre, frequency, stiffness)


def _moved(points: Array, frame: Array) -> Array:
    """Points of two or three coordinates in a planar `frame`, as seen from outside it."""
    points = turn(points, frame[..., 2])
    points[..., :2] += frame[..., :2]
    return points


def _acceleration(points: Array, seconds: Array, velocity: Array) -> Array:
    """Of points [V, P, n, 3] in moving frames, against the floor, by central differences."""
    after, before = seconds[..., None], np.roll(seconds, 1, 1)[..., None]
    later = _moved(np.roll(points, -1, 1), arc(velocity[:, None, None], after))
    earlier = _moved(np.roll(points, 1, 1), arc(velocity[:, None, None], -before))
    after, before = after[..., None], before[..., None]
    return ((later - points) / after - (points - earlier) / before) * 2 / (after + before)

"""Whether a character can do some footwork: where and why not, and how much slower it could."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.character import Character
from olaf_core.rotations import unrotate
from olaf_core.signals import Pose
from olaf_motion.demands import speed_limit
from olaf_motion.footwork import FEET, LEG_CHANNELS, PELVIS, Footwork, is_angle, landings
from olaf_motion.footwork.planner import LEAD_IN, Balanced, balanced, completed
from olaf_motion.footwork.soles import hops
from olaf_motion.inverse_kinematics import MAX_MISS
from olaf_motion.kinematics import Kinematics
from olaf_motion.size import length_scale, speed_scale

# The tracker is trained within these. Times and lengths are for a robot of Olaf's size.
SHORTEST_STEP, SHORTEST_PAUSE = 0.22, 0.04  # s
HOP_TIME = (0.1, 0.18)  # s in the air
PELVIS_ANGLES = (0.25, 0.5, 0.5)  # rad of roll, pitch and yaw
FRICTION = 0.5  # of the most slippery floor

_FIRST_HOP = 0.2  # s into a clip
_LOWEST = 0.75  # of the standing height; not much lower counts as a fall
_GAP = 0.008  # m between the soles
_MARGIN = 0.008  # m by which the planned centre of pressure is inside the support
_FLAT = (
    0.003  # m above a sole's lowest corner at Olaf's size, within which another is on the floor too
)
_SMOOTHING = 5  # ticks over which forces are averaged, as the drives' softness does
_SLOWER = (1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0)
_COMPASS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_WAYS = np.array([np.cos(_COMPASS), np.sin(_COMPASS)])


@dataclass(frozen=True)
class Fault:
    channel: str  # the joint, foot or channel at fault
    time: float  # s into the clip
    message: str

    def __str__(self) -> str:
        return f"{self.channel} at {self.time:g} s: {self.message}"


class Plan:
    """The balanced motion of a clip's footwork. `motion` begins `LEAD_IN` ticks before the clip."""

    def __init__(self, character: Character, footwork: Footwork) -> None:
        self.character, self._asked = character, footwork
        self.footwork = completed(character, footwork)
        self.motion = balanced(character, self.footwork, limited=False)

    @property
    def pose(self) -> Pose:
        """At every tick from the clip's start until he stands still again."""
        return Pose(*(values[LEAD_IN:] for values in vars(self.motion.pose).values()))

    @property
    def contact(self) -> Array:
        """[ticks, 2], as for `pose`."""
        return self.motion.feet.contact[LEAD_IN:]

    @cached_property
    def problems(self) -> list[Fault]:
        """The worst moment of each kind. Where the steps or the reach are wrong, only those."""
        character, motion = self.character, self.motion
        found = list(_timing(character, self._asked)) or list(
            _reach(character, self.footwork, motion)
        )
        return sorted(found or _effort(character, motion), key=lambda fault: fault.time)

    def slow_by(self) -> float | None:
        """The least of some factors on all its times that leaves no problem, or else None."""
        if not self.problems:
            return 1.0
        plans = ((each, Plan(self.character, self._asked.slowed(each))) for each in _SLOWER)
        return next((factor for factor, plan in plans if not plan.problems), None)


def _timing(character: Character, footwork: Footwork) -> Iterator[Fault]:
    steps, scale = landings(footwork.steps), speed_scale(character)
    hopped = {hop[1:3] for hop in hops(steps)}
    for step in steps:
        span = step.until - step.at + 1e-6
        if step[1:3] in hopped:
            low, high = (scale * each for each in HOP_TIME)
            if step.foot == "left" and step.at < _FIRST_HOP:
                yield Fault("steps", step.at, f"he needs {_FIRST_HOP:g} s to crouch for a hop")
            if step.foot == "left" and not low <= span <= high + 2e-6:
                yield Fault("steps", step.at, f"a hop lasts {low:.2f} to {high:.2f} s")
        elif span < SHORTEST_STEP * scale:
            yield Fault("steps", step.at, f"a step needs {SHORTEST_STEP * scale:.2f} s or more")
    for name, values in zip(LEG_CHANNELS, footwork.curves.T, strict=True):
        own = [step for step in steps if name.startswith(step.foot)]
        in_air = any(values[round(s.at / TICK) + 1 : round(s.until / TICK)].any() for s in own)
        if name not in PELVIS and not is_angle(name) and values.any() and not in_air:
            time = round(float(np.abs(values).argmax() * TICK), 2)
            yield Fault(name, time, "acts only while that foot is in the air; add a step for it")
    for before, step in pairwise(steps):
        is_hop = before[1:3] == step[1:3] and before.foot != step.foot
        if not is_hop and step.at - before.until + 1e-6 < SHORTEST_PAUSE * scale:
            message = f"both feet must be down for {SHORTEST_PAUSE * scale:.2f} s between two steps"
            yield Fault("steps", step.at, message)


def _reach(character: Character, footwork: Footwork, motion: Balanced) -> Iterator[Fault]:
    for name, angles, most in zip(PELVIS, footwork.curves.T, PELVIS_ANGLES, strict=False):
        yield from _worst(name, np.abs(angles) - most, f"is {{:.2f}} rad beyond ±{most:g}")
    low = _LOWEST * character.standing_height - motion.pose.position[:, 2]
    yield from _worst("pelvis_height", low, "is {:.3f} m too low, and would be taken for a fall")
    advice = "a foot is {:.3f} m out of reach; move the foot less far, or raise the pelvis less"
    if missed := list(_worst("pelvis_height", motion.miss * (motion.miss > MAX_MISS), advice)):
        yield from missed
        return
    legs = character.legs
    for name, angles, low, high in zip(
        legs.names, motion.pose.joints.T, legs.lower, legs.upper, strict=False
    ):
        beyond = np.maximum(low - angles, angles - high)
        yield from _worst(name, beyond, f"needs {{:.2f}} rad beyond its range [{low:g}, {high:g}]")
    overlap = _GAP * length_scale(character) - _gap(Kinematics(character), motion)
    yield from _worst("steps", overlap, "the feet touch; keep them {:.3f} m further apart")


def _effort(character: Character, motion: Balanced) -> Iterator[Fault]:
    legs, feet = character.legs, motion.feet
    for joint, name in enumerate(legs.names):
        fastest, strongest = speed_limit(legs)[joint], legs.max_torque[joint]
        speed, torque = np.abs(motion.speed[:, joint]), np.abs(_mean(motion.torque[:, joint]))
        yield from _worst(name, speed - fastest, f"needs {{:.1f}} rad/s over its {fastest:g}")
        yield from _worst(name, torque - strongest, f"needs {{:.1f}} N·m over its {strongest:g}")
    landed = _mean(feet.contact.sum(1) == 0) == 0  # not within a moment of a hop's flight
    force = np.column_stack([_mean(each) for each in motion.force.T]) / (character.mass * GRAVITY)
    slip = (np.hypot(force[:, 0], force[:, 1]) - FRICTION * force[:, 2]) * landed
    yield from _worst(
        "pelvis", slip, "moves so sharply that the feet would slip or leave the floor"
    )
    corners = Kinematics(character).corner_positions(feet.soles)
    down = (
        corners[..., 2] < corners[..., 2].min(-1, keepdims=True) + _FLAT * length_scale(character)
    ) & feet.contact[..., None]
    edges = np.where(down[..., None], corners[..., :2] @ _WAYS, -np.inf).max((1, 2))
    short = _MARGIN * length_scale(character) - (edges - feet.pressure @ _WAYS).min(1)
    advice = "he balances on an edge; keep one sole flat, or put one foot ahead of the other"
    if on_edge := list(_worst(f"{FEET[0]}_foot_pitch", np.where(landed, short, 0), advice)):
        yield from on_edge
        return
    error = np.column_stack([_mean(each) for each in (motion.pressure - feet.pressure).T])
    outside = np.where(landed, -(edges - (feet.pressure + error) @ _WAYS).min(1), 0)
    yield from _worst("pelvis", outside, "he would tip, with his weight {:.3f} m beyond his feet")


def _gap(kinematics: Kinematics, motion: Balanced) -> Array:
    """m between the soles' outlines, seen from above, by their separating axes."""
    soles, half = motion.feet.soles, np.abs(kinematics.corners[:, 0, :2])
    corners = kinematics.corner_positions(soles)
    gaps = []
    for foot in range(2):
        other = corners[:, 1 - foot] - soles.position[:, foot, None]
        seen = unrotate(soles.rotation[:, foot, None], other)[..., :2]
        gaps += [seen.min(1) - half[foot], -seen.max(1) - half[foot]]
    return np.hstack(gaps).max(1)


def _mean(values: Array) -> Array:
    padded = np.pad(values.astype(float), _SMOOTHING // 2, mode="edge")
    return np.convolve(padded, np.full(_SMOOTHING, 1 / _SMOOTHING), "valid")


def _worst(channel: str, excess: Array, message: str) -> Iterator[Fault]:
    """A fault at the tick of the largest excess, if that is positive. `message` may quote it."""
    if (largest := excess.max()) > 1e-6:
        time = round(max(float(excess.argmax() - LEAD_IN), 0) * TICK, 2)
        yield Fault(channel, time, message.format(largest))

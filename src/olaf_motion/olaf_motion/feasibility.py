"""Whether a character can do all that it may be commanded, within its joints' limits."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_motion.demands import Demands, speed_limit, standing_demands, walking_demands
from olaf_motion.inverse_kinematics import MAX_MISS
from olaf_motion.style import Style

_MAX_POSES = 512  # corners of the standing commands; beyond that, a seeded choice of them


@dataclass(frozen=True)
class JointUse:
    """The most that any command asks of one joint."""

    name: str
    angles: tuple[float, float]  # rad
    range: tuple[float, float]
    speed: float  # rad/s
    speed_limit: float
    torque: float  # N·m, at the moment with the least to spare
    torque_available: float  # N·m, at that moment's speed
    rms_torque: float  # N·m, over the hardest cycle
    exceeded: tuple[str, ...]  # of range, speed and torque


@dataclass(frozen=True)
class Assessment:
    """Of walking or of standing."""

    commands: int  # how many were tried
    miss: float  # m, the furthest that a sole is from its place
    joints: list[JointUse]
    problems: list[str]


@dataclass(frozen=True)
class Feasibility:
    walking: Assessment
    standing: Assessment

    @property
    def problems(self) -> list[str]:
        return self.walking.problems + self.standing.problems

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def trainable(self) -> bool:
        """Weak motors only lag the references, but those must be within the legs' reach."""
        return all(
            verdict.miss <= MAX_MISS and not any("range" in use.exceeded for use in verdict.joints)
            for verdict in (self.walking, self.standing)
        )


def check(character: Character, style: Style) -> Feasibility:
    """Walking over the velocity ranges, and standing at the corners of torso and neck ranges."""
    velocity = velocity_grid(character.commands.velocity, style)
    poses = corners(np.vstack([character.commands.torso, character.commands.neck]))

    def walk(row: int) -> str:
        forward, left, turn = velocity[row]
        return f"walking at forward {forward:.2f} m/s, left {left:.2f} m/s, turn {turn:.2f} rad/s"

    def stand(row: int) -> str:
        roll, pitch, yaw, height = poses[row, :4]
        return f"standing at roll {roll:.2f}, pitch {pitch:.2f}, yaw {yaw:.2f}, height {height:.3f}"

    return Feasibility(
        _judge(character, walking_demands(character, style, velocity), walk),
        _judge(character, standing_demands(character, poses[:, :4], poses[:, 4:]), stand),
    )


def velocity_grid(ranges: Array, style: Style) -> Array:
    """Every combination of each range's ends, zero, and the samples' velocities within it."""
    authored = np.array([sample.velocity for sample in style.samples.values()]).T
    axes = [np.unique([*r, *np.clip(a, *r)]) for r, a in zip(ranges, authored, strict=True)]
    return np.array(list(product(*axes)))


def corners(ranges: Array) -> Array:
    """Zero, and the corners of a box with rows of (lowest, highest)."""
    if 2 ** len(ranges) <= _MAX_POSES:
        ends = np.array(list(product((0, 1), repeat=len(ranges))))
    else:
        ends = np.random.default_rng(0).integers(2, size=(_MAX_POSES, len(ranges)))
    rows = np.unique(np.where(ends, ranges[:, 1], ranges[:, 0]), axis=0)
    return np.vstack([np.zeros(len(ranges)), rows])


def _judge(character: Character, demands: Demands, describe: Callable[[int], str]) -> Assessment:
    body, shares = character.body, demands.shares(character)
    miss = demands.miss.max(1)
    reached = miss <= MAX_MISS
    joints, problems = [], []
    if not reached.all():
        problems.append(
            f"a foot is {miss.max():.3f} m out of reach, {describe(int(miss.argmax()))}"
        )
    # A leg that strains for a place out of reach has no meaningful speed or torque.
    rows = np.flatnonzero(reached) if reached.any() else np.arange(len(miss))
    for j, name in enumerate(body.names):
        worst = {}
        for kind, share in shares.items():
            row, column = divmod(int(share[rows, :, j].argmax()), share.shape[1])
            worst[kind] = (rows[row], column, j)
        angles = demands.pose.joints[rows, :, j]
        use = JointUse(
            name=name,
            angles=(float(angles.min()), float(angles.max())),
            range=(float(body.lower[j]), float(body.upper[j])),
            speed=abs(float(demands.speed[worst["speed"]])),
            speed_limit=float(speed_limit(body)[j]),
            torque=abs(float(demands.torque[worst["torque"]])),
            torque_available=float(demands.available[worst["torque"]]),
            rms_torque=float(np.sqrt(np.square(demands.torque[rows, :, j]).mean(1).max())),
            exceeded=tuple(kind for kind, at in worst.items() if shares[kind][at] > 1 + 1e-9),
        )
        needs = {
            "range": f"{demands.pose.joints[worst['range']]:.2f} rad, outside its range of"
            f" {use.range[0]:.2f} to {use.range[1]:.2f}",
            "speed": f"{use.speed:.1f} rad/s, above its limit of {use.speed_limit:.1f}",
            "torque": f"{use.torque:.3g} N·m where it has {use.torque_available:.3g}",
        }
        problems += [f"{name} needs {needs[k]}, {describe(worst[k][0])}" for k in use.exceeded]
        joints.append(use)
    return Assessment(len(miss), float(miss.max()), joints, problems)

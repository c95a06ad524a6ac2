"""What a gait asks beyond the character's limits."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_motion.demands import Demands, speed_limit, walking_demands
from olaf_motion.feasibility import velocity_grid
from olaf_motion.ground_reaction import GroundReaction
from olaf_motion.inverse_kinematics import MAX_MISS
from olaf_motion.style import Style
from olaf_thermal.model import ThermalModel

BATCH = 8  # velocities between two chances to give up


@dataclass(frozen=True)
class GaitFinding:
    kind: str  # reach, range, speed and torque are limits; heat and balance are warnings
    joint: str
    text: str
    excess: float  # to compare findings of one kind
    velocity: list[float]
    phases: list[int]  # at which it holds

    @property
    def is_limit(self) -> bool:
        return self.kind not in ("heat", "balance")


def joint_findings(character: Character, demands: Demands, velocity: Array) -> list[GaitFinding]:
    """For each row of `velocity`."""
    body, shares, found = character.body, demands.shares(character), []
    rms = np.sqrt(np.square(demands.torque).mean(1))
    lasting = ThermalModel.of(body.thermal).sustainable_torque(
        np.array([thermal.hold_below for thermal in body.thermal])
    )
    for row, command in enumerate(velocity.tolist()):
        miss = demands.miss[row]
        reached = miss.max() <= MAX_MISS
        if not reached:
            text = (
                f"A foot is {miss.max() * 100:.1f} cm out of reach."
                " Lower the pelvis or shorten the cycle"
            )
            found.append(
                GaitFinding("reach", "", text, miss.max(), command, _where(miss > MAX_MISS))
            )
        for kind, share in shares.items():
            if not reached and kind != "range":
                continue  # a leg that strains for its place has no meaningful speed or torque
            over = share[row] > 1 + 1e-9
            for j in _where(over.any(0)):
                at = (row, int(share[row, :, j].argmax()), j)
                name, text = body.names[j], _need(character, demands, kind, at)
                text, phases = f"{_title(name)} needs {text}", _where(over[:, j])
                found.append(GaitFinding(kind, name, text, share[at], command, phases))
        for j in _where(reached & (rms[row] > lasting)):
            text = (
                f"{_title(body.names[j])} would overheat in a long walk:"
                f" {rms[row, j]:.3g} N·m RMS where it can keep up {lasting[j]:.3g}"
            )
            found.append(GaitFinding("heat", body.names[j], text, rms[row, j], command, []))
    return found


def balance_findings(reaction: GroundReaction, velocity: Array) -> list[GaitFinding]:
    lifted, outside = reaction.lifted, reaction.margin < 0
    if lifted.any():
        text, phases = "He would leave the floor. Bounce less, or more slowly", lifted
    elif outside.any():
        far = -reaction.margin.min() * 100
        text, phases = f"The centre of pressure leaves the support by {far:.2f} cm", outside
    else:
        return []
    return [GaitFinding("balance", "", text, 0.0, velocity.tolist(), _where(phases))]


def sweep(
    character: Character, style: Style, wanted: Callable[[], bool] = lambda: True
) -> list[GaitFinding] | None:
    """The worst of each kind and joint over the command ranges; None once no longer `wanted`."""
    grid, found = velocity_grid(character.commands.velocity, style), []
    for start in range(0, len(grid), BATCH):
        if not wanted():
            return None
        velocity = grid[start : start + BATCH]
        found += joint_findings(character, walking_demands(character, style, velocity), velocity)
    worst = {(each.kind, each.joint): each for each in sorted(found, key=lambda f: f.excess)}
    return sorted(worst.values(), key=lambda each: (not each.is_limit, each.kind, each.joint))


def _need(character: Character, demands: Demands, kind: str, at: tuple[int, int, int]) -> str:
    body, j = character.body, at[2]
    if kind == "range":
        angle, lower, upper = np.degrees([demands.pose.joints[at], body.lower[j], body.upper[j]])
        return f"{angle:.1f}°, outside {lower:.1f}° to {upper:.1f}°"
    if kind == "speed":
        speed, limit = np.degrees([abs(demands.speed[at]), speed_limit(body)[j]])
        return f"{speed:.0f}°/s where it has {limit:.0f}"
    return f"{abs(demands.torque[at]):.3g} N·m where it has {demands.available[at]:.3g}"


def _title(joint: str) -> str:
    return joint.replace("_", " ").capitalize()


def _where(flags: Array) -> list[int]:
    return np.flatnonzero(flags).tolist()

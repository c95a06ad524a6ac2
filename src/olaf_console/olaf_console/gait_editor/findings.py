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
class Finding:
    kind: str  # reach, range, speed and torque are limits; heat and balance are warnings
    joint: str
    text: str
    excess: float  # to compare findings of one kind
    velocity: list[float]
    phases: list[int]  # at which it holds

    @property
    def is_limit(self) -> bool:
        return self.kind not in ("heat", "balance")


def joint_findings(character: Character, demands: Demands, velocity: Array) -> list[Finding]:
    """For each row of `velocity`."""
    body, shares, found = character.body, demands.shares(character), []
    rms = np.sqrt(np.square(demands.torque).mean(1))
    lasting = ThermalModel.of(body.thermal).sustainable_torque(
        np.array([thermal.hold_below for thermal in body.thermal])
    )
    for row, command in enumerate(velocity.tolist()):
        miss = demands.miss[row]
        if miss.max() > MAX_MISS:
            text = (
                f"A foot is {miss.max() * 1e3:.0f} mm out of reach."
                " Lower the pelvis or shorten the cycle"
            )
            found.append(Finding("reach", "", text, miss.max(), command, _where(miss > MAX_MISS)))
            continue  # a leg that strains for it has no meaningful angle, speed or torque
        for kind, share in shares.items():
            over = share[row] > 1 + 1e-9
            for j in _where(over.any(0)):
                at = (row, int(share[row, :, j].argmax()), j)
                name, text = body.names[j], _need(character, demands, kind, at)
                phases = _where(over[:, j])
                found.append(
                    Finding(kind, name, f"{name} needs {text}", share[at], command, phases)
                )
        for j in _where(rms[row] > lasting):
            text = (
                f"{body.names[j]} would overheat in a long walk:"
                f" {rms[row, j]:.3g} N·m RMS where it can keep up {lasting[j]:.3g}"
            )
            found.append(Finding("heat", body.names[j], text, rms[row, j], command, []))
    return found


def balance_findings(reaction: GroundReaction, velocity: Array) -> list[Finding]:
    lifted, outside = reaction.lifted, reaction.margin < 0
    if lifted.any():
        text, phases = "He would leave the floor. Bounce less, or more slowly", lifted
    elif outside.any():
        far = -reaction.margin.min() * 1e3
        text, phases = f"The centre of pressure leaves the support by {far:.1f} mm", outside
    else:
        return []
    return [Finding("balance", "", text, 0.0, velocity.tolist(), _where(phases))]


def sweep(
    character: Character, style: Style, wanted: Callable[[], bool] = lambda: True
) -> list[Finding] | None:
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
        return (
            f"{demands.pose.joints[at]:.2f} rad, outside {body.lower[j]:.2f} to {body.upper[j]:.2f}"
        )
    if kind == "speed":
        return f"{abs(demands.speed[at]):.1f} rad/s where it has {speed_limit(body)[j]:.1f}"
    return f"{abs(demands.torque[at]):.3g} N·m where it has {demands.available[at]:.3g}"


def _where(flags: Array) -> list[int]:
    return np.flatnonzero(flags).tolist()

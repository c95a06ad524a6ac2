"""One walking cycle, as the page draws it. The generator is the one that training uses."""

from dataclasses import asdict
from typing import Any

import numpy as np

from olaf_animation.gait_curves import GaitCurves
from olaf_console.gait_editor.findings import GaitFinding, balance_findings, joint_findings
from olaf_console.gait_editor.wording import show_parts
from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.signals import Pose
from olaf_motion.blending import blend, periodic_curve, sample_weights
from olaf_motion.demands import walking_demands
from olaf_motion.generator import plan_cycles
from olaf_motion.ground_reaction import ground_reaction
from olaf_motion.phase import DOUBLE_SUPPORT, TOUCH_DOWN, in_contact, to_seconds
from olaf_motion.style import SHOW, GaitSample, Style

PHASES = 60  # of a cycle
POINTS = 121  # of a drawn curve


def preview(character: Character, style: Style, velocity: Array) -> dict[str, Any]:
    """Lists have an entry for each phase, in the path frame."""
    rows = velocity[None]
    demands = walking_demands(character, style, rows, PHASES)
    assert demands.plan is not None
    phase, durations = demands.plan.gait.phase, demands.plan.gait.durations[0]
    pose = Pose(demands.pose.position[0], demands.pose.attitude[0], demands.pose.joints[0])
    reaction = ground_reaction(character, pose, durations, velocity, phase)
    findings = joint_findings(character, demands, rows) + balance_findings(reaction, velocity)
    shares = demands.shares(character)
    return {
        "velocity": velocity.tolist(),
        "weights": dict(zip(style.samples, rounded(sample_weights(style, rows)[0]), strict=True)),
        "durations": durations.tolist(),
        "cycle": float(durations.sum()),
        "time": rounded(to_seconds(phase, durations)),
        "contact": in_contact(phase).tolist(),
        "poses": _rows(demands.pose, show_cycle(character, style, velocity)),
        "soles": rounded(reaction.corners[:, :, [0, 1, 3, 2]]),
        "support": [rounded(polygon) for polygon in reaction.support],
        "pressure": rounded(reaction.pressure),
        "centre": rounded(reaction.centre_of_mass[:, :2]),
        "margin": rounded(reaction.margin),
        "load": rounded(reaction.force[:, 2]),
        "friction": float(reaction.friction.max()),
        "use": {kind: rounded(share[0].max(0)) for kind, share in shares.items()},
        "findings": described(findings),
    }


def poses(character: Character, style: Style, velocity: Array) -> list[list[float]]:
    """The same poses alone."""
    phase = np.arange(PHASES) / PHASES
    pose = plan_cycles(character, style, velocity[None], phase, limited=False).pose
    return _rows(pose, show_cycle(character, style, velocity))


def described(findings: list[GaitFinding]) -> list[dict[str, Any]]:
    return [asdict(each) | {"limit": each.is_limit} for each in findings]


def curves(character: Character, sample: GaitSample) -> dict[str, list[float]]:
    """The splines through a sample's knots: over the cycle, or for the foot over its swing."""
    alone = Style(format=1, samples={"only": sample.model_copy(update={"velocity": (0, 0, 0)})})
    swing = np.linspace(DOUBLE_SUPPORT, TOUCH_DOWN[0], POINTS)
    phase = np.append(np.linspace(0, 1, POINTS), swing)
    gait = blend(alone, character.neck.names, np.zeros((1, 3)), phase)
    names = [f"pelvis_{name}" for name in ("height", "roll", "pitch", "yaw")]
    names += [f"neck.{name}" for name in character.neck.names]
    values = np.column_stack([gait.pelvis_height[0], gait.attitude[0], gait.neck[0]])[:POINTS]
    lift = rounded(gait.swing_height[0, POINTS:, 0])
    shown = (SHOW + name for name in show_parts(character).names)
    show = {name: rounded(periodic_curve(sample, name, phase[:POINTS])) for name in shown}
    return {"swing_height": lift} | dict(zip(names, rounded(values.T), strict=True)) | show


def show_cycle(character: Character, style: Style, velocity: Array) -> Array:
    """[phases, show joints] rad, as the animation plays them in a steady walk."""
    parts = show_parts(character)
    moves = GaitCurves(style, parts).at(velocity, np.arange(PHASES) / PHASES)
    return character.show.home + moves[:, parts.channels.show]


def _rows(pose: Pose, show: Array) -> list[list[float]]:
    """For each phase: the torso's position and quaternion, then every joint's angle."""
    quaternions = rotations.to_quaternion(rotations.from_euler(pose.attitude[0]))
    return rounded(np.hstack([pose.position[0], quaternions, pose.joints[0], show]))


def rounded(values: Array) -> Any:
    return values.round(5).tolist()

"""Actuators and gains: the model's own where it has them, or else scaled to the robot."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from olaf_core import GRAVITY
from olaf_import.limbs import Chain
from olaf_import.notes import Notes, listed
from olaf_import.tree import SourceJoint, Tree, lump

_STEP = 0.005  # s, the longest physics step, at which friction and damping must be stable
_FRICTION_SPEED = 0.1  # rad/s, within which the simulator's dry friction acts as damping
_CONTINUOUS = 0.6  # share of the peak torque that is taken to settle at `hold_below`
_LIKELY = (0.1, 10.0)  # the legs' greatest torque, over the weight times the hips' height
_THERMAL = {"cooling": 0.005, "ambient": 35, "hold_below": 70, "rest_at": 75, "cut_off": 80}


@dataclass
class Drives:
    """Three sections of `character.yaml`."""

    actuators: dict[str, dict[str, Any]]
    thermal: dict[str, dict[str, Any]]
    joints: dict[str, dict[str, Any]]


def choose_drives(tree: Tree, order: Chain, legs: int, height: float, notes: Notes) -> Drives:
    """`order` has every joint, with the `legs` leg joints first."""
    drives, lacking = Drives({}, {}, {}), defaultdict(list)
    for index, joint in enumerate(order):
        actuator, gains, guesses = _choose(tree, joint, index < legs, height)
        same = [name for name, other in drives.actuators.items() if other == actuator]
        name = same[0] if same else f"motor_{len(drives.actuators) + 1}"
        drives.actuators[name] = actuator
        rise = _THERMAL["hold_below"] - _THERMAL["ambient"]
        heating = _THERMAL["cooling"] * rise / (_CONTINUOUS * actuator["peak_torque"]) ** 2
        drives.thermal[name] = {"heating": _rounded(heating)} | _THERMAL
        drives.joints[joint.name] = {"actuator": name, "thermal": name} | gains
        for guess in guesses:
            lacking[guess].append(joint.name)
    by_joints = defaultdict(list)
    for guess, names in lacking.items():
        by_joints["every joint" if len(names) == len(order) else listed(names)].append(guess)
    for joints, keys in by_joints.items():
        notes.unknown.append(f"{', '.join(keys)} of {joints}. Scaled to the robot's size.")
    _doubt_torques(tree, order[:legs], height, notes)
    stated = {key for joint in order for key, value in vars(joint.drive).items() if value}
    if stated:
        notes.found.append(f"Actuator values in the model: {', '.join(sorted(stated))}.")
    notes.unknown.append(
        "Backlash, how torque falls with speed, and how the actuators heat."
        " `olaf thermal fit` finds the heating from a log."
    )
    return drives


def _doubt_torques(tree: Tree, legs: Chain, height: float, notes: Notes) -> None:
    """Exporters fill in a torque that nobody gave them, such as 1 or 1000 N·m."""
    if not all(torques := [joint.drive.torque or 0.0 for joint in legs]):
        return
    most, moment = max(torques), tree.mass * GRAVITY * height
    if not _LIKELY[0] * moment < most < _LIKELY[1] * moment:
        amiss = "too little to walk on" if most < moment else "far more than such a robot has"
        notes.unknown.append(
            f"Whether the legs' torque, of at most {most:g} N·m, is real or an exporter's default."
            f" It is {amiss}; about {_rounded(moment / 2):g} would suit. Correct it in the model,"
            " and import again."
        )


def _choose(
    tree: Tree, joint: SourceJoint, in_leg: bool, height: float
) -> tuple[dict[str, Any], dict[str, Any], list[str]]:
    drive, guesses = joint.drive, []

    def either(key: str, stated: float | None, guess: float) -> float:
        if stated is None:
            guesses.append(key)
        return _rounded(guess) if stated is None else float(f"{stated:.6g}")

    pace = np.sqrt(GRAVITY / height)  # 1/s, of the robot as a pendulum
    moment = tree.mass * GRAVITY * height  # N·m; a leg this stiff a radian can just hold him up
    mass, centre, inertia = lump(tree.beyond(joint.child))
    lever = centre - joint.anchor
    load = joint.axis @ inertia @ joint.axis + mass * np.square(np.cross(lever, joint.axis)).sum()
    if not in_leg:
        held = 5 * mass * GRAVITY * float(np.linalg.norm(lever))
        moment = max(held, load * (3 * pace) ** 2, 0.02 * moment)
    torque = either("peak_torque", drive.torque, moment / 2)
    kp = either("kp", drive.kp, min(moment, 5 * torque))
    friction = either("static_friction", drive.friction, 0.005 * min(torque, moment))
    least = friction / _FRICTION_SPEED * _STEP
    armature = either("armature", drive.armature, max(2.5e-4 * min(torque, moment), least))
    if armature + load < least / 2:
        armature = either("armature", None, least)
    # A position servo's damping is its back EMF, which acts as kd does. So does any damping that
    # the physics step could not bear as friction.
    damping = drive.damping or 0.0
    viscous = 0.0 if drive.kp else min(damping, armature / _STEP)
    kd = (drive.kd or 0.0) + damping - viscous
    wanted = kp * (0.155 if in_leg else 0.25) / pace
    if not (drive.kp and kd > 0.1 * wanted):
        kd = either("kd", None, max(wanted - viscous, kd, 0.1 * wanted))
    if drive.kp and not drive.speed and 4 * pace * damping > torque:
        # It takes from the peak torque at every speed, and at the top speed it takes all.
        top = float(f"{torque / damping:.4g}")
        corner, slew = _rounded(top / 1000), 2 * top
    else:
        top = slew = either("top_speed", drive.speed, 4 * pace)
        corner = top / 2
    actuator = {
        "peak_torque": torque,
        "corner_speed": corner,
        "top_speed": top,
        "static_friction": friction,
        "viscous_friction": float(f"{viscous:.6g}"),
        "backlash": [0.0, 0.005],
        "armature": armature,
    }
    gains = {"kp": kp, "kd": float(f"{kd:.6g}"), "max_torque": torque, "max_speed": slew}
    return actuator, gains, guesses


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")

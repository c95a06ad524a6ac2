"""Actuators and gains: a named servo's, or the model's own, or else scaled to the robot."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from olaf_core import GRAVITY
from olaf_description.catalogue import catalogue
from olaf_import.limbs import Chain
from olaf_import.notes import Notes, listed
from olaf_import.servos import geared
from olaf_import.tree import SourceJoint, Tree, lump

_STEP = 0.005  # s, the longest physics step, at which friction and damping must be stable
_FRICTION_SPEED = 0.1  # rad/s, within which the simulator's dry friction acts as damping
_CONTINUOUS = 0.6  # share of the peak torque that is taken to settle at `hold_below`
_LIKELY = (0.1, 10.0)  # the legs' greatest torque, over the weight times the hips' height
_SLOWEST = 0.5  # the legs' likely top speed at least, over the robot's pace
_STIFFEST = 4.0  # a servo's kp at most, in peak torques a radian
_COOLING, _AMBIENT, _CUT_OFF = 0.005, 35, 80  # 1/s, °C and °C


@dataclass
class Drives:
    """Three sections of `character.yaml`."""

    actuators: dict[str, dict[str, Any]]
    thermal: dict[str, dict[str, Any]]
    joints: dict[str, dict[str, Any]]


class _Needs(NamedTuple):
    """What the robot's size asks of one joint."""

    pace: float  # 1/s, of the robot as a pendulum
    moment: float  # N·m; a joint this stiff a radian can just hold its load up
    load: float  # kg·m² that it turns
    lag: float  # s, the kd / kp that suits it


@dataclass
class _Choice:
    actuator: dict[str, Any]
    thermal: dict[str, Any]
    gains: dict[str, Any]
    guesses: list[str] = field(default_factory=list)  # keys that nothing stated
    raised: str = ""  # from and to, if a stated armature had to rise


def choose_drives(
    tree: Tree, order: Chain, legs: int, height: float, servos: Mapping[str, str], notes: Notes
) -> Drives:
    """`order` has every joint, with the `legs` leg joints first. `servos` are by joint."""
    drives, lacking, raised = Drives({}, {}, {}), defaultdict(list), defaultdict(list)
    unnamed = [joint for joint in order if joint.name not in servos]
    if stated := {key for joint in unnamed for key, value in vars(joint.drive).items() if value}:
        notes.found.append(f"Actuator values in the model: {', '.join(sorted(stated))}.")
    _doubt_limits(tree, [j for j in order[:legs] if j.name not in servos], unnamed, height, notes)
    for index, joint in enumerate(order):
        needs, servo = _needs(tree, joint, index < legs, height), servos.get(joint.name)
        choice = _from_servo(joint, needs, servo) if servo else _from_model(joint, needs)
        stem = re.sub(r"\W", "_", servo.lower()) if servo else "motor"
        name = _name_among(drives, choice, stem, numbered=not servo)
        drives.actuators[name], drives.thermal[name] = choice.actuator, choice.thermal
        gearing = {"ratio": float(f"{joint.ratio:.6g}")} if joint.ratio != 1 else {}
        drives.joints[joint.name] = {"actuator": name, "thermal": name} | choice.gains | gearing
        for guess in choice.guesses:
            lacking[guess].append(joint.name)
        if choice.raised:
            raised[choice.raised].append(joint.name)

    def which(names: list[str]) -> str:
        return "every joint" if len(names) == len(order) else listed(names)

    by_joints = defaultdict(list)
    for guess, names in lacking.items():
        by_joints[which(names)].append(guess)
    for joints, keys in by_joints.items():
        notes.unknown.append(f"{', '.join(keys)} of {joints}. Scaled to the robot's size.")
    notes.changed += [
        f"Raised the armature of {which(names)} {change} kg·m², since with less the simulator's"
        " step cannot follow so much static friction."
        for change, names in raised.items()
    ]
    for servo in dict.fromkeys(servos.values()):
        own = [joint for joint in order if servos.get(joint.name) == servo]
        _tell_of_servo(servo, own, which([joint.name for joint in own]), notes)
    if unnamed:
        of = f", for {listed(joint.name for joint in unnamed)}" if servos else ""
        notes.unknown.append(
            f"Backlash, how torque falls with speed, and how the actuators heat{of}."
            " `--servo` fills them in, and `olaf thermal fit` finds the heating from a log."
        )
    return drives


def _name_among(drives: Drives, choice: _Choice, stem: str, numbered: bool) -> str:
    """That of an equal actuator, or else a new one."""
    kin = [name for name in drives.actuators if re.fullmatch(rf"{stem}(_\d+)?", name)]
    same = (name for name in kin if drives.actuators[name] == choice.actuator)
    return next(same, f"{stem}_{len(kin) + 1}" if numbered or kin else stem)


def _tell_of_servo(name: str, joints: Chain, which: str, notes: Notes) -> None:
    servo = catalogue()[name]
    peak, top = servo.actuator.peak_torque, servo.actuator.top_speed
    estimates = f" The catalogue estimates {', '.join(servo.estimated)}." if servo.estimated else ""
    notes.guessed.append(
        f"{name} at {servo.voltage:g} V for {which}: {peak:.3g} N·m and {top:.3g} rad/s"
        f" ({servo.source}). Its gains suit the robot's size.{estimates}"
    )
    torques = {joint.drive.torque / joint.ratio for joint in joints if joint.drive.torque}
    if other := sorted(torque for torque in torques if abs(torque / peak - 1) > 0.1):
        stated = listed(f"{torque:.3g}" for torque in other)
        notes.changed.append(f"The {name}'s {peak:.3g} N·m replaces the model's {stated}.")


def _doubt_limits(tree: Tree, legs: Chain, joints: Chain, height: float, notes: Notes) -> None:
    """Exporters fill in limits that nobody gave them, such as 1 or 1000 N·m.

    One that all of the `legs` share, and on which nothing could walk, is taken from all `joints`.
    """
    moment, pace = tree.mass * GRAVITY * height, np.sqrt(GRAVITY / height)

    def forget(key: str, values: set[float]) -> str:
        if len(values) > 1:
            return ""
        for joint in joints:
            if getattr(joint.drive, key) in values:
                joint.drive = replace(joint.drive, **{key: None})
        return " and was replaced"

    torques, speeds = ({getattr(j.drive, key) or 0.0 for j in legs} for key in ("torque", "speed"))
    remedy = "Name the servos with --servo, or correct the model, and import again."
    if legs and all(torques) and not _LIKELY[0] * moment < max(torques) < _LIKELY[1] * moment:
        amiss = "far more than such a robot has"
        if max(torques) < moment:
            amiss = "too little to walk on" + forget("torque", torques)
        notes.unknown.append(
            f"Whether the legs' torque, of at most {max(torques):g} N·m, is real or an exporter's"
            f" default. It is {amiss}; about {_rounded(moment / 2):g} would suit. {remedy}"
        )
    if legs and all(speeds) and max(speeds) < _SLOWEST * pace:
        notes.unknown.append(
            f"Whether the legs' speed, of at most {max(speeds):g} rad/s, is real or an exporter's"
            f" default. It is too little to walk on{forget('speed', speeds)}. {remedy}"
        )


def _needs(tree: Tree, joint: SourceJoint, in_leg: bool, height: float) -> _Needs:
    pace, moment = float(np.sqrt(GRAVITY / height)), tree.mass * GRAVITY * height
    mass, centre, inertia = lump(tree.beyond(joint.child))
    lever = centre - joint.anchor
    load = joint.axis @ inertia @ joint.axis + mass * np.square(np.cross(lever, joint.axis)).sum()
    if not in_leg:
        held = 5 * mass * GRAVITY * float(np.linalg.norm(lever))
        moment = max(held, load * (3 * pace) ** 2, 0.02 * moment)
    return _Needs(pace, moment, float(load), (0.155 if in_leg else 0.25) / pace)


def _from_servo(joint: SourceJoint, needs: _Needs, name: str) -> _Choice:
    """The model's own armature is kept where the catalogue only estimates one."""
    servo = geared(catalogue()[name], joint.ratio)
    actuator = servo.actuator.model_dump(exclude_defaults=True)
    if "armature" in servo.estimated and joint.drive.armature:
        actuator["armature"] = joint.drive.armature
    peak, own = actuator["peak_torque"], servo.own_damping
    # Its rotor, and its back EMF, are often more to move than the link is.
    kp = max(needs.moment, actuator["armature"] * (3 * needs.pace) ** 2, (own or 0) / needs.lag)
    kp = _rounded(min(kp, _STIFFEST * peak, servo.max_kp or np.inf))
    damped = max(kp * needs.lag, np.sqrt(kp * actuator["armature"]))
    kd = float(f"{own:.3g}") if own else _rounded(min(damped, servo.max_kd or np.inf))
    actuator["armature"], raised = _steady(actuator["armature"], actuator["static_friction"], needs)
    actuator = {
        key: [_precise(end) for end in value] if key == "backlash" else _precise(value)
        for key, value in actuator.items()
    }
    limits = {"max_torque": actuator["peak_torque"], "max_speed": actuator["top_speed"]}
    gains = {"servo": name, "kp": kp, "kd": kd} | limits
    return _Choice(actuator, _thermal(servo.rated_torque, servo.cut_off), gains, raised=raised)


def _from_model(joint: SourceJoint, needs: _Needs) -> _Choice:
    drive, guesses, (pace, moment, _, lag) = joint.drive, [], needs

    def either(key: str, stated: float | None, guess: float) -> float:
        if stated is None:
            guesses.append(key)
        return _rounded(guess) if stated is None else _precise(stated)

    torque = either("peak_torque", drive.torque, moment / 2)
    kp = either("kp", drive.kp, min(moment, 5 * torque))
    friction = either("static_friction", drive.friction, 0.005 * min(torque, moment))
    least = friction / _FRICTION_SPEED * _STEP
    armature = either("armature", drive.armature, max(2.5e-4 * min(torque, moment), least))
    armature, raised = _steady(armature, friction, needs)
    # A position servo's damping is its back EMF, which acts as kd does. So does any damping that
    # the physics step could not bear as friction.
    damping = drive.damping or 0.0
    viscous = 0.0 if drive.kp else min(damping, armature / _STEP)
    kd = (drive.kd or 0.0) + damping - viscous
    wanted = kp * lag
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
        "viscous_friction": _precise(viscous),
        "backlash": [0.0, 0.005],
        "armature": armature,
    }
    gains = {"kp": kp, "kd": _precise(kd), "max_torque": torque, "max_speed": slew}
    return _Choice(actuator, _thermal(_CONTINUOUS * torque, _CUT_OFF), gains, guesses, raised)


def _steady(armature: float, friction: float, needs: _Needs) -> tuple[float, str]:
    """The armature with which dry friction does not chatter in simulation, and any change."""
    least = friction / _FRICTION_SPEED * _STEP / 2
    if armature + needs.load >= least:
        return armature, ""
    return _rounded(least), f"from {armature:.3g} to {_rounded(least):g}"


def _thermal(rated_torque: float, cut_off: float) -> dict[str, float]:
    """A model in which the rated torque settles at `hold_below`."""
    hold_below = cut_off - 10
    return {
        "heating": _rounded(_COOLING * (hold_below - _AMBIENT) / rated_torque**2),
        "cooling": _COOLING,
        "ambient": _AMBIENT,
        "hold_below": hold_below,
        "rest_at": cut_off - 5,
        "cut_off": cut_off,
    }


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _precise(value: float) -> float:
    return float(f"{value:.6g}")

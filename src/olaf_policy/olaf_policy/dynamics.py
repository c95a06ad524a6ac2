"""The actuators, limits, masses and costume that a policy learnt, and how far they may change.

Training draws each robot at random around the character's values. A change within those draws is
one that the policy has met. A larger change is *material*: nothing is known about the policy there.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from olaf_core.character import Character
from olaf_core.elastic import ForceLoop
from olaf_core.mjcf import TORSO
from olaf_core.schema import Actuator

Dynamics = dict[str, dict[str, float]]  # values by quantity, then by joint or link

_WHOLE, _TORSO = "the robot", "the torso"


@dataclass(frozen=True)
class Tolerance:
    """A value may move by `share` of what it was in training, or by `least` if that is more."""

    unit: str
    share: float = 0.0
    least: float = 0.0


# Shares are the half-widths of training's draws. Limits are not drawn, and get that of the gain,
# which scales the same torque. `least` keeps a value near zero from having no tolerance at all.
TOLERANCES = {
    "delay": Tolerance(" s", least=0.005),  # the bus's is drawn from 0 to 10 ms
    "gain": Tolerance("", 0.1),
    "damping_gain": Tolerance("", 0.1, 0.01),
    "static_friction": Tolerance(" N·m", 0.4, 0.0025),  # least: of the joint's max_torque
    "viscous_friction": Tolerance(" N·m·s/rad", 0.4, 0.05),  # least: of the joint's kd
    "backlash": Tolerance(" rad", least=0.005),  # a quarter of the encoder's drawn offset
    "armature": Tolerance(" kg·m²", 0.2),
    "peak_torque": Tolerance(" N·m", 0.1),
    "corner_speed": Tolerance(" rad/s", 0.1, 0.05),  # least: of the top_speed
    "top_speed": Tolerance(" rad/s", 0.1),
    "max_torque": Tolerance(" N·m", 0.1),
    "max_speed": Tolerance(" rad/s", 0.1),
    "spring stiffness": Tolerance(" N·m/rad", 0.1),
    "spring damping": Tolerance(" N·m·s/rad", 0.4),  # as friction
    "spring housing": Tolerance(" kg·m²", 0.2),  # as the armature
    **{f"force loop {key}": Tolerance("", 0.1) for key in ForceLoop.model_fields},
    "free joint's friction": Tolerance(" N·m", 0.4, 1e-4),  # as a driven joint's
    "mass": Tolerance(" kg", 0.1, 0.01),  # least: of the robot's mass
    # Least: of the standing height, which for Olaf gives the torso's drawn 12 mm.
    **{f"centre of mass in {axis}": Tolerance(" m", least=0.04) for axis in "xyz"},
    "moment of inertia": Tolerance(" kg·m²", 0.2),
    "foam stiffness": Tolerance(" N/m", 0.5),
    "foam damping": Tolerance(" N·s/m", 0.5),
    "foam clearance": Tolerance(" m", 0.1),
    # From the foam's centre to its site, with the joints at zero, so that moving a site shows.
    **{f"foam reach in {axis}": Tolerance(" m", least=0.04) for axis in "xyz"},
    "fabric stiffness": Tolerance(" N·m/rad", 0.5),
    "fabric damping": Tolerance(" N·m·s/rad", 0.5),
    "fabric slack below": Tolerance(" rad", 0.1, 0.02),  # least: the encoder's drawn offset
    "fabric slack above": Tolerance(" rad", 0.1, 0.02),
}
COSTUME = tuple(quantity for quantity in TOLERANCES if quantity.startswith(("foam", "fabric")))
# A piece of costume that is not there has none of these, so adding or removing one is a change.
_ZERO_IF_ABSENT = tuple(name for name in COSTUME if name.endswith(("stiffness", "damping")))


def dynamics_of(character: Character) -> Dynamics:
    """Of the body joints and their links, in SI units. Show functions count only as mass.

    A link is all that moves rigidly with one body joint, so renaming or splitting the model's
    bodies changes nothing. Centres are in the torso's frame with the joints at zero, so they also
    show a change of a link's length.
    """
    found: Dynamics = defaultdict(dict)
    body, model, pose = character.body, character.model, character.zero_pose()
    for index, (joint, actuator) in enumerate(zip(body.names, body.actuators, strict=True)):
        limits = {"max_torque": body.max_torque[index], "max_speed": body.max_speed[index]}
        values = actuator.model_dump(exclude={"elastic"}) | {"backlash": actuator.backlash[1]}
        for quantity, value in (values | limits | _spring_of(actuator)).items():
            found[quantity][joint] = value
    for joint in character.passive:
        found["free joint's friction"][joint] = model.joint(joint).frictionloss[0]

    links = {model.joint(joint).bodyid[0]: f"{joint}'s link" for joint in body.names}
    links[TORSO], parts = _TORSO, defaultdict(list)
    for part in range(TORSO, model.nbody):  # parents come first
        links.setdefault(part, links.get(model.body_parentid[part], _TORSO))
        parts[links[part]].append(part)
    for link, ids in ({_WHOLE: list(range(TORSO, model.nbody))} | parts).items():
        masses, centres = model.body_mass[ids], pose.xipos[ids]
        centre = np.average(centres, axis=0, weights=masses + 1e-12)
        found["mass"][link] = masses.sum()
        for axis, value in zip("xyz", centre, strict=True):
            found[f"centre of mass in {axis}"][link] = value
        if link == _WHOLE:  # the mean over three axes through the centre
            spread = 2 * masses @ np.square(centres - centre).sum(1)
            found["moment of inertia"][link] = (model.body_inertia[ids].sum() + spread) / 3
    found |= _costume_of(character)
    return {
        quantity: {place: round(float(value), 9) for place, value in values.items()}
        for quantity, values in found.items()
    }


def _spring_of(actuator: Actuator) -> dict[str, float]:
    if (elastic := actuator.elastic) is None:
        return {}
    loop = elastic.force_loop.model_dump() | {"derivative": elastic.derivative(actuator.armature)}
    spring = {f"spring {key}": value for key, value in elastic.spring._asdict().items()}
    return spring | {f"force loop {key}": value for key, value in loop.items()}


def _costume_of(character: Character) -> Dynamics:
    found: Dynamics = {quantity: {} for quantity in COSTUME}
    costume, pose = character.file.costume, character.zero_pose()
    for site, foam in costume.foam.items():
        for key in ("stiffness", "damping", "clearance"):
            found[f"foam {key}"][site] = getattr(foam, key)
        for axis, value in zip(
            "xyz", pose.site(site).xpos - pose.site(foam.centre).xpos, strict=True
        ):
            found[f"foam reach in {axis}"][site] = value
    for joint, fabric in costume.fabric.items():
        found["fabric stiffness"][joint] = fabric.stiffness
        found["fabric damping"][joint] = fabric.damping
        found["fabric slack below"][joint], found["fabric slack above"][joint] = fabric.slack
    return found


def material_changes(trained: Dynamics, character: Character) -> list[str]:
    """A phrase for each quantity that has moved beyond its tolerance since `trained`."""
    now, changes = dynamics_of(character), []
    scales = {
        "static_friction": now["max_torque"],
        "viscous_friction": dict(zip(character.body.names, character.body.kd, strict=True)),
        "corner_speed": now["top_speed"],
        "mass": dict.fromkeys(now["mass"], character.mass),
    } | {
        f"{length} in {axis}": dict.fromkeys(now[f"{length} in {axis}"], character.standing_height)
        for length in ("centre of mass", "foam reach")
        for axis in "xyz"
    }
    sprung, sprung_now = (set(each.get("spring stiffness", ())) for each in (trained, now))
    for verb, joints in (("gained", sprung_now - sprung), ("lost", sprung - sprung_now)):
        if joints:
            more = f" (and {len(joints) - 1} more)" if len(joints) > 1 else ""
            changes.append(f"{min(joints)} {verb} a series spring{more}")
    for quantity, tolerance in TOLERANCES.items():
        old, new, scale = (each.get(quantity, {}) for each in (trained, now, scales))
        if quantity in _ZERO_IF_ABSENT and quantity in trained:
            absent = dict.fromkeys([*new, *old], 0.0)
            old, new = absent | old, absent | new
        moved = [
            place
            for place in new
            if place in old
            and abs(new[place] - old[place]) - 1e-8
            > max(tolerance.share * abs(old[place]), tolerance.least * scale.get(place, 1))
        ]
        if moved:
            place, unit = moved[0], tolerance.unit
            more = f" (and {len(moved) - 1} more)" if moved[1:] else ""
            changes.append(
                f"{quantity} of {place} went from {old[place]:.3g} to {new[place]:.3g}{unit}{more}"
            )
    return changes

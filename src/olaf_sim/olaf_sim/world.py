"""The MuJoCo model that is simulated: a character, a floor, and the contacts between them."""

from collections import defaultdict
from itertools import product

import mujoco
import numpy as np

from olaf_core.character import Character
from olaf_core.mjcf import joints_to
from olaf_core.rotations import to_quaternion

FLOOR = "floor"

_CONTACT_FOUND = [1, 0, 1]  # a contact sensor's data, reduction and slots: the count alone


def build_world(character: Character, timestep: float, reduced: bool) -> mujoco.MjModel:
    """A `reduced` world is for training: show functions welded, and only soles meet the floor.

    Its sensors count the contacts of the left sole and of the right sole with the floor,
    and of the legs with each other.
    """
    spec, source = character.spec(), character.model
    spec.option.timestep = timestep
    # The actuators add their own damping as inertia (see `Build`), so plain Euler is stable.
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_EULER
    spec.option.iterations = 4 if reduced else 50
    spec.option.ls_iterations = 8 if reduced else 50
    spec.option.tolerance = 1e-4 if reduced else 1e-8
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    for element in [*spec.actuators, *spec.sensors, *spec.keys, *spec.pairs]:
        spec.delete(element)
    for joint in spec.joints:
        joint.damping, joint.frictionloss = np.zeros_like(joint.damping), 0

    soles = [leg.sole for leg in character.sides]
    solid: list[str] = []
    legs: tuple[list[str], list[str]] = ([], [])
    # Inertias are pinned first, since a model may derive them from the geoms that go.
    _pin_inertias(spec, source)
    for index, geom in enumerate(list(spec.geoms)):
        chain = joints_to(source, source.geom_bodyid[index])
        sides = [i for i, leg in enumerate(character.sides) if leg.joints[0] in chain]
        if not (geom.contype or geom.conaffinity or geom.name in soles) or (reduced and not sides):
            spec.delete(geom)
            continue
        geom.name = geom.name or f"solid_{index}"
        geom.contype = geom.conaffinity = 0  # listed pairs are much faster than a search
        solid.append(geom.name)
        for side in sides:
            legs[side].append(geom.name)
    if reduced:
        _weld_show_functions(spec, character)

    spec.worldbody.add_geom(
        name=FLOOR, type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=0, conaffinity=0
    )
    for first, second in [*product([FLOOR], soles if reduced else solid), *product(*legs)]:
        spec.add_pair(geomname1=first, geomname2=second, condim=3)

    geom_kind, subtree_kind = mujoco.mjtObj.mjOBJ_GEOM, mujoco.mjtObj.mjOBJ_XBODY
    hips = [spec.joint(leg.joints[0]).parent for leg in character.sides]
    for hip, name in zip(hips, ("left", "right"), strict=True):
        hip.name = hip.name or f"{name}_hip"
    watched = [(geom_kind, sole, FLOOR) for sole in soles]
    for kind, first, second in [*watched, (subtree_kind, hips[0].name, hips[1].name)]:
        spec.add_sensor(
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=kind,
            objname=first,
            reftype=kind,
            refname=second,
            intprm=_CONTACT_FOUND,
        )
    return spec.compile()


def _pin_inertias(spec: mujoco.MjSpec, source: mujoco.MjModel) -> None:
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    for index, body in enumerate(spec.bodies[1:], start=1):
        compiled = source.body(index)
        body.explicitinertial, body.mass, body.inertia = True, compiled.mass[0], compiled.inertia
        body.ipos, body.iquat, body.fullinertia = compiled.ipos, compiled.iquat, np.full(6, np.nan)
        body.ialt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT


def _weld_show_functions(spec: mujoco.MjSpec, character: Character) -> None:
    """Remove each show function's bodies, and add their inertia at home to the body they sat on."""
    model, data = character.model, character.zero_pose()
    bodies, carried = list(spec.bodies), defaultdict(list)
    welded = [
        not set(joints_to(model, i)).isdisjoint(character.show.names) for i in range(model.nbody)
    ]
    for index in np.flatnonzero(welded):
        carrier = index
        while welded[carrier]:
            carrier = model.body_parentid[carrier]
        carried[carrier].append(index)
    for carrier, riders in carried.items():
        parts, frame = [carrier, *riders], data.xmat[carrier].reshape(3, 3)
        masses, places = model.body_mass[parts], (data.xipos[parts] - data.xpos[carrier]) @ frame
        centre = masses @ places / masses.sum()
        axes = frame.T @ data.ximat[parts].reshape(-1, 3, 3)
        inertia = np.einsum("pij,pj,pkj->ik", axes, model.body_inertia[parts], axes)
        spread = (places - centre).T * masses @ (places - centre)
        moments, principal = np.linalg.eigh(inertia + np.trace(spread) * np.eye(3) - spread)
        body = bodies[carrier]
        body.mass, body.ipos, body.inertia = masses.sum(), centre, moments
        body.iquat = to_quaternion(principal * np.linalg.det(principal))
    for index in np.flatnonzero(welded):
        if not welded[model.body_parentid[index]]:
            spec.delete(bodies[index])

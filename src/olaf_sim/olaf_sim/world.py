"""The MuJoCo model that is simulated: a character in its costume, a floor, boxes and contacts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import mujoco
import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO, joints_to
from olaf_core.rotations import to_quaternion
from olaf_sim.costume import add_costume
from olaf_sim.surroundings import FixedBox

FLOOR = "floor"
BOX = "movable box"  # a geom, which each robot of a batch may have in a place of its own
LOAD = "carried load"  # the last body: a point mass on the torso
BURIED = 0.2  # m that boxes reach below the floor, so that no foot is pushed out through the bottom

_CONTACT_FOUND = [1, 0, 1]  # a contact sensor's data, reduction and slots: the count alone
_STRONGEST_NORMAL = [1 << mujoco.mjtConDataField.mjCONDATA_NORMAL.value, 2, 1]


def build_world(
    character: Character, timestep: float, reduced: bool, blocks: Sequence[FixedBox] = ()
) -> mujoco.MjModel:
    """A `reduced` world is for training: show functions welded, and only feet meet the floor.

    Its sensors count the contacts of the left sole and of the right sole with the floor, and of
    the legs with each other. Then come the normals of each sole's strongest contact with the world.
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
        if joint.name not in character.passive:
            joint.damping, joint.frictionloss = np.zeros_like(joint.damping), 0

    soles = [leg.sole for leg in character.sides]
    geom_kind, subtree_kind = mujoco.mjtObj.mjOBJ_GEOM, mujoco.mjtObj.mjOBJ_XBODY
    treads, feet = soles, [(geom_kind, sole) for sole in soles]  # what he stands on
    if character.file.skates:
        treads = [*character.wheels[0], *character.wheels[1]]
        feet = [(subtree_kind, _named(spec.geom(sole).parent, sole)) for sole in soles]
        # With the default cones a wheel creeps sideways under any load, which wastes the stroke.
        spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    solid: list[str] = []
    legs: tuple[list[str], list[str]] = ([], [])
    # Inertias are pinned first, since a model may derive them from the geoms that go.
    _pin_inertias(spec, source)
    for index, geom in enumerate(list(spec.geoms)):
        chain = joints_to(source, source.geom_bodyid[index])
        sides = [i for i, leg in enumerate(character.sides) if leg.joints[0] in chain]
        welded = reduced and not set(chain).isdisjoint(character.show.names)
        if welded or not (geom.contype or geom.conaffinity or geom.name in treads):
            if geom.name not in soles:
                spec.delete(geom)
            continue
        geom.name = geom.name or f"solid_{index}"
        geom.contype = geom.conaffinity = 0  # listed pairs are much faster than a search
        solid.append(geom.name)
        for side in sides:
            legs[side].append(geom.name)
    if reduced:
        _weld_show_functions(spec, character)
    add_costume(spec, character.file.costume)
    # The compiler skips offsets and turns that are zero, so what moves later starts with some.
    spec.bodies[TORSO].add_body(name=LOAD, explicitinertial=True, ipos=[0, 0, 0.1])
    _add_box(spec, BOX, np.array([1.0, 0, 1, 1, 1, 0]))

    spec.worldbody.add_geom(
        name=FLOOR, type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=0, conaffinity=0
    )
    on_floor = product([FLOOR], treads if reduced else solid)
    for first, second in [*on_floor, *product([BOX], solid), *product(*legs)]:
        spec.add_pair(geomname1=first, geomname2=second, condim=3)
    for index, block in enumerate(blocks):
        _add_box(spec, name := f"scene block {index}", np.array(block.box))
        for second in solid:
            pair = spec.add_pair(geomname1=name, geomname2=second, condim=3)
            pair.friction[:2], pair.solref[0] = block.friction, max(block.softness, 2 * timestep)

    left, right = (
        (subtree_kind, _named(spec.joint(leg.joints[0]).parent, leg.joints[0]))
        for leg in character.sides
    )
    for (kind, name), (other_kind, other), data in [
        *((foot, (geom_kind, FLOOR), _CONTACT_FOUND) for foot in feet),
        (left, right, _CONTACT_FOUND),
        *((foot, (mujoco.mjtObj.mjOBJ_BODY, "world"), _STRONGEST_NORMAL) for foot in feet),
    ]:
        spec.add_sensor(
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=kind,
            objname=name,
            reftype=other_kind,
            refname=other,
            intprm=data,
        )
    return spec.compile()


def _named(body: mujoco.MjsBody, part: str) -> str:
    """The body's name. One without any is named after a part of it."""
    body.name = body.name or f"body of {part}"
    return str(body.name)


def box_geoms(boxes: Array) -> tuple[Array, Array, Array]:
    """Position, quaternion and half sizes of the geoms for rows like `Surroundings.box`."""
    x, y, yaw, depth, width, height = np.moveaxis(boxes, -1, 0)
    size = np.stack([depth, width, height + BURIED], -1) / 2
    level = np.where(height > 0, (height - BURIED) / 2, -100.0)  # far out of reach
    turn = np.stack([np.cos(yaw / 2), 0 * yaw, 0 * yaw, np.sin(yaw / 2)], -1)
    return np.stack([x, y, level], -1), turn, size


def _add_box(spec: mujoco.MjSpec, name: str, box: Array) -> None:
    geom = spec.worldbody.add_geom(name=name, type=mujoco.mjtGeom.mjGEOM_BOX)
    geom.pos, geom.quat, geom.size = box_geoms(box)
    geom.contype = geom.conaffinity = 0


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

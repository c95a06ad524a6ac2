"""A character's URDF, written from its compiled model so that the two cannot disagree."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import mujoco
import numpy as np

from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.mjcf import TORSO
from olaf_core.shapes import collides, colour_of, is_visible

ROOT = "base_link"
Geom = mujoco.mjtGeom


def to_urdf(character: Character) -> str:
    """The robot, with the frames `base_link`, `imu_link`, `gaze`, `l_sole` and `r_sole`.

    A link keeps its body's name and axes. Its origin is the joint's anchor, as URDF requires.
    """
    model = character.model
    if model.neq or model.ntendon:
        raise _inexpressible(character, "equality constraints or tendons", "remove them")
    robot = Element("robot", name=character.name)
    frames = _frames(character)
    taken = {ROOT, *frames}
    # For each body, its link and the transform from the body's frame to the link's.
    links = {TORSO: (ROOT, np.eye(4))}
    for body in range(TORSO, model.nbody):
        if body != TORSO:
            links[body] = _add_joints(robot, character, body, links, taken)
        _add_link(robot, character, body, *links[body])
    for name, (body, pose) in frames.items():
        parent, to_link = links[body]
        SubElement(robot, "link", name=name)
        _add_joint(robot, _fixed_name(character, name), "fixed", parent, name, to_link @ pose)
    indent(robot)
    return f'<?xml version="1.0"?>\n{tostring(robot, encoding="unicode")}\n'


def _frames(character: Character) -> dict[str, tuple[int, Array]]:
    """The frames of REP 120, each with its body and its pose there."""
    frames = {}
    for frame, name in (("imu_link", character.file.imu), ("gaze", character.file.gaze)):
        if name:
            site = character.model.site(name)
            frames[frame] = int(site.bodyid[0]), _pose(site.pos, site.quat)
    for frame, leg in zip(("l_sole", "r_sole"), character.sides, strict=True):
        sole = character.model.geom(leg.sole)
        bottom = _pose(sole.pos, sole.quat) @ _shift(0, 0, -sole.size[2])
        frames[frame] = int(sole.bodyid[0]), bottom
    return frames


def _add_joints(
    robot: Element,
    character: Character,
    body: int,
    links: dict[int, tuple[str, Array]],
    taken: set[str],
) -> tuple[str, Array]:
    """Join `body` to its parent. URDF has one joint a link, so any others get empty links."""
    model = character.model
    parent, to_parent = links[int(model.body_parentid[body])]
    pose = to_parent @ _pose(model.body_pos[body], model.body_quat[body])
    link = _unused(model.body(body).name or f"link_{body}", taken)
    count = int(model.body_jntnum[body])
    if not count:
        _add_joint(robot, _fixed_name(character, link), "fixed", parent, link, pose)
        return link, np.eye(4)
    for i in range(count):
        joint = model.joint(model.body_jntadr[body] + i)
        child = link
        if i < count - 1:
            child = _unused(f"{joint.name}_link", taken)
            SubElement(robot, "link", name=child)
        # The model is drawn with the joint at its reference angle, and URDF with it at zero.
        at_zero = _shift(*joint.pos)
        at_zero[:3, :3] = rotations.from_rotation_vector(-joint.qpos0[0] * joint.axis)
        if joint.name in character.passive:
            # Nothing measures its angle, so a free joint would cut its links from the tree of tf.
            _add_joint(robot, joint.name, "fixed", parent, child, pose @ at_zero)
        else:
            element = _add_joint(robot, joint.name, "revolute", parent, child, pose @ at_zero)
            _add_drive(element, character, joint.name)
        parent, pose = child, _shift(*-joint.pos)
    return link, pose


def _add_drive(element: Element, character: Character, name: str) -> None:
    joint, limits = character.model.joint(name), character.file.joints[name]
    _add(element, "axis", xyz=joint.axis)
    lower, upper = joint.range
    effort, velocity = limits.max_torque, limits.max_speed
    _add(element, "limit", lower=lower, upper=upper, effort=effort, velocity=velocity)
    actuator = character.file.actuator_of(name)
    _add(element, "dynamics", damping=actuator.viscous_friction, friction=actuator.static_friction)


def _add_joint(
    robot: Element, name: str, kind: str, parent: str, child: str, pose: Array
) -> Element:
    joint = SubElement(robot, "joint", name=name, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    _add_origin(joint, pose)
    return joint


def _add_link(robot: Element, character: Character, body: int, name: str, to_link: Array) -> None:
    model = character.model
    link = SubElement(robot, "link", name=name)
    if model.body_mass[body] > 0:
        # In the link's axes, since some readers ignore the rotation of an inertial frame.
        principal = to_link @ _pose(model.body_ipos[body], model.body_iquat[body])
        tensor = principal[:3, :3] * model.body_inertia[body] @ principal[:3, :3].T
        inertial = SubElement(link, "inertial")
        _add_origin(inertial, _shift(*principal[:3, 3]))
        _add(inertial, "mass", value=model.body_mass[body])
        entries = {f"i{'xyz'[i]}{'xyz'[j]}": tensor[i, j] for i in range(3) for j in range(i, 3)}
        _add(inertial, "inertia", **entries)
    for geom in map(int, np.flatnonzero(model.geom_bodyid == body)):
        pose = to_link @ _pose(model.geom_pos[geom], model.geom_quat[geom])
        for role, plays in (("visual", is_visible), ("collision", collides)):
            if not plays(model, geom):
                continue
            for shape, offset in _shapes(character, geom):
                element = SubElement(link, role)
                _add_origin(element, pose @ offset)
                SubElement(element, "geometry").append(shape)
                if role == "visual":
                    # Readers share materials by name, so the name must follow the colour.
                    rgba = colour_of(model, geom)
                    colour = bytes(round(255 * part) for part in rgba).hex()
                    material = SubElement(element, "material", name=f"rgba_{colour}")
                    _add(material, "color", rgba=rgba.astype(float).round(6))


def _shapes(character: Character, geom: int) -> Iterator[tuple[Element, Array]]:
    """URDF's shapes for one geom, each with its pose in the geom's frame."""
    model = character.model
    kind, size = Geom(model.geom_type[geom]), model.geom_size[geom]
    if kind == Geom.mjGEOM_SPHERE:
        yield Element("sphere", radius=_text(size[0])), np.eye(4)
    elif kind == Geom.mjGEOM_BOX:
        yield Element("box", size=_text(2 * size)), np.eye(4)
    elif kind in (Geom.mjGEOM_CYLINDER, Geom.mjGEOM_CAPSULE):
        yield Element("cylinder", radius=_text(size[0]), length=_text(2 * size[1])), np.eye(4)
        if kind == Geom.mjGEOM_CAPSULE:
            for end in (-size[1], size[1]):
                yield Element("sphere", radius=_text(size[0])), _shift(0, 0, end)
    elif kind == Geom.mjGEOM_MESH:
        yield _mesh(character, int(model.geom_dataid[geom]))
    else:
        shape = kind.name.removeprefix("mjGEOM_").lower()
        body = model.body(model.geom_bodyid[geom]).name
        advice = "use a sphere, capsule, cylinder, box or mesh"
        raise _inexpressible(character, f"the {shape} on body '{body}'", advice)


def _mesh(character: Character, index: int) -> tuple[Element, Array]:
    model, spec = character.model, character.spec()
    mesh = spec.meshes[index]
    if not mesh.file or np.any(mesh.refpos) or np.any(mesh.refquat[1:]):
        advice = "give it a file, and no refpos or refquat"
        raise _inexpressible(character, f"mesh '{model.mesh(index).name}'", advice)
    path = Path(spec.modelfiledir, spec.meshdir, mesh.file).resolve()
    # The compiler moved the vertices to their principal axes; the file still has the old ones.
    to_file = np.linalg.inv(_pose(model.mesh_pos[index], model.mesh_quat[index]))
    return Element("mesh", filename=path.as_uri(), scale=_text(mesh.scale)), to_file


def _inexpressible(character: Character, what: str, advice: str) -> OlafError:
    source = character.folder / character.file.model
    return OlafError(f"{source}: URDF cannot express {what}; {advice}")


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_body"
    taken.add(name)
    return name


def _fixed_name(character: Character, link: str) -> str:
    return _unused(f"{link}_mount", set(character.joints.names))


def _shift(x: float, y: float, z: float) -> Array:
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    return pose


def _pose(position: Array, quaternion: Array) -> Array:
    pose = _shift(*position)
    pose[:3, :3] = rotations.from_quaternion(quaternion)
    return pose


def _add_origin(parent: Element, pose: Array) -> None:
    # Pitch and roll come from what the yaw leaves, which stays exact at a pitch of ±90°.
    yaw = np.arctan2(*pose[1::-1, 0].round(12) + 0.0)
    rest = rotations.from_euler(np.array([0, 0, -yaw])) @ pose[:3, :3]
    rpy = np.array([np.arctan2(-rest[1, 2], rest[1, 1]), np.arctan2(-rest[2, 0], rest[0, 0]), yaw])
    _add(parent, "origin", xyz=pose[:3, 3], rpy=rpy)


def _add(parent: Element, tag: str, **values: Array | float) -> None:
    SubElement(parent, tag, {key: _text(value) for key, value in values.items()})


def _text(values: Array | float) -> str:
    return " ".join(f"{round(float(value), 14) + 0.0:.10g}" for value in np.atleast_1d(values))

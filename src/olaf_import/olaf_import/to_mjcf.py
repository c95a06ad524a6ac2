"""Writing the tree as the character's model. Every body has the torso's axes at zero angles."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

import numpy as np

from olaf_core import Array
from olaf_core.rotations import to_quaternion
from olaf_import.meshes import simplify, to_stl
from olaf_import.shapes import Shape
from olaf_import.tree import NO_MASS, Link, SourceJoint, Tree

MODEL_FILE, MESH_FOLDER = "model.xml", "meshes"
SOLES = ("left_sole", "right_sole")
MAX_FACES = 60_000  # in all, since every node loads them and a browser draws them

Sites = dict[str, tuple[str, Array]]  # name: link and pose


def to_mjcf(
    tree: Tree, soles: list[Shape], sites: Sites, height: float, looks: bool = True
) -> dict[str, bytes]:
    """Files by their path in the folder. Without `looks` it is the one file, and quick to load."""
    root = Element("mujoco", model=tree.name)
    root.append(Comment(" Geoms of group 2 are only seen, and those of group 3 only collide. "))
    root.append(Comment(" Actuators, armature and joint friction are in character.yaml. "))
    SubElement(root, "compiler", angle="radian", inertiafromgeom="false", meshdir=MESH_FOLDER)
    defaults = SubElement(root, "default")
    SubElement(SubElement(defaults, "default", {"class": "collision"}), "geom", group="3")
    visual = SubElement(defaults, "default", {"class": "visual"})
    SubElement(visual, "geom", group="2", contype="0", conaffinity="0")
    assets = SubElement(root, "asset")
    files: dict[str, bytes] = {}
    meshes = _merged_meshes(tree, height) if looks else {}

    def add(parent: Element, link: Link, joints: list[SourceJoint], above: Array) -> None:
        onward = tree.children(link.name)
        if joints and link.empty and len(onward) == 1:  # MuJoCo has no moving body without mass
            add(parent, tree.links[onward[0].child], joints + onward, above)
            return
        origin = joints[-1].anchor if joints else np.zeros(3)
        name = "world_link" if link.name == "world" else link.name
        body = SubElement(parent, "body", name=name, pos=_text(origin - above))
        if not joints:
            SubElement(body, "freejoint")
        for joint in joints:
            place = {} if joint is joints[-1] else {"pos": _text(joint.anchor - origin)}
            limits = _text(np.array(joint.range))
            SubElement(
                body, "joint", {"name": joint.name, **place}, axis=_text(joint.axis), range=limits
            )
        _add_inertial(body, link, origin)
        for site, (carrier, pose) in sites.items():
            if carrier == link.name:
                SubElement(body, "site", {"name": site, **_placed(pose, origin)})
        for shape in link.shapes:
            names = [name for name, sole in zip(SOLES, soles, strict=True) if sole is shape]
            _add_primitive(body, shape, origin, names, looks)
        for colour, vertices, faces in meshes.get(link.name, []):
            mesh = f"{len(files):02}_{re.sub(r'[^A-Za-z0-9_]', '_', link.name)[:60]}"
            files[f"{MESH_FOLDER}/{mesh}.stl"] = to_stl(vertices - origin, faces)
            SubElement(assets, "mesh", name=mesh, file=f"{mesh}.stl", inertia="shell")
            SubElement(body, "geom", {"class": "visual"}, type="mesh", mesh=mesh, rgba=colour)
        for joint in onward:
            add(body, tree.links[joint.child], [joint], origin)

    add(SubElement(root, "worldbody"), tree.links[tree.root], [], np.array([0, 0, -height]))
    indent(root)
    return files | {MODEL_FILE: f"{tostring(root, encoding='unicode')}\n".encode()}


def _add_inertial(body: Element, link: Link, origin: Array) -> None:
    mass, inertia = (
        (link.mass, link.inertia) if link.mass >= NO_MASS else (NO_MASS, 1e-12 * np.eye(3))
    )
    # A thin plate is on the edge of what is possible, and rounding must not push it over.
    inertia = inertia + 1e-6 * np.trace(inertia) * np.eye(3)
    entries = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    place = _text(link.centre - origin)
    SubElement(body, "inertial", pos=place, mass=_text(mass), fullinertia=_text(entries, 15))


def _add_primitive(
    body: Element, shape: Shape, origin: Array, names: list[str], looks: bool
) -> None:
    if shape.kind == "mesh":
        return
    size = shape.size[: {"sphere": 1, "box": 3}.get(shape.kind, 2)]
    common = {"type": shape.kind, "size": _text(size, 6), **_placed(shape.pose, origin)}
    if shape.solid:
        own = {"name": names[0]} if names else {}
        if names and shape.friction:
            own["friction"] = _text(shape.friction)
        SubElement(body, "geom", {**own, "class": "collision", **common})
    if shape.visible and looks:
        SubElement(
            body, "geom", {"class": "visual", **common}, rgba=_text(np.array(shape.colour), 3)
        )


def _merged_meshes(tree: Tree, height: float) -> dict[str, list[tuple[str, Array, Array]]]:
    """For each link a mesh of each colour, as fine as `MAX_FACES` allows."""
    groups = defaultdict(list)
    for link in tree.links.values():
        for shape in link.shapes:
            if shape.visible and shape.kind == "mesh":
                groups[link.name, _text(np.array(shape.colour), 2)].append(shape)
    parts = {}
    for key, shapes in groups.items():
        starts = np.cumsum([0, *(len(shape.vertices) for shape in shapes)])
        shifted = [shape.faces + start for shape, start in zip(shapes, starts, strict=False)]
        parts[key] = np.vstack([shape.points() for shape in shapes]), np.vstack(shifted)
    cell = height / 250
    while True:
        parts = {key: simplify(*part, cell) for key, part in parts.items()}
        if sum(len(faces) for _, faces in parts.values()) <= MAX_FACES:
            break
        cell *= 1.4
    meshes = defaultdict(list)
    for (name, colour), (vertices, faces) in parts.items():
        if len(np.unique(faces)) >= 4:  # the least that MuJoCo takes
            meshes[name].append((colour, vertices, faces))
    return meshes


def _placed(pose: Array, origin: Array) -> dict[str, str]:
    turned = _text(to_quaternion(pose[:3, :3]))
    return {"pos": _text(pose[:3, 3] - origin)} | ({} if turned == "1 0 0 0" else {"quat": turned})


def _text(values: Array | float, decimals: int = 8) -> str:
    return " ".join(f"{round(float(v), decimals) + 0.0:.9g}" for v in np.atleast_1d(values))

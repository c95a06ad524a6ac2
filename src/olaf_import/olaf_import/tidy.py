"""Mending what exporters leave: loose frames, meshes in millimetres, missing mass."""

from dataclasses import replace

import numpy as np

from olaf_core.errors import OlafError
from olaf_import.notes import Notes, listed
from olaf_import.shapes import Shape, bounding_box, outline
from olaf_import.tree import NO_MASS, Link, Tree

MAX_JOINTS = 100  # that are driven
MAX_SIZE = 5.0  # m, across a robot's joints
MASSES = (0.02, 500.0)  # kg
_DENSITY = 500.0  # kg/m³ of a link's bounding box: printed parts and servos, with air between


def weld_idle_joints(tree: Tree, notes: Notes) -> None:
    """All but the hinges that a motor turns, itself or through a coupling."""
    # A floating base is often spelt as a chain of joints from an empty world.
    while tree.links[tree.root].empty and len(mounts := tree.children(tree.root)) == 1:
        if mounts[0].kind == "hinge" and mounts[0].range and mounts[0].driven:
            break
        mounts[0].kind = "fixed"
        tree.weld(mounts[0])
    idle = [j for j in tree.joints if j.kind != "hinge" or not (j.driven or j.coupling)]
    if passive := [joint.name for joint in idle if joint.kind == "hinge"]:
        notes.changed.append(f"Welded passive joints: {listed(passive)}.")
    if other := [f"{j.name} ({j.kind})" for j in idle if j.kind not in ("hinge", "fixed")]:
        notes.changed.append(f"Welded joints that are not hinges: {listed(other)}.")
    for joint in idle:
        tree.weld(joint)


def mend_units(tree: Tree, notes: Notes) -> None:
    if not tree.joints:
        raise OlafError("has no driven hinge joints")
    if len(tree.joints) > MAX_JOINTS:
        raise OlafError(
            f"has {len(tree.joints)} driven joints, more than the limit of {MAX_JOINTS}"
        )
    spellings: dict[str, str] = {}
    for name in (joint.name for joint in tree.joints):
        if (other := spellings.setdefault(name.lower(), name)) != name:
            raise OlafError(f"joints '{other}' and '{name}' differ only in case; rename one")
    size = float(np.linalg.norm(np.ptp([joint.anchor for joint in tree.joints], axis=0)))
    if size > MAX_SIZE:
        raise OlafError(f"its joints span {size:.4g} m, over {MAX_SIZE:g}; export it in metres")
    if tree.mass > MASSES[1]:
        raise OlafError(f"weighs {tree.mass:.4g} kg, over {MASSES[1]:g}; export it in kilograms")
    scaled = []
    for link in tree.links.values():
        for shape in link.shapes:
            if shape.kind == "mesh" and np.ptp(shape.vertices, axis=0).max() > 10 * max(size, 0.1):
                shape.vertices = shape.vertices / 1000
                scaled.append(link.name)
    if scaled:
        notes.guessed.append(f"Meshes are in millimetres, on {listed(scaled)}.")
    _mend_up_axes(tree, size, notes)


def mend_degrees(tree: Tree, notes: Notes) -> None:
    """A range of over two turns is in degrees. If most are, so are all beyond half a turn."""
    ends = [(j, float(np.abs(j.range).max())) for j in tree.joints if j.range]
    pinions = {joint.follows.leader for joint in tree.joints if joint.follows}  # may turn and turn
    most = 2 * sum(end > 4 * np.pi for _, end in ends) > len(ends)
    degrees = [joint for joint, end in ends if (3.2 if most else 4 * np.pi) < end <= 360]
    degrees = [joint for joint in degrees if most or joint.name not in pinions]
    for joint in degrees:
        lower, upper = np.radians(joint.range or ()).tolist()
        joint.range = lower, upper
    if degrees:
        names = listed(joint.name for joint in degrees)
        notes.changed.append(f"Converted ranges from degrees, as they span many turns: {names}.")


def _mend_up_axes(tree: Tree, size: float, notes: Notes) -> None:
    """RViz ignores a Collada file's up axis, and others obey it. The links say which was meant."""
    tilted = [(k, s) for k in tree.links.values() for s in k.shapes if s.upright is not None]
    if not tilted:
        return
    turned = [
        replace(s, vertices=s.vertices @ s.upright.T) for _, s in tilted if s.upright is not None
    ]
    as_drawn = sum(_misfit(link, shape) for link, shape in tilted)
    as_turned = sum(_misfit(link, shape) for (link, _), shape in zip(tilted, turned, strict=True))
    names = listed(link.name for link, _ in tilted)
    if as_drawn + 0.002 * size * len(tilted) < 0.7 * as_turned:
        notes.guessed.append(f"Ignored Collada's up axis, since the meshes fit as drawn: {names}.")
        return
    for (_, shape), upright in zip(tilted, turned, strict=True):
        shape.vertices = upright.vertices
    notes.changed.append(f"Turned Collada meshes from their own up axis to z, on {names}.")


def _misfit(link: Link, shape: Shape) -> float:
    """m between a mesh and the link's other shapes, or else its centre of mass."""
    points, others = shape.points(), outline([s for s in link.shapes if s.upright is None])
    box = np.array([points.min(0), points.max(0)])
    if len(others):
        return float(np.linalg.norm(box - [others.min(0), others.max(0)]))
    return float(np.linalg.norm(box.mean(0) - link.centre))


def mend_inertias(tree: Tree, notes: Notes) -> None:
    weighed, mended = [], []
    centres = [link.centre for link in tree.links.values()]
    size = np.linalg.norm(np.ptp(centres + [joint.anchor for joint in tree.joints], axis=0))
    for link in tree.links.values():
        box = bounding_box(outline(link.shapes)) if link.shapes else None
        if link.mass < NO_MASS and box:
            link.mass, link.centre = _DENSITY * 8 * float(box.size.prod()), box.pose[:3, 3]
            link.inertia = np.zeros((3, 3))
            weighed.append(link.name)
        low, middle, high = np.linalg.eigvalsh(link.inertia)
        possible = low > 1e-9 * link.mass and low + middle >= high * (1 - 1e-6)
        # A file that is written by hand often has 1 kg·m² for every link.
        if link.mass < NO_MASS or (possible and high < link.mass * (2 * size) ** 2):
            continue
        half, axes = (box.size, box.pose[:3, :3]) if box else (np.full(3, 0.02), np.eye(3))
        link.inertia = axes * (link.mass / 3 * (half @ half - half**2)) @ axes.T
        mended += [] if link.name in weighed else [link.name]
    if weighed:
        notes.unknown.append(
            f"The mass of {listed(weighed)}. Taken as {_DENSITY:g} kg/m³; weigh them, and correct"
            " model.xml."
        )
    if mended:
        notes.guessed.append(f"Inertia, missing or impossible, from the shape of {listed(mended)}.")
    if tree.mass < MASSES[0]:
        raise OlafError(f"weighs {tree.mass:.2g} kg; give its links their mass, or their shapes")

"""Mending what exporters leave: loose frames, meshes in millimetres, missing mass."""

import numpy as np

from olaf_core.errors import OlafError
from olaf_import.notes import Notes, listed
from olaf_import.shapes import bounding_box, outline
from olaf_import.tree import NO_MASS, Tree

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
    if degrees := [j for j in tree.joints if j.range and 4 * np.pi < np.abs(j.range).max() <= 360]:
        names = listed(joint.name for joint in degrees)
        notes.unknown.append(f"Ranges span several turns, as if they were in degrees: {names}.")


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

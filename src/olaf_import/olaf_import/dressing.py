"""What the character collides with, what is seen of it, and where its IMU and gaze are."""

from dataclasses import replace

import numpy as np

from olaf_core import Array
from olaf_import.limbs import Chain
from olaf_import.notes import Notes, listed
from olaf_import.shapes import Shape, bounding_box, outline, pose_of, stick
from olaf_import.tree import Link, Tree

_MOST_SOLIDS = 3  # on a link; more become one box, since every pair of them costs time
_STICK = 0.05  # radius, as a share of the standing height


def simplify_solids(
    tree: Tree, legs: tuple[Chain, Chain], head: str | None, height: float, notes: Notes
) -> None:
    """Primitives only. The feet have their soles already."""
    boxed, added = [], []
    limbs = {joint.child: side for leg, side in zip(legs, (1, -1), strict=True) for joint in leg}
    feet = [leg[-1].child for leg in legs]
    for link in tree.links.values():
        solids = [shape for shape in link.shapes if shape.solid]
        if not any(shape.visible for shape in link.shapes):
            link.shapes += [replace(s, visible=True, solid=False) for s in _looks(link, feet)]
        if link.name in feet:
            continue
        if len(solids) > _MOST_SOLIDS or any(shape.kind == "mesh" for shape in solids):
            _box(link, outline(solids))
            boxed.append(link.name)
        elif not solids and link.name in (tree.root, head):  # so that a fall ends on the floor
            around = link.centre + 0.15 * height * np.vstack([np.eye(3), -np.eye(3)])
            _box(link, outline(link.shapes) if link.shapes else around)
            added.append(link.name)
        for shape in [s for s in link.shapes if s.solid and link.name in limbs]:
            if (limbs[link.name] * shape.points()[:, 1]).min() < 0.02 * height:
                shape.solid = False  # it would rub on the other leg at every step
            elif shape.kind == "cylinder" and shape.size[1] > shape.size[0]:
                # A capsule collides several times as fast.
                size = shape.size - [0, shape.size[0], 0]
                link.shapes.append(replace(shape, kind="capsule", size=size, visible=False))
                shape.solid = False
    if boxed:
        notes.changed.append(f"One box stands for the collision shapes of {listed(boxed)}.")
    if added:
        notes.changed.append(f"Gave a collision box to {listed(added)}.")


def _looks(link: Link, feet: list[str]) -> list[Shape]:
    """A foot's last shape is its sole, which is shown only for want of another."""
    return link.shapes[:-1] or link.shapes if link.name in feet else list(link.shapes)


def _box(link: Link, points: Array) -> None:
    for shape in link.shapes:
        shape.solid = False
    link.shapes.append(replace(bounding_box(points), solid=True))


def add_sticks(tree: Tree, height: float) -> None:
    """Where meshes are missing, a stick figure joins what is left."""
    for link in tree.links.values():
        if link.empty or any(shape.visible and shape.kind == "mesh" for shape in link.shapes):
            continue
        above = tree.path(link.name)[-1:]
        start = above[0].anchor if above else link.centre
        for end in [joint.anchor for joint in tree.children(link.name)] or [link.centre]:
            if np.linalg.norm(end - start) > 0.01 * height:
                link.shapes.append(stick(start, end, _STICK * height))


def find_imu(tree: Tree, notes: Notes) -> tuple[str, Array]:
    """Its site's name and pose on the torso."""
    frames = [(name, link) for link in tree.links.values() for name in link.frames]
    named = [(name, link) for name, link in frames if name == tree.imu or "imu" in name.lower()]
    named.sort(key=lambda found: (found[1].name != tree.root, found[0] != tree.imu, len(found[0])))
    if named and named[0][1].name == tree.root:
        name, torso = named[0]
        notes.found.append(f"The IMU is at '{name}'.")
        return name, torso.frames[name]
    elsewhere = f" ('{named[0][0]}' is on {named[0][1].name})" if named else ""
    notes.unknown.append(
        f"Where on {tree.root} the IMU is{elsewhere}. Move and turn the site 'imu' in model.xml."
    )
    return "imu", pose_of(tree.links[tree.root].centre)


def find_gaze(head: Link) -> Array:
    """On the front of the head, looking ahead."""
    front = outline(head.shapes)[:, 0].max(initial=head.centre[0])
    return pose_of(np.array([front, 0, head.centre[2]]))

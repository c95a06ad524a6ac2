"""A model's visible geoms as triangle meshes, for a viewer that has no MuJoCo."""

from collections import defaultdict

import mujoco
import numpy as np
import trimesh
from trimesh import creation

from olaf_core import rotations
from olaf_core.shapes import colour_of, is_visible

Colour = tuple[int, ...]  # red, green, blue and opacity, 0 to 255
Geom = mujoco.mjtGeom
LARGE = 0.025  # m; features drawn by the overlap of larger balls look ragged on a coarse mesh


def body_meshes(model: mujoco.MjModel, body: int) -> dict[Colour, trimesh.Trimesh]:
    """One mesh for each colour on `body`, in the body's frame."""
    parts: dict[Colour, list[trimesh.Trimesh]] = defaultdict(list)
    for geom in map(int, np.flatnonzero(model.geom_bodyid == body)):
        if is_visible(model, geom):
            mesh = _mesh(model, geom)
            rotation = rotations.from_quaternion(model.geom_quat[geom])
            mesh.vertices = mesh.vertices @ rotation.T + model.geom_pos[geom]
            parts[tuple(round(255 * part) for part in colour_of(model, geom))].append(mesh)
    return {colour: sum(meshes[1:], meshes[0]) for colour, meshes in parts.items()}


def _mesh(model: mujoco.MjModel, geom: int) -> trimesh.Trimesh:
    kind, size = Geom(model.geom_type[geom]), model.geom_size[geom]
    if kind in (Geom.mjGEOM_SPHERE, Geom.mjGEOM_ELLIPSOID):
        ball = creation.icosphere(subdivisions=4 if size[0] > LARGE else 3)
        ball.vertices = ball.vertices * (size[0] if kind == Geom.mjGEOM_SPHERE else size)
        return ball
    if kind == Geom.mjGEOM_CAPSULE:
        count = 32 if size[0] > LARGE else 12
        return creation.capsule(height=2 * size[1], radius=size[0], count=[count, count])
    if kind == Geom.mjGEOM_CYLINDER:
        mesh = creation.cylinder(radius=size[0], height=2 * size[1])
    elif kind == Geom.mjGEOM_MESH:
        source = model.mesh(model.geom_dataid[geom])
        vertices = model.mesh_vert[source.vertadr[0] :][: source.vertnum[0]]
        faces = model.mesh_face[source.faceadr[0] :][: source.facenum[0]]
        mesh = trimesh.Trimesh(vertices, faces, process=False)
    else:
        mesh = creation.box(extents=2 * size)
    # Faces that share no vertices keep their sharp edges under smooth shading.
    mesh.unmerge_vertices()
    return mesh

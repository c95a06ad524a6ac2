"""The browser's figure against MuJoCo's own kinematics."""

import mujoco
import numpy as np
import pytest

from olaf_console.figure import figure
from olaf_console.stage import PosedModel
from olaf_console.web import WebServer
from olaf_core.character import Character, load_character
from olaf_core.shapes import is_visible
from olaf_description import OLAF

Geom = mujoco.mjtGeom
BOXES = """async (pose) => {
    const [{Figure}, {THREE}] = await Promise.all(
        [import("./page/figure.js"), import("./page/three.js")]);
    const figure = new Figure();
    figure.pose(pose);
    figure.torso.updateMatrixWorld();
    return figure.shapes.flat().map((mesh) => new THREE.Box3().setFromObject(mesh, true))
        .map(({min, max}) => [min.toArray(), max.toArray()]);
}"""


def bounds(model, data, geom):
    """The lowest and highest corner of its box along the world's axes."""
    axes, size, kind = (
        data.geom_xmat[geom].reshape(3, 3),
        model.geom_size[geom],
        model.geom_type[geom],
    )
    if kind == Geom.mjGEOM_MESH:
        points = model.mesh_vert @ axes.T
        return data.geom_xpos[geom] + [points.min(0), points.max(0)]
    along = np.abs(axes[:, 2])
    half = {
        Geom.mjGEOM_SPHERE: np.full(3, size[0]),
        Geom.mjGEOM_ELLIPSOID: np.linalg.norm(axes * size, axis=1),
        Geom.mjGEOM_CAPSULE: size[0] + size[1] * along,
        Geom.mjGEOM_CYLINDER: size[0] * np.sqrt(np.clip(1 - along**2, 0, 1)) + size[1] * along,
        Geom.mjGEOM_BOX: np.abs(axes) @ size,
    }[Geom(kind)]
    return data.geom_xpos[geom] + [-half, half]


def test_olaf_is_as_tall_as_the_paper_says():
    character = load_character(OLAF)
    model, data = character.model, mujoco.MjData(character.model)
    data.qpos[2] = character.standing_height
    mujoco.mj_kinematics(model, data)
    drawn = [geom for geom in range(model.ngeom) if is_visible(model, geom)]
    assert max(bounds(model, data, geom)[1, 2] for geom in drawn) == pytest.approx(0.887, abs=1e-4)
    assert sum(len(link["shapes"]) for link in figure(character)[0]["links"]) == len(drawn)


@pytest.mark.slow
def test_every_kind_of_shape_is_where_mujoco_has_it(open_tab):
    olaf = load_character(OLAF)
    spec = olaf.spec()
    spec.add_mesh(name="m", uservert=[0, 0, 0, 0.3, 0, 0, 0, 0.2, 0, 0, 0, 0.1])
    for kind in (Geom.mjGEOM_BOX, Geom.mjGEOM_CYLINDER, Geom.mjGEOM_ELLIPSOID, Geom.mjGEOM_MESH):
        place = {"pos": [0.1, 0.2, 0.3], "quat": [4, 1, 2, 3], "size": [0.03, 0.05, 0.08]}
        mesh = {"meshname": "m"} if kind == Geom.mjGEOM_MESH else {}
        spec.body("left_arm").add_geom(type=kind, contype=0, conaffinity=0, **place, **mesh)
    spec.joint(olaf.show.names[0]).pos, spec.joint(olaf.show.names[0]).ref = [0.1, 0, 0.2], 0.1
    character = Character(olaf.folder, olaf.file, spec)
    model, random = character.model, np.random.default_rng(0)
    torso = np.array([1.0, 2, 3]), np.array([0.5, 0.5, -0.5, 0.5])
    angles = random.uniform(-1, 1, len(character.joints))
    data = PosedModel(character, model).pose(*torso, angles)
    with WebServer("127.0.0.1", 0, "editor", character, {}) as server:
        tab = open_tab(f"{server.url}/character")
        boxes = tab.page.evaluate(BOXES, np.hstack([*torso, angles]).tolist())
    wanted = [bounds(model, data, geom) for geom in range(model.ngeom) if is_visible(model, geom)]
    np.testing.assert_allclose(boxes, wanted, atol=1e-3)

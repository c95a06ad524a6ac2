"""A picture of what an import understood. It is drawn with no OpenGL, so it works anywhere."""

import io
from collections.abc import Mapping

import mujoco
import numpy as np
import trimesh
from PIL import Image, ImageDraw, ImageFont

from olaf_core import Array
from olaf_core.character import Character
from olaf_import.shapes import Shape, apply, pose_of
from olaf_import.to_mjcf import MODEL_FILE

PICTURE_FILE = "import.png"

_PANEL, _MARGIN, _TOP = 900, 60, 90  # pixels, before the picture is halved to smooth its edges
_VIEWS = {  # the robot's directions to the right, upwards and towards the viewer
    "From the front": [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    "From his right": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "From below": [[0, 1, 0], [1, 0, 0], [0, 0, -1]],
}
COLOURS = {
    "soles": (0, 158, 115),
    "left leg": (0, 114, 178),
    "right leg": (86, 180, 233),
    "neck": (230, 159, 0),
    "show functions": (204, 121, 167),
    "IMU and its axes": (213, 50, 0),
}
_RING = [0, 2, 6, 4, 0]  # the corners of a box's bottom face, in turn


def draw_import(character: Character, files: Mapping[str, bytes]) -> bytes:
    """A PNG of the standing robot from three sides, with his soles, joints and IMU marked."""
    model = mujoco.MjModel.from_xml_string(files[MODEL_FILE].decode(), dict(files))
    data = mujoco.MjData(model)
    data.qpos[2] = character.standing_height
    for name, angle in zip(character.joints.names, character.joints.home, strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_kinematics(model, data)
    seen = np.flatnonzero(model.geom_group == 2)
    triangles = np.vstack([_triangles(model, data, int(geom)) for geom in seen])
    low, high = triangles.min((0, 1)), triangles.max((0, 1))
    middle, span = (low + high) / 2, float((high - low).max())

    image = Image.new("RGB", (len(_VIEWS) * _PANEL, _PANEL + 2 * _TOP), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(34)
    for index, (title, axes) in enumerate(_VIEWS.items()):
        # Pixels to the right and downwards, and then nearness.
        view = np.diag([1, -1, 1]) @ axes * (_PANEL - 2 * _MARGIN) / span
        centre = np.array([(index + 0.5) * _PANEL, _TOP + _PANEL / 2, 0])
        frame = pose_of(centre - view @ middle, view)
        _draw_surface(pen, apply(frame, triangles))
        _draw_marks(pen, character, model, data, frame, 0.1 * span)
        pen.text((centre[0], _TOP / 2), title, "black", font, "mm")
    left = float(_MARGIN)
    for label, colour in (COLOURS | {f"{span:.2f} m across": (0, 0, 0)}).items():
        pen.text((left, _PANEL + 1.5 * _TOP), label, colour, font, "lm")
        left += pen.textlength(label, font) + _MARGIN
    png = io.BytesIO()
    image.reduce(2).save(png, "PNG")
    return png.getvalue()


def _triangles(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Array:
    kind, size, kinds = model.geom_type[geom], model.geom_size[geom], mujoco.mjtGeom
    if kind == kinds.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
        own = model.mesh_vert[mesh.vertadr[0] + faces]
    elif kind == kinds.mjGEOM_BOX:
        own = trimesh.creation.box(2 * size).triangles
    elif kind == kinds.mjGEOM_CYLINDER:
        own = trimesh.creation.cylinder(size[0], 2 * size[1]).triangles
    else:  # a ball is a capsule of no length
        own = trimesh.creation.icosphere(2, size[0]).triangles
        own = own + np.sign(own) * [0, 0, size[1]]
    return apply(pose_of(data.geom_xpos[geom], data.geom_xmat[geom]), own)


def _draw_surface(pen: ImageDraw.ImageDraw, triangles: Array) -> None:
    """The furthest first, and lighter the more that they face the viewer."""
    triangles = triangles[triangles[..., 2].mean(1).argsort()]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    facing = np.abs(normals @ [0.3, -0.4, 0.86]) / (np.linalg.norm(normals, axis=1) + 1e-12)
    greys = (140 + 90 * facing).astype(int).tolist()
    for corners, grey in zip(triangles[..., :2].reshape(-1, 6).tolist(), greys, strict=True):
        pen.polygon(corners, (grey, grey, grey))


def _draw_marks(
    pen: ImageDraw.ImageDraw,
    character: Character,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    frame: Array,
    arrow: float,
) -> None:
    def line(points: Array, role: str, dots: bool = False) -> None:
        pixels = apply(frame, points)[:, :2]
        pen.line(pixels.ravel().tolist(), COLOURS[role], 6)
        for x, y in pixels.tolist() if dots else []:
            pen.circle((x, y), 11, COLOURS[role])

    left, right = character.sides
    chains = [("left leg", left.joints), ("right leg", right.joints)]
    chains += [("show functions", (name,)) for name in character.show.names]
    for role, names in [*chains, ("neck", character.neck.names)]:
        if names:
            line(np.array([data.joint(name).xanchor for name in names]), role, dots=True)
    for leg in character.sides:
        sole = data.geom(leg.sole)
        box = Shape("box", pose_of(sole.xpos, sole.xmat), model.geom(leg.sole).size)
        line(box.points()[_RING], "soles")
    imu = data.site(character.file.imu)
    line(imu.xpos[None], "IMU and its axes", dots=True)
    for name, axis in zip("xyz", imu.xmat.reshape(3, 3).T, strict=True):
        line(imu.xpos + np.outer([0, arrow], axis), "IMU and its axes")
        if abs(frame[2, :3] @ axis) < 0.9 * np.linalg.norm(frame[2, :3]):  # not seen end on
            x, y, _ = apply(frame, imu.xpos + 1.25 * arrow * axis).tolist()
            pen.text((x, y), name, COLOURS["IMU and its axes"], anchor="mm", font_size=34)

"""The URDF is read back by MuJoCo's own parser and compared with the model it came from."""

import shutil
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.urdf import to_urdf
from olaf_description import OLAF

CORNERS = np.array([[0.1, 0, 0], [0.3, 0, 0], [0.1, 0.1, 0], [0.1, 0, 0.4]])


def edited(folder, edit):
    """Olaf, after `edit` has changed his model."""
    shutil.copy(OLAF / "character.yaml", folder)
    spec = load_character(OLAF).spec()
    spec.modelfiledir = f"{folder}/"
    edit(spec)
    (folder / "model.xml").write_text(spec.to_xml())
    return load_character(folder)


def as_cad_exports_it(spec):
    """Turned frames, anchors off the origin, reference angles, fixed bodies and clashing names."""
    random = np.random.default_rng(0)
    for body in spec.bodies[2:]:
        body.quat = random.normal(size=4)
        body.iquat = random.normal(size=4)
    for joint in spec.joints[1:]:
        joint.pos = random.uniform(-0.05, 0.05, 3)
        joint.axis = random.normal(size=3)
        joint.ref = random.uniform(-0.5, 0.5)
    spec.site("imu_link").quat = [1, 0, 1, 0]  # a pitch of 90°, where Euler angles degenerate
    spec.geom("l_sole").quat = random.normal(size=4)
    spec.body("base_link").name = "pelvis"
    spec.body("head").name = "gaze"
    for name in ("base_link", ""):
        part = spec.body("pelvis").add_body(name=name, pos=[0.1, 0, 0], quat=[1, 1, -1, 1])
        part.mass, part.inertia, part.explicitinertial = 0.2, [2e-4, 3e-4, 4e-4], True


def with_two_joints_on_a_body(spec):
    spec.delete(spec.joint("neck_pitch"))
    spec.body("neck_yaw_link").add_joint(
        name="neck_pitch", pos=[0.02, 0, 0.03], axis=[0, 1, 0], range=[-1, 1]
    )


def read_back(urdf):
    options = '<mujoco><compiler fusestatic="false" discardvisual="false"/></mujoco>'
    spec = mujoco.MjSpec.from_string(urdf.replace("</robot>", f"{options}</robot>"))
    # MuJoCo wants some mass on every moving link, which URDF does not.
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-10, 1e-13
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    spec.body("base_link").add_freejoint()
    return spec.compile()


def posed(model, names, root, angles):
    data = mujoco.MjData(model)
    data.qpos[:7] = root
    for name, angle in zip(names, angles, strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_forward(model, data)
    return data


@pytest.fixture(params=[lambda spec: None, as_cad_exports_it, with_two_joints_on_a_body])
def pair(request, tmp_path):
    """A character, its URDF as a model, and the two at the same random poses."""
    character = edited(tmp_path, request.param)
    copy, joints = read_back(to_urdf(character)), character.joints
    random, poses = np.random.default_rng(1), []
    for _ in range(5):
        state = joints.names, random.normal(size=7), random.uniform(joints.lower, joints.upper)
        poses.append((posed(character.model, *state), posed(copy, *state)))
    return character, copy, poses


def test_frames_lie_where_the_model_has_them(pair):
    character, _, poses = pair
    for original, copy in poses:
        for name in ("imu_link", "gaze"):
            np.testing.assert_allclose(copy.body(name).xpos, original.site(name).xpos, atol=1e-7)
            np.testing.assert_allclose(copy.body(name).xmat, original.site(name).xmat, atol=1e-7)
        for name in ("l_sole", "r_sole"):
            box = original.geom(name)
            bottom = box.xpos - box.xmat.reshape(3, 3)[:, 2] * character.model.geom(name).size[2]
            np.testing.assert_allclose(copy.body(name).xpos, bottom, atol=1e-7)
            np.testing.assert_allclose(copy.body(name).xmat, box.xmat, atol=1e-7)


def test_mass_matrix_is_the_same(pair):
    def mass_matrix(model, data):
        order = [*range(6), *(model.joint(name).dofadr[0] for name in character.joints.names)]
        columns = np.zeros((model.nv, model.nv))
        for column, unit in zip(columns, np.eye(model.nv), strict=True):
            mujoco.mj_mulM(model, data, column, unit)
        return columns[np.ix_(order, order)]

    character, model, poses = pair
    for original, copy in poses:
        expected = mass_matrix(character.model, original)
        np.testing.assert_allclose(mass_matrix(model, copy), expected, atol=1e-6)


def test_shapes_keep_their_place_size_colour_and_role(pair):
    character, model, [(original, copy), *_] = pair
    source, count = character.model, 0
    for geom in (source.geom(i) for i in range(source.ngeom)):
        centre, axes = original.geom_xpos[geom.id], original.geom_xmat[geom.id].reshape(3, 3)
        parts = [(geom.type[0], centre, geom.size)]
        if geom.type[0] == mujoco.mjtGeom.mjGEOM_CAPSULE:
            ball, end = [geom.size[0], 0, 0], axes[:, 2] * geom.size[1]
            parts = [(mujoco.mjtGeom.mjGEOM_CYLINDER, centre, geom.size)]
            parts += [(mujoco.mjtGeom.mjGEOM_SPHERE, centre + e, ball) for e in (end, -end)]
        colour = source.mat_rgba[geom.matid[0]] if geom.matid[0] >= 0 else geom.rgba
        for kind, position, size in parts:
            count += 1
            same = (model.geom_type == int(kind)) & (model.geom_contype == geom.contype[0])
            same &= np.abs(copy.geom_xpos - position).max(1) < 1e-7
            same &= np.abs(copy.geom_xmat - axes.ravel()).max(1) < 1e-7
            same &= np.abs(model.geom_size - size).max(1) < 1e-7
            if not geom.contype[0]:
                same &= np.abs(model.geom_rgba - colour).max(1) < 1e-5
            assert same.any(), f"geom {geom.id}"
    assert model.ngeom == count


def test_limits_come_from_the_character():
    character = load_character(OLAF)
    robot, joints = ElementTree.fromstring(to_urdf(character)), character.joints
    limits = [robot.find(f"joint[@name='{name}']/limit") for name in joints.names]
    found = [
        [float(i.get(key)) for i in limits] for key in ("lower", "upper", "effort", "velocity")
    ]
    np.testing.assert_allclose(
        found, [joints.lower, joints.upper, joints.max_torque, joints.max_speed]
    )


def test_mesh_points_at_its_file_in_the_files_own_frame(tmp_path):
    lines = [f"v {x} {y} {z}" for x, y, z in CORNERS] + ["f 1 3 2", "f 1 2 4", "f 1 4 3", "f 2 3 4"]
    (tmp_path / "hat.obj").write_text("\n".join(lines))
    turn = Rotation.from_euler("xyz", [0.3, -0.5, 1.0])

    def add_hat(spec):
        spec.add_mesh(name="hat", file="hat.obj", scale=[0.5, 0.5, 0.5])
        spec.body("head").add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname="hat",
            pos=[0, 0.1, 0.3],
            quat=turn.as_quat(scalar_first=True),
        )

    robot = ElementTree.fromstring(to_urdf(edited(tmp_path, add_hat)))
    hat = robot.find("link[@name='head']/visual/geometry/mesh/../..")
    assert hat.find("geometry/mesh").attrib == {
        "filename": (tmp_path / "hat.obj").as_uri(),
        "scale": "0.5 0.5 0.5",
    }
    origin = [np.array(hat.find("origin").get(key).split(), float) for key in ("xyz", "rpy")]
    np.testing.assert_allclose(origin, [[0, 0.1, 0.3], [0.3, -0.5, 1.0]], atol=1e-5)


def test_ellipsoid_is_refused_with_its_body(tmp_path):
    def add_egg(spec):
        spec.body("head").add_geom(type=mujoco.mjtGeom.mjGEOM_ELLIPSOID, size=[0.1, 0.1, 0.2])

    with pytest.raises(OlafError, match=r"model\.xml: .* the ellipsoid on body 'head'; use a sph"):
        to_urdf(edited(tmp_path, add_egg))


def test_coupled_joints_are_refused(tmp_path):
    def couple_eyes(spec):
        spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1="left_eye_yaw", name2="right_eye_yaw")

    with pytest.raises(OlafError, match="equality constraints"):
        to_urdf(edited(tmp_path, couple_eyes))

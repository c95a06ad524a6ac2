"""Models as exporters and people write them."""

import re

import mujoco
import numpy as np
import pytest
import trimesh

from olaf_core.errors import OlafError
from olaf_core.urdf import to_urdf
from olaf_import.bipeds import Biped
from olaf_import.meshes import simplify

URDF, MJCF = Biped().urdf(), Biped().mjcf()
XACRO = URDF.replace("<robot", '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"')
FOOT = '<box size="0.15 0.078 0.03" />'


def with_link(name, kind, parent, inside="", text=URDF):
    link = f"""<link name="{name}"><inertial><mass value="0.01"/></inertial></link>
    <joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{name}"/>
    <origin xyz="0.02 0 0" rpy="0 0 1.5707963"/>{inside}</joint>"""
    return text.replace("</robot>", f"{link}</robot>")


@pytest.mark.parametrize(
    ("reference", "scale"),
    [
        ("package://renamed/meshes/foot.stl", 1),
        ("../meshes/FOOT.STL", 1),
        (r"C:\Users\me\robot\meshes\foot.stl", 1),
        ("file:///home/me/robot/meshes/foot.dae", 1),
        ("foot.stl", 1000),
    ],
)
def test_a_foot_that_is_only_a_mesh_is_found_and_fitted(load, tmp_path, reference, scale):
    (tmp_path / "robot/meshes").mkdir(parents=True)
    foot = trimesh.creation.box(scale * np.array([0.12, 0.06, 0.03]))
    (tmp_path / "robot/meshes/foot.stl").write_text(foot.export(file_type="stl_ascii"))
    text = URDF.replace(FOOT, f'<mesh filename="{reference}"/>')
    character, said = load(text, "robot/urdf/robot.urdf")
    np.testing.assert_allclose(character.model.geom("left_sole").size, [0.06, 0.03, 0.015])
    assert ("millimetres" in said) == (scale == 1000)
    assert f"{character.folder.as_uri()}/meshes/" in to_urdf(character)


def test_missing_meshes_are_named_and_a_sole_is_admitted_to_be_unknown(load):
    mjcf = re.sub(r'type="box" size="0.075[^"]*"', 'type="mesh" mesh="gone"', MJCF)
    mjcf = mjcf.replace("<worldbody>", '<asset><mesh file="gone.stl"/></asset><worldbody>')
    for text in (mjcf, URDF.replace(FOOT, '<mesh filename="gone.stl"/>')):
        _, said = load(text)
        assert "changed: Left out meshes, missing or unreadable: gone.stl" in said
        assert "unknown: The sole of left_foot" in said


def test_joints_that_no_motor_turns_are_welded_by_name_and_keep_their_mass(load):
    turning = '<limit lower="-1" upper="1" effort="1" velocity="1"/>'
    text = with_link("imu_link", "fixed", "torso")
    text = with_link("toe", "revolute", "left_foot", '<limit lower="-1" upper="1"/>', text)
    text = with_link("slider", "prismatic", "torso", turning, text)
    text = with_link("ear", "revolute", "head", turning + '<mimic joint="neck_yaw"/>', text)
    text = with_link("jaw", "continuous", "head", turning, text)
    mount = '<link name="world"/><joint name="free" type="floating"><parent link="world"/>'
    text = text.replace("</robot>", f'{mount}<child link="torso"/></joint></robot>')
    character, said = load(text)
    assert character.mass == pytest.approx(load(URDF)[0].mass + 0.05)
    assert character.show.names == ("jaw",)
    for note in (
        "passive joints: toe",
        "slider (prismatic)",
        "mimics neck_yaw: ear",
        "range of jaw",
    ):
        assert note in said
    imu = character.model.site(character.file.imu)
    np.testing.assert_allclose(imu.pos, [0.02, 0, -0.6], atol=1e-6)
    np.testing.assert_allclose(imu.quat, [0.5**0.5, 0, 0, 0.5**0.5], atol=1e-6)


def test_an_ankle_driven_through_a_closed_loop_stays_a_joint_and_is_named(load):
    spec = mujoco.MjSpec.from_string(MJCF)
    crank = spec.body("left_shank").add_body(name="crank")
    rod = crank.add_body(name="rod", pos=[-0.02, 0, 0])
    for body in (crank, rod):
        body.add_joint(name=body.name, axis=[0, 1, 0])
        body.add_geom(size=[0.005, 0, 0], mass=0.005)
    next(a for a in spec.actuators if a.target == "left_ankle_pitch").target = "crank"
    loop = '<equality><connect name="rod" body1="rod" body2="left_foot" anchor="0 0 -0.15"/>'
    spec.compile()
    character, said = load(spec.to_xml().replace("</mujoco>", f"{loop}</equality></mujoco>"))
    assert character.joints.names == load(MJCF)[0].joints.names
    assert "unknown: left_ankle_pitch is in the closed loop 'rod'" in said
    assert "Welded what is in the closed loop 'rod': crank, rod" in said


def test_a_position_servo_s_values_are_taken_at_the_joint(load):
    servo = r'<position \1 gear="2" kp="5" forcerange="-2 2"/>'
    text = re.sub(r'<motor (joint="\w+")[^>]*>', servo, MJCF)
    joint = '<default><joint damping="0.5" frictionloss="0.07" armature="0.03"/></default>'
    character, said = load(text.replace("<worldbody>", f"{joint}<worldbody>"))
    knee, (motor,) = character.file.joints["left_knee_pitch"], character.file.actuators.values()
    assert (knee.kp, knee.kd, knee.max_torque) == (20, 0.5, 4)
    assert (motor.top_speed, motor.static_friction, motor.armature) == (8, 0.07, 0.03)
    assert "Scaled to the robot's size" not in said


def test_a_scene_of_any_name_gives_the_robot_that_it_includes(load, tmp_path):
    (tmp_path / "biped.xml").write_text(MJCF)
    props = '<geom type="plane" size="1 1 1"/><body><freejoint/><geom size="1"/></body>'
    scene = f'<mujoco><worldbody>{props}</worldbody><include file="biped.xml"/></mujoco>'
    character, _ = load(scene, "scene.mjcf")
    assert (len(character.joints), round(character.mass, 2)) == (14, 3.67)
    assert load(scene.replace("<mujoco>", '<mujoco model="scene">'), "scene.xml")[0].name == "biped"


def test_what_an_exporter_left_at_zero_is_scaled_to_the_robot_and_named(load):
    text = re.sub(r'(effort|velocity|lower|upper)="[^"]*"', r'\1="0"', URDF)
    character, said = load(re.sub(r"<inertial>.*?</inertial>", "", text, flags=re.DOTALL))
    for note in ("The mass of torso", "The range of left_hip_yaw", "peak_torque, kp"):
        assert f"unknown: {note}" in said
    hold = character.mass * 9.81 * character.standing_height
    assert 0.3 * hold < character.legs.max_torque[3] < hold


def test_limits_that_stand_for_none_are_taken_as_missing(load):
    text = re.sub(r'lower="[^"]*" upper="[^"]*"', 'lower="-1e+16" upper="1e+16"', URDF)
    _, said = load(text.replace('velocity="20"', 'velocity="inf"'))
    assert "unknown: The range of left_hip_yaw" in said
    assert "top_speed of every joint" in said


@pytest.mark.parametrize(("effort", "words"), [("0.5", "too little"), ("1000", "far more")])
def test_an_exporter_s_default_torque_is_doubted(load, effort, words):
    character, said = load(re.sub(r'effort="[^"]*"', f'effort="{effort}"', URDF))
    assert words in said
    assert character.legs.max_torque.min() > 5
    assert "exporter's default" not in load(URDF)[1]


def test_an_inertia_larger_than_the_whole_robot_could_hold_is_mended(load):
    character, said = load(re.sub(r'(ixx|iyy|izz)="[^"]*"', r'\1="10"', URDF))
    assert "Inertia, missing or impossible, from the shape of torso" in said
    assert character.model.body_inertia.max() < 0.1


def test_a_xacro_finds_its_own_package_and_those_beside_it_with_no_ros(load, tmp_path):
    for name in ("top", "parts"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "package.xml").write_text(f"<package><name>{name}</name></package>")
    (tmp_path / "parts/body.xacro").write_text(XACRO.replace('"20"', '"${2 * speed}"'))
    opening = XACRO.splitlines()[0]
    speed = '<xacro:property name="speed" value="$(arg speed)"/>'
    (tmp_path / "top/speed.xacro").write_text(f"{opening}{speed}</robot>")
    files = ("$(find top)/speed.xacro", "$(find parts)/body.xacro")
    text = opening + "".join(f'<xacro:include filename="{file}"/>' for file in files) + "</robot>"
    character, _ = load(text.encode("utf-16"), "top/urdf/a.xacro", arguments={"speed": "8"})
    assert set(character.joints.max_speed) == {16}
    with pytest.raises(OlafError, match=r"speed.*--arg"):
        load(text, "top/urdf/a.xacro")


def test_a_robot_that_names_its_scene_s_floor_imports_alone(load):
    text = MJCF.replace("<geom ", '<geom name="trunk" ', 1)
    pair = '<contact><pair geom1="trunk" geom2="floor"/><exclude body1="torso" body2="table"/>'
    assert len(load(text.replace("</mujoco>", f"{pair}</contact></mujoco>"))[0].joints) == 14


def test_a_stated_armature_is_kept_or_its_change_is_explained(load):
    joint = '<default><joint armature="0.002" frictionloss="0.4"/></default><worldbody>'
    character, said = load(MJCF.replace("<worldbody>", joint))
    assert character.file.actuator_of("left_hip_pitch").armature == 0.002
    assert character.file.actuator_of("left_ankle_roll").armature == 0.01
    assert re.search("changed: Raised the armature of .*left_ankle_roll.* friction", said)
    assert not re.search("unknown: .*armature", said)


def test_ranges_in_degrees_are_converted(load):
    def degrees(found):
        return f'{found[1]}="{np.degrees(float(found[2])):.4f}"'

    character, said = load(re.sub(r'(lower|upper)="([^"]*)"', degrees, URDF))
    np.testing.assert_allclose(character.joints.upper, load(URDF)[0].joints.upper, atol=1e-5)
    assert "changed: Converted ranges from degrees" in said


@pytest.mark.parametrize("truthful", [True, False])
def test_collada_s_up_axis_is_obeyed_unless_the_link_belies_it(load, tmp_path, truthful):
    foot = trimesh.creation.box([0.12, 0.03, 0.06] if truthful else [0.12, 0.06, 0.03])
    text = foot.export(file_type="dae").decode()
    (tmp_path / "foot.dae").write_text(re.sub(r"\w_UP", "Y_UP", text))
    mesh = '<geometry><mesh filename="foot.dae"/></geometry>'
    both = rf"<collision>(\s*<origin[^>]*>)\s*<geometry>\s*{FOOT}\s*</geometry>"
    box = '<geometry><box size="0.12 0.06 0.03"/></geometry>'
    character, said = load(re.sub(both, rf"<visual>\1{box}</visual><collision>\1{mesh}", URDF))
    size = character.model.geom("left_sole").size
    np.testing.assert_allclose(size, [0.06, 0.03, 0.015], atol=1e-5)
    assert ("Turned Collada" if truthful else "Ignored Collada") in said


def test_a_rounded_pad_is_a_sole_of_its_whole_width(load, tmp_path):
    layers = ((0.015, -0.015), (0.024, -0.012), (0.03, -0.007), (0.03, 0.015))
    corners = [[x, sign * y, z] for x in (-0.06, 0.06) for sign in (1, -1) for y, z in layers]
    trimesh.convex.convex_hull(corners).export(tmp_path / "pad.stl")
    character, _ = load(URDF.replace(FOOT, '<mesh filename="pad.stl"/>'))
    np.testing.assert_allclose(character.model.geom("left_sole").size[:2], [0.06, 0.03])


@pytest.mark.parametrize("text", [URDF, MJCF], ids=["urdf", "mjcf"])
def test_a_file_saved_on_windows_reads_the_same(load, text):
    saved = f'<?xml version="1.0" encoding="UTF-16"?>\n<!-- a -- b -->{text}'.replace("\n", "\r\n")
    if text is URDF:
        saved = re.sub(r"(?<=\d)\.(?=\d)", ",", saved)
    assert load(saved.encode("utf-16"))[0].file == load(text)[0].file


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (XACRO.replace("<link", '<xacro:include filename="gone"/><link', 1), "xacro.*gone"),
        (XACRO.replace('effort="', 'effort="${a}', 1), "xacro.*'a' is not defined"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><robot/>', "entities"),
        ("<sdf/>", "is <sdf>"),
        ("", "not readable"),
        (URDF[:900], "not readable.*line"),
        ("<robot/>", "no links"),
        ("<mujoco/>", "0 bodies"),
        (MJCF.replace("<freejoint", "<frejoint"), "frejoint"),
        (URDF.replace('child link="head"', 'child link="haed"'), "did you mean 'head'"),
        (URDF.replace('child link="head"', 'child link="left_foot"'), "close a loop"),
        (URDF.replace('name="head"', 'name="torso"'), "two links are named 'torso'"),
        (URDF.replace('mass value="', 'mass value="nan', 1), "link 'torso': mass value"),
        (URDF.replace('mass value="', 'mass value="999', 1), "kilograms"),
        (URDF.replace('xyz="0 0 -0.15"', 'xyz="0 0 -150"'), "metres"),
        (URDF.replace('"revolute"', '"fixed"'), "no driven hinge"),
        (URDF.replace('upper="2.4"', 'upper="-2.4"'), "above its upper limit"),
        (URDF.replace('"neck_yaw"', '"Neck_Pitch"'), "differ only in case"),
        (re.sub(r'<motor joint="\w+_ankle_pitch"[^>]*>', "", MJCF), "passive joints: left_ankle"),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_mistake_is_named_with_the_file(load, text, message):
    with pytest.raises(OlafError, match=rf"robot\.xml: .*{message}"):
        load(text)


def test_a_simplified_mesh_is_lighter_and_keeps_its_shape():
    ball = trimesh.creation.icosphere(4)
    light = trimesh.Trimesh(*simplify(ball.vertices, ball.faces, 0.2))
    assert len(light.faces) < len(ball.faces) / 4
    assert light.volume == pytest.approx(ball.volume, rel=0.05)

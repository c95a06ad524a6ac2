"""`--servo`, gears, and the wiring that follows from them."""

import re

import pytest

from olaf_cli.main import main
from olaf_core.errors import OlafError
from olaf_core.placeholders import placeholders_of
from olaf_description.catalogue import catalogue, own_folder, servo_name
from olaf_hardware.protocol import load_protocol
from olaf_hardware.wiring import load_wiring
from olaf_import.bipeds import Biped

SMALL = Biped(leg=0.15, neck=("yaw",))
MJCF = SMALL.mjcf().replace("<freejoint />", '<freejoint /><site name="imu"/>')
PINION = """<body name="pinion"><joint name="drive" axis="0 0 1" range="-1 3" armature="0.001"/>
<geom size="0.004" mass="0.001"/></body>"""


def wired(character, *words):
    assert main(["wire", "--character", str(character.folder), *words]) == 0
    return load_wiring(character)


def models(bus):
    return {each.model for each in bus.actuators}


def test_each_servo_of_the_catalogue_has_a_driver():
    for name, servo in catalogue().items():
        assert name in load_protocol(servo.protocol).models


def test_a_named_servo_leaves_nothing_to_guess_and_the_wiring_follows_it(load):
    character, _ = load(MJCF, servos=["xl430 w250-t"])
    knee = character.file.joints["left_knee_pitch"]
    # The manual: 1.4 N·m and 57 rpm at 11.1 V, and a limit of 72 °C.
    assert (knee.max_torque, knee.max_speed) == (1.4, pytest.approx(5.97))
    assert knee.kd == pytest.approx(1.4 / 5.97, rel=0.01)
    assert character.file.thermal[knee.thermal].cut_off == 72
    assert not placeholders_of(character)
    wiring = wired(character)
    assert models(wiring.bus("body")) == {"XL430-W250"}
    assert wiring.battery.low == 10.5


def test_servos_of_two_kinds_get_a_bus_each_and_no_shared_battery(load, capsys):
    character, _ = load(MJCF, servos=["NECK=XL330", "sts3215-12v"])
    wiring = wired(character)
    assert [models(bus) for bus in wiring.buses.values()] == [{"STS3215-12V"}, {"XL330-M288"}]
    assert wiring.battery is None
    words = ["wire", "--character", str(character.folder), "--force", "--protocol", "unitree-go"]
    assert main(words) == 2
    assert "does not drive" in capsys.readouterr().err


def test_a_small_robot_with_no_named_servo_is_not_wired_with_the_largest(load, capsys):
    character, _ = load(MJCF)
    assert main(["wire", "--character", str(character.folder)]) == 2
    assert "--protocol" in capsys.readouterr().err
    (model,) = models(wired(character, "--protocol", "dynamixel").bus("body"))
    assert catalogue()[model].actuator.peak_torque < 1


def test_a_model_that_was_identified_at_another_voltage_gets_that_variant(load):
    text = re.sub(r'<motor (joint="\w+")[^>]*>', r'<position \1 forcerange="-.8 .8"/>', MJCF)
    text = text.replace("<worldbody>", '<default><joint damping="0.042"/></default><worldbody>')
    for asked, given in (("XL330", "XL330-M288-7.4V"), ("XL330-5V", "XL330-M288")):
        assert load(text, servos=[asked])[0].file.joints["neck_yaw"].servo == given


@pytest.mark.parametrize(
    ("servos", "message"),
    [
        (["XL330-M289"], "did you mean 'XL330-M288'"),
        (["elbow=XL330"], "'elbow' is in none of left_hip_yaw"),
        (["XL330", "XL430"], "each given for every joint"),
    ],
)
def test_a_mistaken_servo_is_named(load, servos, message):
    with pytest.raises(OlafError, match=message):
        load(MJCF, servos=servos)


def test_a_user_adds_a_servo_with_a_file(load, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    own_folder().mkdir(parents=True)
    entry = """\ufeffformat: 1
Servos:
  My-Servo:
    {protocol: dynamixel, source: our bench, voltage: 12, rated_torque: 0.5, cut_off: 75,
     actuator: {peak_torque: 2.2, corner_speed: 1, top_speed: 8, static_friction: 0.01,
                viscous_friction: 0, backlash: [0, 0.01], armature: 0.002}}
"""
    (own_folder() / "mine.yml").write_bytes(entry.replace("\n", "\r\n").encode())
    assert servo_name("my servo") == "My-Servo" and "XL330-M288" in catalogue()
    assert set(load(MJCF, servos=["myservo"])[0].joints.max_torque) == {2.2}


@pytest.mark.parametrize(
    "equality",
    [
        'joint1="neck_yaw" joint2="drive" polycoef="0 -0.5 0 0 0"',
        'joint1="drive" joint2="neck_yaw" polycoef="0 -2 0 0 0"',
    ],
)
def test_a_pinion_s_motor_drives_the_link_that_it_turns(load, equality):
    text = MJCF.replace("<freejoint />", f"<freejoint />{PINION}")
    motor = '<position joint="drive" kp="3" forcerange="-1 1"/>'
    text = re.sub(r'<motor joint="neck_yaw"[^>]*>', motor, text)
    text = text.replace("</mujoco>", f"<equality><joint {equality}/></equality></mujoco>")
    character, _ = load(text)
    assert (character.neck.names, character.show.names) == (("neck_yaw",), ())
    neck = character.file.joints["neck_yaw"]
    assert (neck.ratio, neck.max_torque, neck.kp) == (2, 2, 12)
    assert character.neck.actuators[0].armature == 0.004
    assert (character.neck.lower[0], character.neck.upper[0]) == (-0.7, 0.5)
    named = load(text, servos=["XC430"])[0].file.joints["neck_yaw"]
    assert (named.ratio, named.max_torque, named.max_speed) == (2, 3.8, pytest.approx(3.665))


def test_a_leg_joint_that_mimics_a_pinion_is_geared(load):
    pinion = """<link name="pinion"><inertial><mass value="0.001"/></inertial></link>
    <joint name="drive" type="continuous"><parent link="torso"/><child link="pinion"/>
    <limit effort="0.4" velocity="30"/></joint>"""
    mimic = r'\g<0><mimic joint="drive" multiplier="0.25"/>'
    text = re.sub(r'<joint name="left_hip_yaw"[^>]*>', mimic, SMALL.urdf())
    character, said = load(text.replace("</robot>", f"{pinion}</robot>"))
    hip = character.file.joints["left_hip_yaw"]
    assert (hip.ratio, hip.max_torque, hip.max_speed) == (4, 1.6, 7.5)
    assert not character.show.names and "linkage" not in said

import mujoco
import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.shipped import find_character
from olaf_core.urdf import to_urdf
from olaf_description import OLAF

SKATES = "skates: {radius: 0.03, wheelbase: 0.13, mass: 0.05, bearing_drag: 0.01"
SKATES += ", stroke: 0.04, period: 1.4"
TAIL = """<body name="tail" pos="-0.2 0 0"><joint name="tail" axis="0 1 0" stiffness="2"/>
<inertial pos="-0.1 0 0" mass="0.1" diaginertia="1e-4 1e-4 1e-4"/></body>"""


def olaf_with(folder, keys, part=""):
    text = (OLAF / "character.yaml").read_text().replace("left: [-0.15, 0.15]", "left: [0, 0]")
    (folder / "character.yaml").write_text(f"{text}\n{keys}\n")
    imu = '<site name="imu_link"'
    (folder / "model.xml").write_text((OLAF / "model.xml").read_text().replace(imu, part + imu))
    return load_character(folder)


def test_the_sole_runs_from_the_first_wheels_contact_to_the_lasts(tmp_path):
    skater = olaf_with(tmp_path, SKATES + ", wheels: 3}")
    data, plain = skater.zero_pose(), load_character(OLAF).zero_pose()
    wheels = np.array([data.geom(name).xpos for name in skater.wheels[0]])
    sole, half = data.geom("l_sole").xpos, skater.model.geom("l_sole").size
    assert wheels[:, 0] - sole[0] == pytest.approx([half[0], 0, -half[0]])
    assert wheels[:, 2] - 0.03 == pytest.approx([sole[2] - half[2]] * 3)
    assert sole[2] - half[2] == pytest.approx(plain.geom("l_sole").xpos[2] - 0.02 - 2 * 0.03)
    assert skater.mass == pytest.approx(14.9 + 6 * 0.05)
    assert len(skater.passive) == 6
    assert len(skater.joints) == 25


@pytest.mark.parametrize(
    ("keys", "part", "message"),
    [
        (SKATES + ", wheels: 4}", "", "4 such wheels need a wheelbase of at least 0.18 m"),
        (SKATES + ", splay: 0}", "", "skates.splay"),
        ("passive: [jaw]", "", "'jaw' also has an actuator"),
        ("passive: [tial]", TAIL, "passive: unknown joint 'tial'"),
        ("", TAIL, "'tail' must be listed once under legs, neck, show or passive"),
    ],
)
def test_a_mistake_is_named(tmp_path, keys, part, message):
    with pytest.raises(OlafError, match=message):
        olaf_with(tmp_path, keys, part)


def test_a_passive_joint_is_fixed_in_the_urdf_since_nothing_measures_it(tmp_path):
    urdf = to_urdf(olaf_with(tmp_path, "passive: [tail]", TAIL))
    assert '<joint name="tail" type="fixed">' in urdf
    assert mujoco.MjModel.from_xml_string(urdf).njnt == 25


def test_a_name_is_a_shipped_character_unless_there_is_such_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_character("skater").folder == OLAF.with_name("skater")
    assert str(find_character("nobody")) == "nobody"
    (tmp_path / "skater").mkdir()
    assert str(find_character("skater")) == "skater"


def test_the_skater_is_olaf_but_for_what_his_skates_need():
    skater, olaf = (load_character(name).file.model_dump() for name in ("skater", OLAF))
    for file in (skater, olaf):
        for name in file["legs"]["left"]["joints"] + file["legs"]["right"]["joints"]:
            del file["joints"][name]["kp"], file["joints"][name]["kd"]
        del file["commands"]["velocity"], file["commands"]["neck"]["neck_pitch"]
    differing = {key for key in olaf if olaf[key] != skater[key]}
    assert differing == {"name", "skates", "stance"}

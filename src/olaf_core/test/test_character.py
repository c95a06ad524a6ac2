import contextlib
import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.files import write_atomic
from olaf_description import OLAF

TEXT = (OLAF / "character.yaml").read_text(encoding="utf-8")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(OLAF, tmp_path / "olaf", ignore=shutil.ignore_patterns("policies"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("stance:", "stanse:", "unknown key 'stanse' (did you mean 'stance'?); valid: format"),
        ("format: 1", "format: 2\nwings: 2", "format 2 is not supported"),
        ("  left:", "\tleft:", "indent with spaces"),
        ("imu: imu_link\n", "", "imu: is missing"),
        ("imu: imu_link", "imu: gaze", "must be on the root body"),
        ("name: olaf", "name: olaf\nname: sven", "key 'name' is given twice"),
        ("name: olaf", "name: !!python/object/apply:os.getcwd []", "constructor"),
        ("model: model.xml", "model: gone.xml", "gone.xml: no such file"),
        ("peak_torque: 23.7", "peak_torque: 23,7", "not a comma"),
        ("height: 0.295", "height: 0,295", "not a comma"),
        ("peak_torque: 23.7", "peak_torque: .nan", "go_m8010_6.peak_torque"),
        ("peak_torque: 23.7", "peak_torque: 3", "above the actuator's peak"),
        ("sole: l_sole", "sole: skirt", "must be a box"),
        ("[left_hip_yaw, left_hip_roll", "[left_hip_roll, left_hip_yaw", "from hip to sole"),
        ("[neck_yaw, neck_pitch,", "[neck_pitch, neck_yaw,", "neck: from the torso"),
        ("eyebrow, jaw]", "eyebrow, jaws]", "unknown joint 'jaws' (did you mean 'jaw'?)"),
        ("eyebrow, jaw]", "eyebrow]", "'jaw' must be listed once"),
        ("  jaw: *servo\n", "", "joints.jaw: is missing"),
        ("thermal: neck,", "thermal: nek,", "unknown thermal model 'nek'"),
        ("\nthermal:", "\nmeasured: {jaws: {gain: 1}}\nthermal:", "measured: unknown joint 'jaws'"),
        ("\nthermal:", "\nmeasured: {jaw: {delay: 19}}\nthermal:", "measured.jaw.delay"),
        ("home: 0.96", "home: -0.96", "left_knee.home"),
        ("neck_pitch: [-0.6, 0.7]", "neck_pitch: [-0.6, 1.7]", "beyond the joint's range"),
        ("forward: [-0.2, 0.4]", "forward: [0.1, 0.4]", "must include 0"),
    ],
)
def test_a_mistake_gives_one_line_that_names_it(folder, old, new, message):
    assert old in TEXT
    (folder / "character.yaml").write_text(TEXT.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(OlafError) as caught:
        load_character(folder)
    assert message in str(caught.value)
    assert str(folder) in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them_read_the_same(folder, encoding):
    text = (
        TEXT.replace("0.0043", "43e-4")
        .replace("stance:", "Stance:")
        .replace("imu: ", "imu:\xa0")
        .replace("kp: 45", "KP: 045")
    )
    model = (OLAF / "model.xml").read_text(encoding="utf-8")
    for name, contents in (("character.yaml", text), ("model.xml", model)):
        (folder / name).write_bytes(contents.replace("\n", "\r\n").encode(encoding, "replace"))
    read, clean = load_character(folder), load_character(OLAF)
    assert read.file == clean.file
    np.testing.assert_array_equal(read.model.body_pos, clean.model.body_pos)


def test_a_broken_model_is_named(folder):
    (folder / "model.xml").write_text("<mujoco><worldbody><bodi/></worldbody></mujoco>")
    with pytest.raises(OlafError, match=r"model\.xml.*bodi"):
        load_character(folder)


def test_oversized_files_are_refused(folder):
    (folder / "character.yaml").write_text("#" * 1_000_001)
    with pytest.raises(OlafError, match="limit of 1 MB"):
        load_character(folder)
    levels = [f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]" for i in range(12)]
    (folder / "character.yaml").write_text("\n".join(["a0: &a0 [1]", *levels]))
    with pytest.raises(OlafError, match="values"):
        load_character(folder)


@settings(
    max_examples=100,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.text("{}[]:,*&-!#\n 019ae.\0", max_size=6))
def test_any_damage_either_loads_whole_or_is_explained(folder, at, removed, inserted):
    damaged = TEXT[:at] + inserted + TEXT[at + removed :]
    (folder / "character.yaml").write_text(damaged, encoding="utf-8")
    with contextlib.suppress(OlafError):
        assert len(load_character(folder).joints) == 25


def test_a_failed_write_keeps_the_old_contents(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "kept"
    write_atomic(path, b"old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OlafError, match="No space left"):
        write_atomic(path, b"new")
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("kept", b"old")]

import shutil

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_policy.policy import load_policies


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(OLAF, tmp_path / "olaf")


def test_the_shipped_policies_fit_and_say_how_they_were_made():
    for kind, policy in load_policies(load_character(OLAF)).items():
        made = policy.metadata.provenance
        assert all(command.startswith("olaf train ") for command in made.commands)
        assert made.commands[-1].startswith((f"olaf train {kind}", "olaf train all"))
        assert made.minutes > 1
        assert made.steps > 1e6


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "character.yaml",
            "kp: 45",
            "kp: 30",
            "kp of left_hip_yaw is 45.0 in the policy, but 30.0",
        ),
        ("character.yaml", "[-0.2, 0.4]", "[-0.2, 0.5]", "command_ranges of forward"),
        ("character.yaml", "width: 0.17", "width: 0.2", "stance of width"),
        ("model.xml", 'range="0.05 2.4"', 'range="0.05 2"', "joint_ranges of left_knee"),
        (
            "gaits/heel_toe.yaml",
            "splay: 0.03",
            "splay: 0.1",
            "walk.onnx does not fit olaf: gait_hash",
        ),
    ],
)
def test_a_changed_character_is_refused_by_the_name_of_the_change(folder, file, old, new, message):
    text = (folder / file).read_text(encoding="utf-8")
    assert old in text
    (folder / file).write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(OlafError, match=message):
        load_policies(load_character(folder))


def test_comments_and_sample_names_are_no_change(folder):
    gait = folder / "gaits/heel_toe.yaml"
    gait.write_text("# mine\n" + gait.read_text().replace("fast_back", "retreat"))
    assert set(load_policies(load_character(folder))) == {"stand", "walk", "recover", "clip"}


def with_other_weights(data):
    middle = len(data) // 2
    return data[:middle] + np.zeros(8000, dtype=np.float32).tobytes() + data[middle + 32000 :]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:1000], "not a readable policy"),
        (lambda data: b"", "not a readable policy"),
        (lambda data: data.replace(b"\x04olaf", b"\x04sven"), "has no contract"),
        (lambda data: data.replace(b'"format":1', b'"format":7'), "format 7 is not supported"),
        (lambda data: (OLAF / "policies/stand.onnx").read_bytes(), "kind is stand in the policy"),
        (with_other_weights, "does not give its own sample output"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(tmp_path, damage, message):
    (tmp_path / "walk.onnx").write_bytes(damage((OLAF / "policies/walk.onnx").read_bytes()))
    with pytest.raises(OlafError, match=f"walk.onnx.*{message}"):
        load_policies(load_character(OLAF), tmp_path)


def test_missing_files_are_named(folder, tmp_path):
    with pytest.raises(OlafError, match="typo: found no stand"):
        load_policies(load_character(OLAF), tmp_path / "typo")
    (folder / "policies/walk.onnx").unlink()
    with pytest.raises(OlafError, match=r"walk\.onnx: no such file.*olaf train walk"):
        load_policies(load_character(folder))

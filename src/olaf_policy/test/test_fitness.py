"""Which changes to a character keep a real robot from being armed with its old policies."""

import re
import shutil

import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_policy.dynamics import COSTUME
from olaf_policy.fitness import objections, trained_on
from olaf_policy.gaits import check_policies
from olaf_policy.policy import load_policies, open_network

BACKPACK = '<body><inertial pos="-0.2 0 0" mass="0.5" diaginertia="1e-3 1e-3 1e-3"/></body>'


def changed(tmp_path, name, pattern, new):
    folder = shutil.copytree(OLAF, tmp_path / "olaf")
    text, count = re.subn(pattern, new, (folder / name).read_text(encoding="utf-8"))
    assert count
    (folder / name).write_text(text, encoding="utf-8")
    return load_character(folder)


def added(line):
    return "character.yaml", "armature: 0.0043", f"armature: 0.0043\n    {line}"


def masses(factor):
    return "model.xml", r'mass="([\d.]+)"', lambda match: f'mass="{factor * float(match[1])}"'


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (added("delay: 0.008"), "delay of left_hip_yaw went from 0 to 0.008 s (and 14 more)"),
        (added("gain: 0.85"), "gain of"),
        (added("damping_gain: 1.2"), "damping_gain of"),
        (("character.yaml", r"\Z", "measured: {right_knee: {delay: 0.02}}"), "delay of right_knee"),
        (("character.yaml", "friction: 0.15", "friction: 0.3"), "static_friction of"),
        (("character.yaml", "friction: 0.016", "friction: 0.16"), "viscous_friction of"),
        (("character.yaml", r"0\.005\]", "0.03]"), "backlash of"),
        (("character.yaml", "armature: 0.0043", "armature: 0.006"), "armature of"),
        (("character.yaml", "top_speed: 28.8", "top_speed: 15"), "top_speed of"),
        (("character.yaml", "max_torque: 20", "max_torque: 5"), "max_torque of"),
        (("character.yaml", "max_speed: 20", "max_speed: 4"), "max_speed of"),
        (masses(1.15), "mass of the robot went from 14.9 to 17.1 kg"),
        (masses(0.8), "mass of the robot"),
        (
            ("model.xml", "</body>\\s*</worldbody>", BACKPACK + r"\g<0>"),
            "centre of mass in x of the torso",
        ),
    ],
)
def test_a_material_change_is_named_and_the_policies_still_load(tmp_path, edit, named):
    character = changed(tmp_path, *edit)
    walk, stand, recover, clip = objections(character, load_policies(character))
    assert all(named in each for each in (walk, stand, recover, clip))
    assert f"--from {character.folder}/policies/walk.onnx" in walk


@pytest.mark.parametrize(
    "edit",
    [
        added("delay: 0.004\n    gain: 0.9"),
        masses(1.08),
        ("character.yaml", "friction: 0.15", "friction: 0.2"),
        ("character.yaml", "armature: 0.0058", "armature: 0.05"),  # of the show functions
        ("character.yaml", "go_m8010_6", "renamed"),
    ],
)
def test_a_change_that_training_covers_is_no_objection(tmp_path, edit):
    character = changed(tmp_path, *edit)
    assert objections(character, load_policies(character)) == []


def test_a_launch_warns_of_a_stale_policy_and_goes_on(tmp_path, capsys):
    check_policies(load_character(OLAF))
    assert not capsys.readouterr().err
    check_policies(changed(tmp_path, *added("gain: 0.6")))
    assert "walk.onnx is stale" in capsys.readouterr().err


def test_every_shipped_policy_learnt_the_same_olaf_which_older_files_are_held_to():
    stored = [open_network(path)[1] for path in OLAF.glob("policies/**/*.onnx")]
    assert len(stored) > 2
    for metadata in stored:
        older, made = metadata.contract.model_copy(update={"dynamics": None}), metadata.provenance
        without_costume = {k: v for k, v in metadata.contract.dynamics.items() if k not in COSTUME}
        assert trained_on(older, made) == without_costume
    own = made.model_copy(update={"commands": ("olaf train all --character=mine",)})
    assert trained_on(older, own) is None

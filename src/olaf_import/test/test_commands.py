"""`olaf import` and `olaf check`, and what the stack makes of their folder."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from olaf_cli.main import main
from olaf_commissioning.doctor.files import check_placeholders
from olaf_core.character import load_character
from olaf_core.placeholders import placeholders_of
from olaf_core.signals import Command
from olaf_import.bipeds import Biped
from olaf_import.picture import COLOURS
from olaf_policy.contract import contract_for
from olaf_policy.reference import Motions
from olaf_policy.tracker import Tracker
from olaf_sim.robot import SimulatedRobot

SMALL = Biped(leg=0.2, ankle=("pitch",), neck=(), turned=(np.pi / 2, 0, 0), scrambled=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    model = SMALL.write(tmp_path_factory.mktemp("import") / "small.urdf")
    assert main(["import", str(model), "--out", str(model.parent / "small"), "--up", "-Y"]) == 0
    return model.parent / "small"


def edited(folder, tmp_path, name, old, new):
    copy = shutil.copytree(folder, tmp_path / "edited")
    text = (copy / name).read_text()
    assert old in text
    (copy / name).write_text(text.replace(old, new))
    return copy


def test_a_fresh_import_passes_its_check(folder, capsys):
    assert main(["check", str(folder)]) == 0
    said = capsys.readouterr().out
    assert "Within range, speed and torque" in said
    assert re.search(r"rests on values that are guessed.*kp", said, re.DOTALL)


def test_the_picture_marks_soles_legs_and_imu_but_no_neck_that_he_lacks(folder):
    with Image.open(folder / "import.png") as picture:
        views = np.array(picture)[:480]  # without the key
    rows = {role: np.nonzero((views == colour).all(-1))[0] for role, colour in COLOURS.items()}
    assert not len(rows["neck"])
    heights = [rows[role].max() for role in ("IMU and its axes", "left leg", "soles")]
    assert heights == sorted(heights)


def test_slow_motors_get_commands_that_they_can_follow_and_are_told_so(tmp_path, capsys):
    model = tmp_path / "weak.urdf"
    model.write_text(SMALL.urdf().replace('velocity="20"', 'velocity="7"'))
    assert main(["import", str(model), "--out", str(tmp_path / "weak"), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["passed"]
    assert any(re.match("Narrowed .* motors", note) for note in report["guessed"])
    assert load_character(tmp_path / "weak").commands.velocity[0, 1] > 0.1


@pytest.mark.parametrize("cleared", ["placeholders: []\n", "placeholders:\n"])
def test_placeholders_fail_the_doctor_until_they_are_cleared(folder, tmp_path, cleared):
    (finding,) = check_placeholders(load_character(folder))
    assert finding.status == "failed"
    assert "Backlash" in finding.detail and "placeholders: []" in finding.remedy
    text = (folder / "character.yaml").read_text()
    listing = re.search(r"^placeholders:.*\n([ -].*\n)*", text, re.M)[0]
    mine = edited(folder, tmp_path, "character.yaml", listing, cleared)
    assert not list(check_placeholders(load_character(mine)))


def test_an_import_of_the_last_release_is_known_by_its_comment_or_its_values(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "release_0_1", tmp_path / "old")
    file = folder / "character.yaml"
    text = file.read_text()
    assert placeholders_of(load_character(folder))[-1].endswith("finds the heating from a log.")
    file.write_text(re.sub(r"^#.*\n", "", text, flags=re.M))
    assert placeholders_of(load_character(folder)) == ("The backlash or the heating of motor_1.",)
    file.write_text(text + "placeholders: []\n")
    assert not placeholders_of(load_character(folder))


@pytest.mark.parametrize(
    ("name", "old", "new", "limit"),
    [
        ("character.yaml", "max_speed: 20.0", "max_speed: 2", "speed"),
        ("character.yaml", "max_torque: 1.65", "max_torque: 0.2", "torque"),
        ("model.xml", 'range="-0.7 0.7"', 'range="-0.05 0.05"', "range"),
    ],
)
def test_the_check_names_the_limit_that_is_exceeded(
    folder, tmp_path, capsys, name, old, new, limit
):
    assert main(["check", str(edited(folder, tmp_path, name, old, new)), "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert {kind for joint in report["walking"]["joints"] for kind in joint["exceeded"]} == {limit}
    assert report["trainable"] == (limit != "range")


def first_cycle(character):
    """With no policy: how high each foot lifts, and the joints' mean error."""
    motions, robot = Motions(character), SimulatedRobot(character, count=4)
    tracker, command = Tracker(motions, 4), Command.still(character, 4)
    robot.reset(motions.standing.pose(command.torso, command.neck))
    command.walk[:] = True
    tracker.reset(np.arange(4), command)
    lifts, errors = [], []
    for _ in range(25):
        tracker.sense(robot.measure(), command)
        errors.append(np.abs(robot.position - tracker.reference.pose.joints))
        robot.step(tracker.targets(np.zeros((4, len(character.body)))))
        lifts.append(robot.physics.corner_heights.min(-1))
    assert (robot.torso().position[:, 2] > 0.9 * character.standing_height).all()
    return np.max(lifts, axis=0).mean(0), np.mean(errors)


def test_geared_servos_follow_the_first_gait_better_with_its_feedforward(
    folder, tmp_path, monkeypatch
):
    monkeypatch.setattr("olaf_motion.gait._CELLS", (1, 1, 1))
    geared = edited(
        folder, tmp_path / "a", "character.yaml", "armature: 0.00041", "armature: 0.004"
    )
    plain = edited(geared, tmp_path / "b", "character.yaml", "feedforward: dynamics", "")
    characters = [load_character(each) for each in (geared, plain)]
    (lifts, error), (_, plain_error) = map(first_cycle, characters)
    assert (lifts > 0.005).all()
    assert error < 0.8 * plain_error
    assert len({contract_for(each, "walk").gait_hash for each in characters}) == 2


def test_an_untrained_character_is_told_how_to_train(folder, capsys):
    assert main(["sim", "--headless", "--character", str(folder)]) == 2
    assert f"olaf train all --character {folder}" in capsys.readouterr().err


def test_a_second_import_loses_no_edit_and_no_policy(folder, tmp_path, capsys, unfitted):
    mine = edited(folder, tmp_path, "character.yaml", "name: biped", "name: mine")
    (mine / "policies").mkdir()
    (mine / "policies/walk.onnx").write_text("hours")
    again = ["import", str(folder.with_suffix(".urdf")), "--out", str(mine), "--name", "no: #1"]
    assert main(again) == 2
    assert "--force" in capsys.readouterr().err
    assert load_character(mine).name == "mine"
    main([*again, "--force", "--json"])
    assert json.loads(capsys.readouterr().out)["backup"] == str(mine / "before_import_1")
    assert load_character(mine).name == "no: #1"
    assert "name: mine" in (mine / "before_import_1/character.yaml").read_text()
    assert (mine / "policies/walk.onnx").read_text() == "hours"


def test_a_refused_model_leaves_no_folder(tmp_path, capsys):
    model = Biped(hip=("pitch",)).write(tmp_path / "stiff.xml")
    assert main(["import", str(model), "--out", str(tmp_path / "out")]) == 2
    assert "five or six" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [model]


def test_motors_that_cannot_carry_him_are_not_said_to_lag(folder, tmp_path, capsys):
    weak = edited(folder, tmp_path, "character.yaml", "max_torque: 1.65", "max_torque: 0.1")
    assert main(["check", str(weak)]) == 1
    assert "unlikely to make it walk" in capsys.readouterr().out

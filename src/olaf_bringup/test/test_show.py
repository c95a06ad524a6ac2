"""`olaf show`, as a builder runs it."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sensor_msgs.msg import JointState

from olaf_bringup.cli import main
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_msgs.msg import JointTargets, ShowPose
from olaf_show.controller import ShowController
from olaf_show.jaw import load_feedforward


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(OLAF, tmp_path / "olaf")


def change_geometry(folder, old, new):
    text = (folder / "show.yaml").read_text(encoding="utf-8")
    assert old in text
    (folder / "show.yaml").write_text(text.replace(old, new), encoding="utf-8")


def test_new_geometry_is_refused_until_it_is_fitted(folder, capsys):
    change_geometry(folder, "[-0.051, 0.014]", "[-0.05, 0.03]")
    assert main(["sim", "--headless", "--character", str(folder)]) == 2
    assert "stale for eye_pitch," in capsys.readouterr().err

    assert main(["show", "fit", "--character", str(folder), "--json"]) == 0
    assert 0 < json.loads(capsys.readouterr().out)["maps"]["eye_pitch"]["worst_error_deg"] < 1
    character = load_character(folder)
    targets = ShowController(character).targets(np.full((1, len(character.show)), 0.4))
    # A crank twice as long as the rocker turns half as far.
    assert targets.position[0, character.show.names.index("eye_pitch")] == pytest.approx(
        0.2, abs=0.02
    )


def test_a_poor_map_is_pointed_out_and_a_higher_degree_mends_it(folder, capsys):
    change_geometry(folder, "[-0.051, 0.014]", "[-0.055, 0.01]")
    assert main(["show", "fit", "--character", str(folder)]) == 0
    assert "eye_pitch is off by more than 1°; raise its degree" in capsys.readouterr().err
    change_geometry(folder, "[-0.055, 0.01]", "[-0.055, 0.01], degree: 4")
    assert main(["show", "fit", "--character", str(folder)]) == 0
    assert capsys.readouterr().err == ""


def test_a_singular_range_is_refused_and_the_maps_are_kept(folder, capsys):
    change_geometry(folder, "[-0.051, 0.014]", "[-0.051, 0.004]")
    assert main(["show", "fit", "--character", str(folder)]) == 2
    assert "eye_pitch: the range [-0.45, 0.45] meets a singularity" in capsys.readouterr().err
    assert (folder / "show_maps.yaml").read_bytes() == (OLAF / "show_maps.yaml").read_bytes()


def test_calibration_finds_a_new_costume_and_the_robot_uses_it_at_once(folder, simulate, operate):
    change_geometry(folder, "  upper:", "  # upper:")
    change_geometry(folder, "  fabric:", "  fabric: [[-1, -0.2], [1, 1.2]]  #")  # 0.5 + 0.7 q

    def calibrate():
        words = ["show", "calibrate-jaw", "--cycles", "1", "--wait", "100", "--json"]
        command = [sys.executable, "-m", "olaf_bringup", *words]
        return subprocess.run(command, capture_output=True, text=True)

    with simulate("--character", str(folder)) as simulation:
        robot = operate(simulation)
        done = calibrate()
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["in_use"]
        fit, angles = load_feedforward(folder, "jaw"), np.linspace(0, 0.55, 5)
        np.testing.assert_allclose(fit.torque(angles), 0.5 + 0.7 * angles, atol=0.08)

        topics = {"show_pose": ShowPose, "show/targets": JointTargets, "joint_states": JointState}
        heard = [robot.probe.listen(kind, topic) for topic, kind in topics.items()]
        robot.spend(0.5)
        robot.wait(lambda: all(heard))
        asked, target, angle = (m[-1].position[m[-1].name.index("jaw")] for m in heard)
        assert target > asked + 0.06  # the shipped fit gives 0.02
        assert angle == pytest.approx(asked, abs=0.03)

        assert robot.call("estop").success
        refused = calibrate()
        assert refused.returncode == 2
        assert "the mode is fault (emergency stop); nothing was stored" in refused.stderr
        assert load_feedforward(folder, "jaw") == fit

"""`--controller dcm`, through the nodes and through the drivers."""

import json
import shutil

import pytest

from olaf_cli.main import main
from olaf_description import OLAF

pytestmark = pytest.mark.slow


def walks_and_stops(robot):
    start = robot.position.x
    assert robot.reaches(lambda: robot.position.x > start + 0.3, 8, robot.holding(forward=0.2))
    assert robot.becomes("standing", within=5), robot.status


def test_a_character_with_no_policies_walks_and_its_recording_replays(
    simulate, operate, tmp_path, capsys
):
    others = shutil.ignore_patterns("policies", "bouncy.*", "sneaky.*", "flat_feet.*")
    folder, recording = shutil.copytree(OLAF, tmp_path / "olaf", ignore=others), tmp_path / "a.mcap"
    options = "--character", str(folder), "--controller", "dcm", "--record", str(recording)
    with simulate("--lockstep", *options) as simulation:
        robot = operate(simulation)
        assert robot.becomes("standing", within=30)
        robot.catch_up()
        walks_and_stops(robot)
    capsys.readouterr()
    assert main(["replay", str(recording), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["targets"]["body/targets"]["compared"] > 100

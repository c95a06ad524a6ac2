"""Files that release 0.1 wrote open whole. Never regenerate them with a later version.

`my_robot` is that release's Olaf with one clip, a calibration, and small random linear policies,
so that every observation affects the targets. In `walk.mcap` he stands, nods and starts to walk,
in lockstep. `left_knee.csv` is from `olaf identify left_knee --emulate 0`.
"""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from olaf_cli.main import main
from olaf_core.character import load_character
from olaf_hardware.calibration import load_calibration
from olaf_hardware.wiring import load_wiring
from olaf_teleop.gamepad_map import load_gamepad_map

RELEASED = Path(__file__).with_name("release_0_1")
ROBOT = RELEASED / "my_robot"


def holds(loaded, stored):
    """Whether every stored value is among the loaded ones."""
    if isinstance(stored, dict):
        return all(holds(loaded[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == stored


def test_no_value_of_a_character_its_wiring_or_its_calibration_is_lost():
    character = load_character(ROBOT)
    wiring = load_wiring(character)
    calibration = load_calibration(wiring)
    documents = {
        "character": character.file,
        "wiring": wiring.file,
        "calibration": calibration,
        "gamepad": load_gamepad_map(ROBOT),
    }
    for name, document in documents.items():
        stored = yaml.safe_load((ROBOT / f"{name}.yaml").read_text(encoding="utf-8"))
        assert holds(document.model_dump(by_alias=True), stored), name
    assert calibration.joints.keys() == set(character.joints.names)


def test_a_lockstep_recording_replays_to_a_millionth(capsys):
    assert main(["replay", str(RELEASED / "walk.mcap"), "--character", str(ROBOT), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["animation_ticks"] == report["ticks"] == 40
    for result in report["targets"].values():
        assert result["compared"] == 41 and result["max_difference"] <= 1e-6
    assert not (report["changed_files"] or report["lost_messages"] or report["notes"])


def test_a_sweep_gives_the_values_that_its_rehearsal_hid(tmp_path):
    folder = shutil.copytree(ROBOT, tmp_path / "my_robot")
    source = "--recording", str(RELEASED / "left_knee.csv"), "--out", str(tmp_path)
    assert main(["identify", "left_knee", "--character", str(folder), *source]) == 0
    found = load_character(folder).file.actuator_of("left_knee")
    assert (found.delay, found.gain) == pytest.approx((0.021, 1.21), rel=0.03)

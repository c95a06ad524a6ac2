import sys

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from olaf_cli import main as cli
from olaf_core import GRAVITY
from olaf_description import OLAF
from olaf_hardware.imu.emulator import WitMotionEmulator
from olaf_hardware.imu.sample import Sample

GOALS = {"forward": [0, 0.35, 0], "to his right": [0.35, 0, 0], "back upright": [0, 0, 0]}


class Builder:
    """Tips the torso as he is told to, and says which way he sees a joint turn."""

    def __init__(self, robot, mounting, gyro_scale):
        self._robot, self._step, self.heard = robot, robot.mechanics.step, ""
        self._mounting, self._scale = Rotation.from_euler("xyz", mounting), gyro_scale
        self._tilt, self._goal, self._places = np.zeros(3), np.zeros(3), []
        robot.mechanics.step = self.step

    def step(self):
        self._step()
        period = self._robot.mechanics.period / 1e9
        rate = 4 * (self._goal - self._tilt)
        self._tilt += rate * period
        sensor = Rotation.from_rotvec(self._tilt) * self._mounting
        self._robot.buses["imu"].motion = Sample(
            tuple(sensor.as_quat(scalar_first=True)),
            tuple(self._mounting.inv().apply(rate) * self._scale),
            tuple(sensor.inv().apply([0, 0, GRAVITY])),
        )
        self._places.append(self._robot.bench.position("left_hip_yaw"))

    def write(self, text):
        self.heard += text
        for words, goal in GOALS.items():
            if words in text and "hold him" in text:
                self._goal = np.array(goal)

    def flush(self):
        pass

    def readline(self):
        if not self.heard.endswith("repeat: "):
            return "\n"
        turn = max(np.subtract(self._places, self._places[0]), key=abs)
        said_left = "front to his left" in self.heard.splitlines()[-2]
        return "Y\n" if (turn > 0) == said_left else "n\n"


@pytest.fixture
def verify(monkeypatch):
    def run(robot, *words, mounting=(0, 0, 0), gyro_scale=1):
        step, builder = robot.mechanics.step, Builder(robot, mounting, gyro_scale)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", builder)
            patch.setattr(sys, "stderr", builder)
            result = robot.run("verify", "--json", *words)
        robot.mechanics.step = step
        return result._replace(err=builder.heard)

    return run


def edit(path, change):
    document = yaml.safe_load(path.read_text())
    change(document)
    path.write_text(yaml.safe_dump(document))


@pytest.mark.parametrize("mounting", [(0, 0, np.pi), (np.pi, 0, -np.pi / 2), (0, np.pi / 2, 0)])
def test_a_wrong_mounting_is_refused_and_the_one_that_is_suggested_passes(robot, verify, mounting):
    olaf = robot()
    first = verify(olaf, "imu", mounting=mounting)
    assert (first.status, first.json["unverified"]) == (1, ["imu"])
    suggested = yaml.safe_load(first.err.rpartition(" is ")[2])
    olaf.rewire(lambda wiring: wiring["imu"].update(rotation=suggested))
    second = verify(olaf, mounting=mounting)
    assert (second.status, second.json["unverified"], olaf.mechanics.driven) == (0, [], set())


@pytest.mark.parametrize("scale", [180 / np.pi, 0.7])
def test_a_gyro_in_other_units_is_refused(robot, verify, scale):
    result = verify(robot(imu=WitMotionEmulator(None)), "imu", gyro_scale=scale)
    assert (result.status, "rad/s" in result.err) == (1, True)


@pytest.mark.parametrize("way", [1, -1], ids=["right", "reversed"])
def test_a_joint_is_recorded_only_if_it_is_seen_to_turn_as_said(robot, verify, way):
    olaf = robot("left_hip_yaw")

    def change(calibration):
        calibration["joints"]["left_hip_yaw"]["direction"] *= way
        del calibration["verified"]["directions"]["left_hip_yaw"]

    edit(olaf.calibration, change)
    result = verify(olaf)
    expected = (0, []) if way == 1 else (1, ["left_hip_yaw"])
    assert (result.status, result.json["unverified"]) == expected
    assert olaf.mechanics.driven == {"left_hip_yaw"}


def test_wire_keeps_the_file_that_it_replaces_and_leaves_the_installed_one_alone(tmp_path, capsys):
    words = ["wire", "--protocol", "dynamixel", "--force"]
    (path := tmp_path / "wiring.yaml").write_text("# mine")
    assert cli.main([*words, "--wiring", str(path)]) == 0
    (backup,) = (tmp_path / "backups").iterdir()
    assert backup.read_text() == "# mine" and str(backup) in capsys.readouterr().out
    shipped = (OLAF / "wiring.yaml").read_bytes()
    assert cli.main(words) == 2 and "--wiring FILE" in capsys.readouterr().err
    assert (OLAF / "wiring.yaml").read_bytes() == shipped

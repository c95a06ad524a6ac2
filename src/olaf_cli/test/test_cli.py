import shutil

import pytest

from olaf_cli.main import main
from olaf_description import OLAF


@pytest.fixture
def refusal(capsys, monkeypatch):
    """Runs the command, which must start nothing, and returns its one line."""
    monkeypatch.setattr("olaf_cli.sim.run_graph", lambda _: pytest.fail("it started"))
    monkeypatch.setattr("olaf_cli.robot.run_graph", lambda _: pytest.fail("it started"))

    def run(*arguments):
        assert main([str(argument) for argument in arguments]) == 2
        output = capsys.readouterr()
        assert output.out == ""
        (line,) = output.err.splitlines()
        return line

    return run


@pytest.fixture
def edited(tmp_path):
    def edit(old, new):
        file = shutil.copytree(OLAF, tmp_path / "robot") / "character.yaml"
        file.write_text(file.read_text().replace(old, new, 1))
        return file.parent

    return edit


def test_help_lists_the_commands(capsys):
    assert main([]) == 0
    assert {"sim", "train", "eval"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simm", "did you mean 'sim'"),
        ("sim --duration -1", "duration must be a positive number of seconds, found -1"),
        ("sim --duration nan", "found nan"),
        ("robot --lockstep", "lockstep applies only with emulate"),
        ("robot --emulate --corrupt 5", "corrupt must be a share from 0 to 1, found 5"),
        ("robot --emulate --bus-rate nan", "bus_rate must be from 50 to 10000 Hz"),
        ("robot --emulate --wiring absent.yaml", "absent.yaml: no such file"),
        ("sim --port 70000", "port must be from 0 to 65535"),
        ("sim --namespace my-robot", "namespace 'my-robot'"),
        ("sim --character absent", "absent: no such folder"),
        ("sim --policies absent", "absent: found no stand.onnx, walk.onnx or other policy"),
        ("sim --video film.avi", "film.avi"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(refusal, arguments, message):
    assert message in refusal(*arguments.split())


def test_a_misspelt_key_is_named(refusal, edited):
    assert "stanse" in refusal("sim", "--character", edited("stance:", "stanse:"))


def test_a_policy_that_does_not_fit_is_refused(refusal, edited):
    line = refusal("sim", "--character", edited("kp: ", "kp: 1"))
    assert "does not fit olaf: kp of left_hip_yaw" in line


def test_an_unknown_option_exits_2(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["sim", "--headles"])
    assert "--headles" in capsys.readouterr().err


def test_the_real_robot_names_each_missing_port_and_the_calibration(refusal, tmp_path):
    wiring = tmp_path / "wiring.yaml"
    wiring.write_text((OLAF / "wiring.yaml").read_text().replace("/dev/olaf", str(tmp_path)))
    (tmp_path / "neck").touch()
    line = refusal("robot", "--wiring", wiring)
    assert f"no port {tmp_path}/left_leg for bus left_leg" in line and "bus neck" not in line
    assert f"no calibration in {tmp_path}/calibration.yaml" in line and "`olaf doctor`" in line


@pytest.mark.parametrize("words", ["play yes", "say hello", "arm", "rest", "inject imu silent"])
def test_a_command_for_a_running_robot_takes_a_character_too(refusal, words):
    assert "wait" in refusal(*words.split(), "--character", "mine", "--wait", "-1")

"""`olaf sim --sim gazebo`, through the public interface."""

import pytest
from geometry_msgs.msg import Vector3

from olaf_cli.main import main


@pytest.mark.slow
def test_he_walks_in_gazebo_takes_a_push_and_is_reset(gazebo, simulate, operate):
    with simulate("--lockstep", "--sim", "gazebo") as simulation:
        robot = operate(simulation)
        push = robot.probe.publisher(Vector3, "sim/push")
        assert robot.becomes("standing")
        assert "physics by gazebo" in simulation.log
        del robot.statuses[:-1]
        robot.spend(1.5, robot.holding(forward=0.3))
        start = robot.position.x
        robot.spend(2.0, robot.holding(forward=0.3))
        assert (robot.position.x - start) / 2.0 == pytest.approx(0.3, rel=0.25)
        assert [status.mode for status in robot.statuses] == ["standing", "walking"]

        assert robot.becomes("standing", each_tick=robot.holding())
        assert robot.performs("kick")

        push.publish(Vector3(x=-3.0))
        assert robot.becomes("fault")
        robot.start_afresh()
        assert abs(robot.position.x) < 0.05
        assert robot.position.z > 0.28
    assert simulation.process.returncode == 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sim --sim gazebo", "install it with tools/install-gazebo"),
        ("eval tracking --sim gazebo", "install it with tools/install-gazebo"),
        ("sim --sim gazebo --video walk.gif", "--video always runs on MuJoCo"),
        ("robot --emulate --sim gazebo", "the emulators always run on MuJoCo"),
    ],
)
def test_where_gazebo_cannot_be_used_one_line_says_why(
    command, message, monkeypatch, tmp_path, capsys
):
    monkeypatch.setenv("OLAF_GAZEBO", str(tmp_path))
    assert main(command.split()) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line

"""A whole robot that performs on its own."""

import math
import subprocess
import sys

import pytest
from geometry_msgs.msg import Point, PointStamped, PoseArray
from std_msgs.msg import String

from olaf_autonomy.recordings import load_recordings
from olaf_bringup import planning
from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_core.errors import OlafError
from olaf_msgs.msg import AutonomyState, PuppetInput
from olaf_ros import qos


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (SimOptions(autonomous="hapy"), "did you mean 'happy'"),
        (SimOptions(autonomous="Off", area=0), "area must be a radius"),
        (SimOptions(area=3), "only with autonomous"),
        (SimOptions(visitors=-1), "visitors must be from 0 to 100"),
        (HardwareOptions(visitors=1), "only to `olaf sim`"),
        (HardwareOptions(autonomous="sad", ros2_control=True), "never run together"),
    ],
)
def test_a_mistake_is_refused_before_anything_starts(options, cause):
    with pytest.raises(OlafError, match=cause):
        options.check()


@pytest.mark.parametrize(("command", "more"), [("sim", {}), ("robot", {"emulate": "true"})])
def test_the_launch_arguments_reach_the_node(command, more, tmp_path):
    texts = {name: default for name, (default, _) in planning.launch_arguments(command).items()}
    texts |= {"autonomous": "off", "area": "3", "tf": "false"} | more
    nodes = planning.plan(command, texts, tmp_path)["graph"]["nodes"]
    (given,) = (node["parameters"] for node in nodes if node["name"] == "autonomy")
    assert (given["mood"], given["area"]) == ("off", 3.0)


@pytest.mark.slow
def test_he_faces_a_visitor_yields_to_the_operator_and_stays_stopped(simulate, operate, tmp_path):
    with simulate("--autonomous", "Default", "--flights", str(tmp_path)) as simulation:
        robot = operate(simulation)
        probe = robot.probe
        states = probe.listen(AutonomyState, "autonomy/state", qos.LATCHED)
        puppets, people = (
            probe.listen(PuppetInput, "puppet"),
            probe.listen(PoseArray, "sim/visitors"),
        )
        mood = probe.publisher(String, "autonomy/mood")
        drag = probe.publisher(PointStamped, "sim/move_visitor")
        drag.publish(PointStamped(point=Point(x=0.0, y=2.5)))
        robot.wait(lambda: people and people[-1].poses[0].position.y == 2.5)

        def faces_visitor():
            bearing = math.atan2(2.5 - robot.position.y, -robot.position.x)
            return abs(math.remainder(bearing - robot.heading, math.tau)) < 0.5

        assert robot.reaches(faces_visitor, within=15)

        robot.spend(1.0, robot.holding(forward=-0.1))
        robot.wait(lambda: robot.holding(forward=-0.1)() or puppets[-1].velocity[0] == -0.1)
        assert not puppets[-1].gaze.any()
        assert robot.reaches(lambda: puppets[-1].gaze.any(), within=8)

        assert robot.call("stop").success
        robot.wait(lambda: states and not states[-1].mood)
        assert "stopped" in states[-1].remark and robot.becomes("standing", within=5)

        command = f"-m olaf_cli autonomy record proud --minutes 0.03 --wait 100 --data {tmp_path}"
        with subprocess.Popen([sys.executable, *command.split()]) as recorder:
            robot.wait(lambda: robot.holding(turn=0.4)() or recorder.poll() is not None)
        (recording,) = load_recordings(tmp_path)["proud"]
        assert recording.walk.any() and recording.sticks[:, 2].max() == 0.5
        assert not recording.scripted and (recording.person[:, 1] > 0.3).all()

        assert robot.call("estop").success
        robot.spend(1.0)  # a mood that came with the fault would be switched off by it
        mood.publish(String(data="happy"))
        robot.wait(lambda: states[-1].mood == "happy" and "on his feet" in states[-1].remark)
        robot.spend(1.0)
        assert robot.status.mode == "fault" and not puppets[-1].walk

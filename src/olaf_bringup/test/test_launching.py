"""The launch files' side of a run. Only the last tests need `ros2 launch` itself."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from std_srvs.srv import Trigger

from olaf_bringup import interpreter, planning
from olaf_bringup.graph import robot_graph, sim_graph
from olaf_bringup.launched import LAUNCHER, Launched, list_process
from olaf_bringup.manager import sole_manager
from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_core.errors import OlafError
from olaf_msgs.msg import RobotStatus
from olaf_ros import qos

needs_launch = pytest.mark.skipif(not shutil.which("ros2"), reason="needs a ROS install")

# Ubuntu's own are missing or too old.
WITHOUT_OUR_DEPENDENCIES = """
import sys
from unittest.mock import MagicMock
sys.modules |= dict.fromkeys("pydantic mujoco onnxruntime scipy tyro pint ruamel rich".split())
for name in sys.argv[1:]:
    sys.modules[name] = MagicMock()
import olaf_bringup.launching, olaf_rqt.node, olaf_rqt.board
"""
UPSTREAM = """
    launch launch.action launch.actions launch.event_handlers launch.events.process
    launch.launch_context launch.launch_description launch_ros.actions launch_ros.utilities
"""


def answer(folder, command, **given):
    texts = {name: default for name, (default, _) in planning.launch_arguments(command).items()}
    planning.main(command, str(folder), json.dumps(texts | given))
    return json.loads((folder / "plan.json").read_text())


def test_what_runs_on_the_system_s_python_imports_none_of_our_dependencies():
    subprocess.run([sys.executable, "-c", WITHOUT_OUR_DEPENDENCIES, *UPSTREAM.split()], check=True)


def test_without_the_set_up_the_error_names_its_command(tmp_path, monkeypatch):
    monkeypatch.setattr(interpreter, "checkout", lambda: tmp_path)
    monkeypatch.delenv(interpreter.VARIABLE, raising=False)
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("bin/python", "installed-base", "uses-jazzy"):
        with pytest.raises(OlafError, match=f"run {tmp_path}/tools/setup"):
            interpreter.find_python()
        (tmp_path / ".venv" / name).touch()
    assert interpreter.find_python() == str(tmp_path / ".venv/bin/python")


def test_the_plan_has_the_command_s_graph_or_names_the_mistake(tmp_path):
    graph = answer(tmp_path, "sim", tf="False", namespace="/a/b")["graph"]
    assert graph["namespace"] == "/a/b"
    assert [node["name"] for node in graph["nodes"]] == [
        node.name for node in sim_graph(SimOptions()).nodes
    ]
    assert "rviz:=yes" in answer(tmp_path, "sim", rviz="yes")["error"]
    assert "only with emulate" in answer(tmp_path, "robot", seed="3")["error"]


def test_only_a_real_robot_s_view_has_a_secret():
    def secret(graph):
        return next(node.parameters["secret"] for node in graph.nodes if node.name == "console")

    assert secret(robot_graph(HardwareOptions(part="operator")))
    assert not secret(robot_graph(HardwareOptions(emulate=True)))
    assert not secret(sim_graph(SimOptions()))


def test_the_processes_are_ended_only_once_the_launcher_has_gone(tmp_path):
    launcher, node = (subprocess.Popen(["sleep", "150"]) for _ in range(2))
    try:
        for name, process in {LAUNCHER: launcher, "policy": node}.items():
            list_process(tmp_path / "list", name, process.pid)
        launched = Launched(str(tmp_path / "list"))
        launched.end_orphans()
        assert not launched.orphaned and not launched.death("policy")
        launcher.kill()
        os.waitid(os.P_PID, launcher.pid, os.WEXITED | os.WNOWAIT)  # dead, and not yet reaped
        launched.end_orphans()
        assert node.wait() == -signal.SIGTERM and launched.death("policy")
    finally:
        for process in (launcher, node):
            process.kill()
            process.wait()


@contextmanager
def ros2_launch(log, *arguments):
    with log.open("w") as stream:
        process = subprocess.Popen(
            ["ros2", "launch", *arguments], stdout=stream, stderr=stream, start_new_session=True
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def group(leader):
    """The living processes of a process group."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, own = path.read_text().rpartition(")")[2].split()[:3]
            found += [int(path.parent.name)] * (int(own) == leader and state != "Z")
    return found


@needs_launch
def test_in_a_pushed_namespace_he_sits_down_when_the_terminal_closes(make_probe, tmp_path):
    (tmp_path / "mine.launch.xml").write_text("""
        <launch><group><push-ros-namespace namespace="stage"/>
          <include file="$(find-pkg-share olaf_bringup)/launch/robot.launch.py"/>
        </group></launch>""")
    words = [str(tmp_path / "mine.launch.xml"), "emulate:=true", "headless:=true"]
    words += ["lockstep:=true", "bus_rate:=100", "namespace:=left"]
    probe = make_probe("/stage/left")
    statuses = probe.listen(RobotStatus, "status", qos.LATCHED)
    with ros2_launch(tmp_path / "log", *words) as launch:
        probe.until(lambda: "all nodes are up" in (tmp_path / "log").read_text())
        probe.until(lambda: probe.call(Trigger, "arm").success)
        probe.until(lambda: statuses and statuses[-1].mode == "standing")
        os.killpg(launch.pid, signal.SIGHUP)
        probe.until(lambda: not group(launch.pid))
    modes = list(dict.fromkeys(status.mode for status in reversed(statuses)))
    assert modes[:3] == ["off", "resting", "standing"]


@needs_launch
def test_a_launch_that_fails_names_the_cause_and_exits_with_an_error(probe, tmp_path):
    words = ("olaf_bringup", "sim.launch.py", "part:=operator", "headless:=true")
    with sole_manager(probe.node), ros2_launch(tmp_path / "log", *words) as launch:
        assert launch.wait(150) == 1 and not group(launch.pid)
    lines = (tmp_path / "log").read_text().splitlines()
    assert any("[launch]" in line and "a robot already runs" in line for line in lines)

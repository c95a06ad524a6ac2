"""The recorder as a process, with the test for its robot."""

import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rosbags.highlevel import AnyReader

from olaf_core.errors import OlafError
from olaf_msgs.msg import ActuatorStates, RobotStatus
from olaf_recording.reader import Recording
from olaf_recording.recover import recover
from olaf_ros import qos


@pytest.fixture
def start(probe, tmp_path):
    processes = []

    def started(**parameters):
        command = [
            sys.executable,
            "-c",
            "from olaf_recording.node import main; main()",
            "--ros-args",
        ]
        for name, value in (parameters | {"flights": tmp_path / "flights"}).items():
            command += ["-p", f"{name}:={value}"]
        processes.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        states = probe.node.create_publisher(ActuatorStates, "body/states", 1000)
        status = probe.node.create_publisher(RobotStatus, "status", qos.LATCHED)
        change = probe.node.create_client(ChangeState, "recorder/change_state")
        probe.until(change.service_is_ready)
        change.call_async(ChangeState.Request(transition=Transition(label="configure")))
        probe.until(lambda: states.get_subscription_count() and status.get_subscription_count())
        active = change.call_async(ChangeState.Request(transition=Transition(label="activate")))
        probe.until(active.done)
        return processes[-1], states, status

    yield started
    for process in processes:
        with process:
            process.kill()


def count(path):
    with suppress(OlafError):
        return len(list(Recording(path).entries(["body/states"])))


def count_by_rosbags(path):
    with AnyReader([path]) as reader:
        return sum(connection.topic == "/body/states" for connection, _, _ in reader.messages())


def test_what_a_kill_leaves_is_read_and_can_be_indexed(start, probe, make, tmp_path):
    path = tmp_path / "a.mcap"
    process, states, _ = start(record=path)
    for tick in range(600):  # more than DDS keeps by default
        states.publish(make.states(tick / 50).data)
    probe.until(lambda: count(path) == 600)
    process.kill()
    process.wait()
    assert count_by_rosbags(path) == 600
    recording = Recording(path)
    assert list(recording.entries(["body/states"])) and not recording.complete
    assert recover(path, tmp_path / "b.mcap")["messages"] >= 600
    assert count_by_rosbags(tmp_path / "b.mcap") == 600


def test_a_failed_write_stops_the_recording_and_not_the_flights(start, probe, make, tmp_path):
    path, reports = tmp_path / "a.mcap", probe.listen(DiagnosticArray, "diagnostics")
    process, states, status = start(record=path)
    states.publish(make.states(0).data)
    probe.until(lambda: count(path))
    # The kernel then refuses to let the file grow, as it does on a full disk.
    limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (path.stat().st_size + 30, limits[1]))
    states.publish(make.states(0.02).data)
    probe.until(lambda: reports and "stopped: File too large" in str(reports[-1]))
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
    status.publish(RobotStatus(mode="fault", reason="fell"))
    (flight,) = probe.until(lambda: list(tmp_path.glob("flights/*.mcap")))
    assert count(flight) == 2 and count(path) == count_by_rosbags(path) == 1
    process.terminate()
    assert "the robot goes on" in process.communicate()[1] and process.returncode == 0


def test_the_flight_recorder_alone_is_light(start, probe):
    process, _, _ = start()
    assert "mujoco" not in Path(f"/proc/{process.pid}/maps").read_text()
    probe.until(lambda: probe.node.count_subscribers("robot_description"))  # its last
    for topic in ("joint_states", "sim/ground_truth", "cmd_vel", "joy"):
        assert not probe.node.count_subscribers(topic)
    # Fast DDS can crash if the probe is destroyed just after a peer was killed in mid-discovery.
    process.terminate()
    assert process.wait() == 0

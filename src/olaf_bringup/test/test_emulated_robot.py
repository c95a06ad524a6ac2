"""`olaf robot --emulate`: the real drivers move MuJoCo through serial bytes in noisy frames."""

import math
import re
import signal
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from olaf_msgs.msg import JointTargets
from olaf_ros.stamps import stamp_of

SEATED, UPRIGHT = 0.17, 0.295  # m
OPTIONS = ("--corrupt", "0.01", "--bus-rate", "100")  # the cost of the test grows with the rate


def inject(robot, text, each_tick=lambda: None):
    """A new client may take seconds to be found, and he stands if `cmd_vel` is silent meanwhile."""
    client = robot.probe.node.create_client(SetParameters, "emulator/set_parameters")
    assert robot.reaches(client.service_is_ready, 30, each_tick)
    fault = Parameter("fault", value=text).to_parameter_msg()
    answer = client.call_async(SetParameters.Request(parameters=[fault]))
    assert robot.reaches(answer.done, 30, each_tick)
    robot.probe.node.destroy_client(client)
    return answer.result().results[0]


def angles(robot, joints, seconds, each_tick=lambda: None):
    """What `joint_states` says of each joint over some time."""
    heard, node = [], robot.probe.node
    subscription = node.create_subscription(JointState, "joint_states", heard.append, 100)
    robot.wait(lambda: heard)
    robot.spend(seconds, each_tick)
    node.destroy_subscription(subscription)
    return [[m.position[m.name.index(name)] for m in heard if name in m.name] for name in joints]


def spans(*arguments):
    return [max(history) - min(history) for history in angles(*arguments)]


def is_at(robot, height):
    q = robot.truths[-1].pose.pose.orientation
    return abs(robot.position.z - height) < 0.015 and q.x**2 + q.y**2 < 0.003


def stand_up(robot):
    assert robot.reaches(lambda: robot.call("arm").success, within=5), robot.call("arm").message
    assert robot.becomes("standing", within=8), robot.status
    assert is_at(robot, UPRIGHT)


def lose_reads(robot, walking):
    """One and then three of each motor in a leg. Noise is off there, or it could add a fourth."""
    for fault in ("corrupt 0", "drop 6", "drop 18", "corrupt 0.01"):
        assert inject(robot, f"left_leg {fault}", walking).successful
        robot.spend(0.16, walking)


def walk_two_metres(robot):
    start, walking = robot.position.x, robot.holding(forward=0.3)
    deadline = robot.time + 9
    assert robot.reaches(lambda: robot.position.x > start + 0.3, 3, walking), robot.status
    lose_reads(robot, walking)
    left = deadline - robot.time
    assert robot.reaches(lambda: robot.position.x > start + 2, left, walking), robot.status
    assert robot.status.mode == "walking"


def ride_out(robot, text, each_tick=lambda: None, cause=inject):
    """The policy's targets stop while the physics goes on, and are not made up afterwards."""
    heard, node, mode = [], robot.probe.node, robot.status.mode
    subscription = node.create_subscription(JointTargets, "body/targets", heard.append, 100)
    assert robot.reaches(lambda: heard, 30, each_tick)
    seen = len(robot.statuses)
    cause(robot, text, each_tick)
    robot.spend(1.0, each_tick)
    node.destroy_subscription(subscription)
    stamps = [stamp_of(message.header) / 1e9 for message in heard]
    missed = sum(after - before - 0.02 for before, after in pairwise(stamps))
    seconds = float(text.split()[-1])
    assert seconds - 0.07 < missed < seconds + 0.05, text
    assert {status.mode for status in robot.statuses[seen - 1 :]} == {mode}, robot.status


def by_command(robot, text, each_tick):
    command = subprocess.Popen([sys.executable, "-m", "olaf_cli", "inject", *text.split()])
    assert robot.reaches(lambda: command.poll() is not None, 60, each_tick)
    assert command.returncode == 0


def walk_through_pauses(robot):
    walking = robot.holding(forward=0.3)
    ride_out(robot, "computer pause 0.1", walking, by_command)
    ride_out(robot, "policy pause 0.12", walking)
    start = robot.position
    robot.spend(1.0, walking)
    assert math.hypot(robot.position.x - start.x, robot.position.y - start.y) > 0.2
    assert robot.status.mode == "walking"
    assert "rode out a pause" in robot.simulation.log


def be_picked_up_while_walking(robot):
    walking = robot.holding(forward=0.3)
    assert inject(robot, "torso lift", walking).successful
    assert robot.becomes("standing", within=2.5, each_tick=walking)
    assert robot.status.reason.startswith("lifted")
    robot.spend(0.6, walking)
    assert robot.position.z > UPRIGHT + 0.1
    assert max(spans(robot, ("left_knee", "right_knee"), 0.7, walking)) < 0.05
    assert inject(robot, "torso heal", walking).successful
    assert robot.reaches(lambda: not robot.status.reason, 3, robot.holding()), robot.status
    robot.spend(0.5)
    assert is_at(robot, UPRIGHT)


def wave(robot):
    ended = robot.play("wave")
    assert max(spans(robot, ("left_arm_pitch", "right_arm_pitch"), 1.5)) > 0.5
    assert robot.reaches(ended.done, within=5)
    assert ended.result().result.success


@pytest.mark.slow
def test_he_stands_up_walks_is_lifted_waves_and_sits_down(simulate, operate):
    with simulate("--emulate", "--lockstep", *OPTIONS, command="robot") as run:
        robot = operate(run)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        descriptions = robot.probe.listen(String, "robot_description", latched)
        assert "<robot" in robot.wait(lambda: descriptions)[0].data
        assert robot.status.mode == "off" and is_at(robot, SEATED)
        assert "did you mean 'left_knee'" in inject(robot, "left_kne silent").reason
        assert "did you mean 'policy'" in inject(robot, "polcy pause 0.1").reason
        assert "above 0 and up to 10" in inject(robot, "computer pause nan").reason
        answer = robot.probe.call(GetParameters, "emulator/get_parameters", names=["folder"])
        folder = Path(answer.values[0].string_value)
        assert (folder / "wiring.yaml").exists()

        stand_up(robot)
        for target in ("computer", "imu_driver"):
            ride_out(robot, f"{target} pause 0.2")
        walk_two_metres(robot)
        walk_through_pauses(robot)
        be_picked_up_while_walking(robot)
        wave(robot)
        assert robot.performs("stamp")
        assert robot.call("rest").success
        assert robot.becomes("off", within=10)
        assert is_at(robot, SEATED)

        stand_up(robot)
        run.process.send_signal(signal.SIGINT)
        robot.probe.until(lambda: run.process.poll() is not None)
        assert run.process.returncode == 0
        assert is_at(robot, SEATED)

    modes = [status.mode for status in robot.statuses]
    changes = [mode for before, mode in zip(["off", *modes], modes, strict=False) if mode != before]
    assert " ".join(changes) == (
        "arming standing walking standing walking standing resting off arming standing resting off"
    )
    corrupted, frames = map(int, re.search(r"(\d+) of (\d+) frames corrupted", run.log).groups())
    assert 0.008 < corrupted / frames < 0.012
    assert "to 100 Hz" in run.log and "Traceback" not in run.log
    assert not run.nodes() and not folder.exists()

"""The whole robot, driven from another process through the public interface alone."""

import math
import os
import signal
from xml.etree import ElementTree

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState, Joy
from std_msgs.msg import String
from std_srvs.srv import Trigger

from olaf_cli.main import main
from olaf_eval.bench.flood import RATE, flood
from olaf_ros.qos import LATCHED

NODES = 9


@pytest.fixture(scope="module")
def simulation(simulate):
    with simulate("--lockstep") as running:
        yield running


def stayed_up(robot):
    modes = {status.mode for status in robot.statuses}
    return modes <= {"standing", "walking"} and robot.position.z > 0.25


def test_he_walks_two_metres_turns_stops_and_stays_up(robot):
    odometry = robot.probe.listen(Odometry, "odom")
    assert robot.reaches(lambda: robot.position.x > 2, 15, robot.holding(forward=0.3))
    assert robot.status.mode == "walking"
    assert abs(robot.position.y) < 0.5
    assert robot.reaches(lambda: robot.heading > math.pi / 2, 8, robot.holding(turn=0.6))
    assert robot.becomes("standing", each_tick=robot.holding())

    robot.spend(1)
    stopped = robot.position
    robot.spend(3)
    assert math.dist((stopped.x, stopped.y), (robot.position.x, robot.position.y)) < 0.03
    assert stayed_up(robot)
    estimate = odometry[-1].pose.pose.position
    assert math.dist((estimate.x, estimate.y), (stopped.x, stopped.y)) < 0.5


def test_a_stamped_velocity_walks_and_silence_stands(robot):
    publisher, message = robot.probe.publisher(TwistStamped, "cmd_vel_stamped"), TwistStamped()
    message.twist.linear.x = -0.15
    assert robot.reaches(lambda: robot.position.x < -0.2, 6, lambda: publisher.publish(message))
    assert robot.becomes("standing")
    assert stayed_up(robot)


def test_non_finite_velocities_are_dropped_and_huge_ones_clamped(robot):
    robot.spend(1, robot.holding(forward=math.nan))
    robot.spend(1, robot.holding(forward=0.3, turn=math.inf))
    assert {status.mode for status in robot.statuses} == {"standing"}
    assert "cmd_vel dropped: linear.x is nan" in robot.simulation.log

    start = robot.time
    assert robot.reaches(lambda: robot.position.x > 1, 10, robot.holding(forward=1e300))
    assert 1 / (robot.time - start) < 0.5
    assert "cmd_vel clamped: linear.x from 1e+300 to 0.4 m/s" in robot.simulation.log
    assert stayed_up(robot)


def test_stop_wins_over_a_held_velocity(robot):
    forward = robot.holding(forward=0.2)
    assert robot.becomes("walking", each_tick=forward)
    robot.probe.node.create_timer(0.01, forward)  # held during the call too
    assert robot.call("stop").success
    assert robot.becomes("standing")
    assert "stopped" in robot.status.reason
    assert not robot.becomes("walking", within=0.5)


def test_stop_ends_a_dance_and_a_held_velocity_does_not_take_over(robot):
    walking = robot.holding(forward=0.2)
    assert robot.becomes("walking", each_tick=walking)
    ended = robot.play("twirl", walking)
    assert robot.reaches(lambda: robot.status.skill == "clip", 8, walking)
    robot.spend(1.0, walking)
    stop = robot.probe.node.create_client(Trigger, "stop")
    assert robot.reaches(stop.service_is_ready, 60, walking)
    stop.call_async(Trigger.Request())
    assert robot.becomes("standing", 6, walking)
    seen = len(robot.statuses)
    robot.spend(1.0, walking)
    assert {status.mode for status in robot.statuses[seen - 1 :]} == {"standing"}
    assert robot.reaches(ended.done, 5) and not ended.result().result.success


def test_a_fall_is_a_fault_that_refuses_commands_until_sim_reset(robot):
    push = robot.probe.publisher(Vector3, "sim/push")
    push.publish(Vector3(x=math.nan))
    assert not robot.becomes("fault", within=0.5)
    push.publish(Vector3(y=4.0))
    assert robot.becomes("fault")
    assert robot.status.reason.startswith("fell: ")
    assert not robot.becomes("walking", 1, robot.holding(forward=0.3))
    assert "cmd_vel refused: the mode is fault (fell: " in robot.simulation.log

    robot.start_afresh()
    assert math.hypot(robot.position.x, robot.position.y) < 0.1
    assert robot.reaches(lambda: robot.position.x > 0.3, 5, robot.holding(forward=0.2))
    assert stayed_up(robot)


def test_estop_damps_and_reset_does_not_arm_again(robot):
    assert robot.call("estop").success
    assert robot.reaches(lambda: robot.position.z < 0.25, within=3)
    assert (robot.status.mode, robot.status.reason) == ("fault", "emergency stop")
    assert robot.call("reset").success
    assert robot.becomes("off")
    assert not robot.becomes("standing", within=1)


def test_the_standard_topics_describe_him(robot):
    listen = robot.probe.listen
    joints, imu = listen(JointState, "joint_states"), listen(Imu, "imu/data")
    clock, reports = listen(Clock, "/clock"), listen(DiagnosticArray, "diagnostics")
    description = listen(String, "robot_description", LATCHED)
    expected = {"supervisor", "teleop", "animation", "policy", "thermal_monitor", "simulator"}
    expected |= {"show", "voice", "recorder"}
    robot.wait(lambda: {report.status[0].name.split(":")[0] for report in reports} == expected)
    robot.wait(lambda: joints and imu and description and len(clock) > 1)

    hinges = ElementTree.fromstring(description[0].data).findall("joint[@type='revolute']")
    assert sorted(joints[-1].name) == sorted(hinge.get("name") for hinge in hinges)
    assert len(joints[-1].position) == len(joints[-1].effort) == 25
    assert imu[-1].linear_acceleration.z == pytest.approx(9.81, abs=1)
    assert (clock[-1].clock.nanosec - clock[-2].clock.nanosec) % 10**9 == 20_000_000


def test_a_second_robot_under_the_same_names_is_refused(robot, capsys, monkeypatch):
    monkeypatch.setenv("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{message}")  # or the command's would stay
    assert main(["sim", "--headless", "--duration", "0.1"]) == 2
    assert "already runs in namespace /" in capsys.readouterr().err
    robot.spend(0.1)
    assert stayed_up(robot)


def test_a_flood_on_joy_and_cmd_vel_does_not_make_him_fall(robot):
    joy, cmd_vel = robot.probe.publisher(Joy, "joy"), robot.probe.publisher(Twist, "cmd_vel")
    messages, start, sent = flood(), robot.time, 0

    def pour():
        """1 kHz of simulated time, in a burst each tick."""
        nonlocal sent
        while sent < (robot.time - start) * RATE:
            for publisher, data in zip((joy, cmd_vel), next(messages), strict=True):
                publisher.publish(data)
            sent += 1

    robot.spend(4, pour)
    assert "walking" in {status.mode for status in robot.statuses}
    assert robot.becomes("standing", within=4)
    assert stayed_up(robot)


def test_a_dead_policy_is_named_and_ends_in_damping(robot, simulation):
    """This one must come last, since it ends the run."""
    assert len(simulation.nodes()) == NODES
    os.kill(simulation.nodes()["policy"], signal.SIGKILL)
    robot.wait(lambda: robot.status.mode == "fault")
    assert robot.status.reason == "lost control: nothing from the policy node"
    assert robot.reaches(lambda: robot.position.z < 0.25, within=3)

    simulation.process.terminate()  # ends it in order too, and the death shows in the status
    assert simulation.process.wait() == 1
    assert not simulation.nodes()
    assert "policy: no answer within 10 s" in simulation.log
    assert "policy died" in simulation.log
    assert "Traceback" not in simulation.log

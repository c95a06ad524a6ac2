"""A console process, a stand-in for the robot on the public interface, and Chromium."""

import os
import shutil
import subprocess
import sys
import time

import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, Vector3
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.action import ActionServer
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

from olaf_msgs.action import Say
from olaf_msgs.msg import RobotStatus
from olaf_ros import qos

NAMESPACE = "/second"
PATIENCE = 150  # s, only ever reached by a failing test


class Robot:
    """Records what the console asks of it. It runs only inside `until`."""

    def __init__(self, context):
        self.node = node = rclpy.create_node("robot", namespace=NAMESPACE, context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(node)
        self.twists, self.pushes, self.calls, self.figures = [], [], [], {}
        self.reports, self.gazes = 0, []
        node.create_subscription(Vector3, "cmd_gaze", self.gazes.append, 1000)
        self.voice = ActionServer(node, Say, "say", self._say)
        node.create_subscription(Twist, "cmd_vel", self._on_twist, 1000)
        node.create_subscription(Vector3, "sim/push", self.pushes.append, 10)
        node.create_subscription(DiagnosticArray, "diagnostics", self._on_report, 10)
        for name in ("stop", "estop", "confirm_pose", "arm", "rest", "reset", "cancel_animation"):
            self.offer(name)
        self._status = node.create_publisher(RobotStatus, "status", qos.LATCHED)
        self._lifecycle = node.create_client(ChangeState, "console/change_state")

    def offer(self, name):
        self.node.create_service(Trigger, name, lambda _, reply: self._answer(name, reply))

    def status(self, mode, reason="", alarm=False):
        upright = mode in ("standing", "walking")
        self._status.publish(RobotStatus(mode=mode, reason=reason, upright=upright, alarm=alarm))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            self.executor.spin_once(timeout_sec=0.05)

    def next_report(self):
        """The console's own once-a-second report shows that it has been running meanwhile."""
        seen = self.reports
        self.until(lambda: self.reports > seen)

    def change(self, *labels):
        self.until(self._lifecycle.service_is_ready)
        for label in labels:
            reply = self._lifecycle.call_async(
                ChangeState.Request(transition=Transition(label=label))
            )
            self.until(reply.done)
            assert reply.result().success

    def _on_twist(self, twist):
        self.twists.append((twist.linear.x, twist.linear.y, twist.angular.z))

    def _on_report(self, report):
        if report.status[0].name == "console: node":
            self.figures = {item.key: item.value for item in report.status[0].values}
            self.reports += 1

    def _say(self, goal):
        self.calls.append("say")
        goal.abort()
        return Say.Result(reason=f"too hoarse for {goal.request.text}")

    def _answer(self, name, reply):
        self.calls.append(name)
        reply.success, reply.message = name != "reset", "<i>as asked</i>"
        return reply


@pytest.fixture(scope="module")
def robot():
    context = rclpy.Context()
    context.init()
    robot = Robot(context)
    start = [sys.executable, "-c", "from olaf_console.node import main; main()"]
    options = ["--ros-args", "-p", "port:=0", "-p", "picture:=false", "-r", f"__ns:={NAMESPACE}"]
    console = subprocess.Popen(start + options)
    try:
        robot.change("configure", "activate")
        robot.next_report()
        yield robot
        console.terminate()
        assert console.wait(PATIENCE) == 0
    finally:
        console.kill()
        robot.executor.shutdown()
        robot.voice.destroy()
        robot.node.destroy_node()
        context.shutdown()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the playwright package")
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip(f"needs Chromium on PATH, as one of {', '.join(names)}")
    # The ROS wheels put their own libraries on this path.
    environment = {key: value for key, value in os.environ.items() if key != "LD_LIBRARY_PATH"}
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=program, env=environment, args=["--enable-unsafe-swiftshader"]
        )
        yield browser
        browser.close()

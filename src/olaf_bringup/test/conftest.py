"""`olaf sim` or `olaf robot` in a process, and an operator who knows only its public interface."""

import math
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger

from olaf_msgs.action import PlayAnimation
from olaf_msgs.msg import RobotStatus
from olaf_ros.stamps import stamp_of

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Simulation:
    def __init__(self, log, *options, command="sim"):
        self._log = log
        self._mark = f"OLAF_TEST_RUN={log}".encode()
        with log.open("w") as stream:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "olaf_cli", command, "--headless", *options],
                stdout=stream,
                stderr=stream,
                env=os.environ | {"OLAF_TEST_RUN": str(log)},
            )

    @property
    def log(self):
        return self._log.read_text()

    def nodes(self):
        """Process ids by the first 15 letters of the nodes' names."""
        found = {}
        # Not by parentage, which a killed parent would take with it.
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                pid, ours = int(folder.name), self._mark in (folder / "environ").read_bytes()
                forked = ours and b"forkserver" in (folder / "cmdline").read_bytes()
                if forked and os.getsid(pid) == pid:
                    found[(folder / "comm").read_text().strip()] = pid
        return found

    def end(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()


class Operator:
    """Counts in simulated seconds, so that the machine's load does not matter."""

    def __init__(self, probe, simulation):
        self.probe, self.simulation = probe, simulation
        self.statuses = probe.listen(RobotStatus, "status", LATCHED)
        self.truths = probe.listen(Odometry, "sim/ground_truth")
        self._cmd_vel = probe.node.create_publisher(Twist, "cmd_vel", 1)
        self.wait(lambda: self.truths and self.statuses and self._cmd_vel.get_subscription_count())

    @property
    def status(self):
        return self.statuses[-1]

    @property
    def time(self):
        stamp = self.truths[-1].header.stamp
        return stamp.sec + stamp.nanosec * 1e-9

    @property
    def position(self):
        return self.truths[-1].pose.pose.position

    @property
    def heading(self):
        q = self.truths[-1].pose.pose.orientation
        return math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))

    def wait(self, condition):
        def check():
            assert self.simulation.process.poll() is None, self.simulation.log
            return condition()

        return self.probe.until(check)

    def reaches(self, condition, within, each_tick=lambda: None):
        """Whether the condition comes true within so many simulated seconds."""
        deadline = self.time + within
        while not condition():
            if self.time > deadline:
                return False
            each_tick()
            self._next_tick()
        return True

    def _next_tick(self):
        seen = len(self.truths)
        self.wait(lambda: len(self.truths) > seen)

    def becomes(self, mode, within=3.0, each_tick=lambda: None):
        return self.reaches(lambda: self.status.mode == mode, within, each_tick)

    def spend(self, seconds, each_tick=lambda: None):
        self.reaches(lambda: False, seconds, each_tick)

    def holding(self, forward=0.0, turn=0.0):
        """An `each_tick` that sends this velocity."""
        twist = Twist()
        twist.linear.x, twist.angular.z = forward, turn
        return lambda: self._cmd_vel.publish(twist)

    def play(self, name, each_tick=lambda: None):
        """Ask for a clip, and return the future of its result."""
        if not hasattr(self, "_player"):
            self._player = ActionClient(self.probe.node, PlayAnimation, "play_animation")
        assert self.reaches(self._player.server_is_ready, 60, each_tick)
        goal = self._player.send_goal_async(PlayAnimation.Goal(name=name))
        assert self.reaches(goal.done, 60, each_tick)
        return goal.result().get_result_async()

    def performs(self, name):
        """Whether a whole-body clip plays to its end under its skill, and leaves him standing."""
        seen, ended = len(self.statuses), self.play(name)
        assert self.reaches(ended.done, 20) and self.becomes("standing"), self.status
        assert ended.result().result.success, ended.result().result.reason
        return {status.skill for status in self.statuses[seen:]} == {"clip", "stand"}

    def call(self, service):
        return self.probe.call(Trigger, service)

    def catch_up(self):
        """Read what came while the test was busy, since deadlines count from the last stamp."""
        news = []
        listener = self.probe.node.create_subscription(Odometry, "sim/ground_truth", news.append, 1)
        self.wait(lambda: news)
        self.probe.node.destroy_subscription(listener)
        self.wait(lambda: stamp_of(self.truths[-1].header) >= stamp_of(news[0].header))

    def start_afresh(self):
        assert self.call("sim/reset").success
        self.catch_up()
        self.spend(1.0)
        assert self.becomes("standing"), self.status
        del self.statuses[:-1]


@pytest.fixture(scope="session")
def simulate(cached_gait, tmp_path_factory):
    @contextmanager
    def running(*options, command="sim"):
        simulation = Simulation(tmp_path_factory.mktemp("sim") / "log", *options, command=command)
        try:
            yield simulation
        finally:
            simulation.end()
            print(simulation.log)
        assert not simulation.nodes(), "it left a process behind"

    return running


@pytest.fixture
def operate(make_probe):
    return lambda simulation, namespace="/": Operator(make_probe(namespace), simulation)


@pytest.fixture
def robot(simulation, operate):
    """The `simulation` that the test's file shares, standing at the origin again."""
    operator = operate(simulation)
    operator.start_afresh()
    return operator

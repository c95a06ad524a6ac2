"""`olaf arm` and its kin, and Ctrl-C, against the supervisor's state machine on real topics."""

import os
import signal
import threading
from functools import partial

import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from olaf_bringup.parking import Parking
from olaf_cli.main import main
from olaf_msgs.msg import RobotStatus
from olaf_safety.supervisor import Signs, Supervisor

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Robot:
    """He finishes standing up or sitting down in ten ticks, unless he is `stuck`."""

    def __init__(self, node):
        self.supervisor, self.calls = Supervisor(starts_standing=False), []
        self.signs, self.stuck, self._ticks, self._said = {}, False, 0, None
        self._status = node.create_publisher(RobotStatus, "status", LATCHED)
        self._joints = node.create_publisher(JointState, "joint_states", 1)
        for name in ("confirm_pose", "arm", "stop", "rest", "operator_lost", "estop", "reset"):
            node.create_service(Trigger, name, partial(self._serve, name))
        node.create_timer(0.02, self._tick)
        self._tick()

    def _serve(self, name, _, response):
        self.calls.append(name)
        response.success, response.message = getattr(self.supervisor, name)()
        self._ticks = 0
        self._tick()
        return response

    def _tick(self):
        self._ticks += 1
        done = self._ticks > 10 and not self.stuck
        mode = self.supervisor.mode
        armed, rested = done and mode == "arming", done and mode == "resting"
        self.supervisor.observe(Signs(armed=armed, rested=rested, **self.signs))
        self._joints.publish(JointState(name=["knee"], position=[2.26]))
        fields = ("mode", "reason", "upright", "awaits_confirmation")
        if self._said != (now := {name: getattr(self.supervisor, name) for name in fields}):
            self._said = now
            self._status.publish(RobotStatus(**now))


@pytest.fixture
def robot(make_probe):
    handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    probe, done = make_probe(), threading.Event()
    made = Robot(probe.node)
    thread = threading.Thread(target=probe.until, args=(done.is_set,))
    thread.start()
    yield made
    done.set()
    thread.join()
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture
def olaf(capsys):
    def run(*arguments):
        status = main([*arguments, "--wait", "100"])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.slow
def test_each_command_reports_the_outcome_or_the_refusal(robot, olaf):
    assert olaf("rest") == (2, "olaf: cannot rest in mode off (not armed)\n")
    status, said = olaf("arm")
    assert status == 2 and "--confirm-pose" in said and "confirm_pose" not in robot.calls
    status, said = olaf("arm", "--confirm-pose")
    assert status == 0 and said.endswith("standing\n")
    assert olaf("stop")[0] == 0
    status, said = olaf("rest")
    assert status == 0 and said.endswith("off: rested: asked to rest\n")
    assert olaf("estop")[0] == 0 and robot.supervisor.mode == "fault"
    assert olaf("reset") == (0, "cleared: emergency stop\n")


def test_arm_asks_about_the_pose_only_when_nothing_else_is_wrong(robot, olaf, monkeypatch):
    keys, terminal = os.openpty()
    with os.fdopen(terminal) as stdin, os.fdopen(keys, "wb", buffering=0) as keyboard:
        monkeypatch.setattr("sys.stdin", stdin)
        robot.signs = {"bad_pose": "the legs and the IMU disagree"}
        status, said = olaf("arm", "--confirm-pose")
        assert status == 2 and "disagree" in said
        robot.signs = {}
        keyboard.write(b"\n")
        status, said = olaf("arm")
        assert status == 2 and "2.26 rad" in said and "not armed" in said
        assert "confirm_pose" not in robot.calls
        keyboard.write(b"y\n")
        assert olaf("arm")[0] == 0 and robot.supervisor.mode == "standing"


@pytest.mark.parametrize(
    ("armed", "stuck", "signals", "timeout", "mode"),
    [
        (False, False, [signal.SIGINT], 100, "off"),
        (True, False, [signal.SIGTERM], 100, "off"),
        (True, False, [signal.SIGHUP, signal.SIGHUP], 100, "off"),
        (True, True, [signal.SIGINT, signal.SIGINT], 100, "fault"),
        (True, True, [signal.SIGINT], 0.3, "fault"),
    ],
)
def test_a_first_signal_rests_him_and_a_second_or_a_long_wait_damps(
    robot, probe, armed, stuck, signals, timeout, mode
):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # in case the tests run under nohup
    stop = threading.Event()
    parking = Parking(probe.node, stop, timeout, echo=0)
    probe.until(lambda: all(client.service_is_ready() for client in probe.node.clients))
    if armed:
        assert probe.call(Trigger, "confirm_pose").success and probe.call(Trigger, "arm").success
        probe.until(lambda: robot.supervisor.mode == "standing")
    robot.stuck, (first, *later) = stuck, signals

    def spin():
        if later and robot.supervisor.mode == "resting":
            signal.raise_signal(later.pop())
        probe.executor.spin_once(timeout_sec=0.02)

    signal.raise_signal(first)
    assert stop.is_set()
    parking.park(spin)
    if stuck:
        probe.until(lambda: "estop" in robot.calls)
    assert robot.supervisor.mode == mode and not later
    assert ("estop" in robot.calls) == stuck

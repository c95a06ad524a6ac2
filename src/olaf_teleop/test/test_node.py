"""The node over real topics, ticked by the test."""

import pytest
from geometry_msgs.msg import Twist, Vector3
from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from olaf_msgs.msg import ActuatorStates, PuppetInput, RobotStatus
from olaf_ros import qos
from olaf_ros.stamps import SECOND, header_at
from olaf_teleop.node import TeleopNode

BACK, START, RB = 4, 6, 10
FORWARD = (0.0, 1.0, 0.0, 0.0, 0.0, 0.0)


class Bench:
    def __init__(self, probe):
        self.probe, self.stamp, self.calls, self.complaints = probe, 0, [], []
        for name in ("estop", "rest"):
            probe.node.create_service(Trigger, name, lambda _, r, n=name: self._answer(n, r))
        self.node = probe.host(TeleopNode)
        self.node.complain = lambda *words: self.complaints.append(": ".join(words))
        self.node.trigger_configure()
        self.node.trigger_activate()
        self._puppets = probe.listen(PuppetInput, "puppet")
        self._status = probe.node.create_publisher(RobotStatus, "status", qos.LATCHED)
        self._states = probe.publisher(ActuatorStates, "body/states")
        topics = {Joy: "joy", Twist: "cmd_vel", Vector3: "cmd_gaze"}
        self._inputs = {kind: probe.publisher(kind, topic) for kind, topic in topics.items()}
        probe.until(self.node._triggers["rest"].service_is_ready)
        self.status("standing")

    def status(self, mode, reason=""):
        self._status.publish(RobotStatus(mode=mode, reason=reason))
        self.tick()

    def tick(self, *messages, seconds=0.02):
        for message in messages:
            self._inputs[type(message)].publish(message)
        self.stamp += round(seconds * SECOND)
        self._puppets.clear()
        self._states.publish(ActuatorStates(header=header_at(self.stamp)))
        return self.probe.until(lambda: self._puppets)[-1]

    def walk(self):
        for message in (joy(), joy(RB), joy(), joy(axes=FORWARD)):
            puppet = self.tick(message)
        assert puppet.walk and puppet.velocity[0] == 0.2

    def hold_start(self):
        self.tick(joy())
        for _ in range(8):
            self.tick(joy(START), seconds=0.2)

    def _answer(self, name, reply):
        self.calls.append(name)
        reply.success = True
        return reply


def joy(*down, axes=(0.0,) * 6):
    return Joy(axes=axes, buttons=[int(button in down) for button in range(21)])


@pytest.fixture
def bench(probe):
    return Bench(probe)


def test_the_pad_overrides_the_commands_and_says_so(bench):
    commands = Twist(linear=Vector3(x=-0.1)), Vector3(x=3.0, z=0.5)
    puppet = bench.tick(joy(), *commands)
    assert (puppet.velocity[0], puppet.gaze[0], puppet.head_roll) == (-0.1, 1, 0.5)
    bench.walk()
    puppet = bench.tick(joy(axes=(0.0, 1.0, -1.0, 0.0, 0.0, 0.0)), *commands)
    assert (puppet.velocity[0], puppet.gaze[0], puppet.head_roll) == (0.2, -1, 0)
    assert set(bench.complaints) == {
        "cmd_gaze clamped: x from 3 to 1 of full reach",
        "cmd_vel refused: the gamepad is in use",
    }


def test_a_silent_pad_is_let_go_with_one_notice(bench):
    bench.walk()
    puppet = bench.tick(seconds=0.4)
    assert not puppet.walk and not puppet.velocity.any()
    bench.tick()
    assert [complaint[:8] for complaint in bench.complaints] == ["joy lost"]


@pytest.mark.parametrize("status", [("walking", "stopped"), ("fault", "fell")])
def test_he_does_not_set_off_again_after_a_stop_or_a_fault(bench, status):
    bench.walk()
    bench.status(*status)
    bench.status("standing")
    puppet = bench.tick(joy(axes=FORWARD))
    assert not puppet.walk and not puppet.posture.any()


def test_a_dropped_eye_does_not_keep_him_from_walking(bench):
    bench.status("standing", "dropped out: eyelid")
    bench.walk()
    bench.status("walking", "dropped out: eyelid")
    assert bench.tick(joy(axes=FORWARD)).walk


@pytest.mark.parametrize("status", [("off", "not armed"), ("fault", "fell")])
def test_a_velocity_is_refused_with_the_reason_unless_he_is_up(bench, status):
    bench.status(*status)
    assert not bench.tick(Twist(linear=Vector3(x=0.2))).velocity.any()
    assert bench.complaints == ["cmd_vel refused: the mode is {} ({})".format(*status)]


def test_back_and_start_call_the_supervisor(bench):
    bench.hold_start()
    bench.tick(joy(BACK))
    bench.probe.until(lambda: len(bench.calls) == 2)
    bench.status("off", "rested")
    bench.hold_start()
    assert len(bench.complaints) == 1 and bench.complaints[0].startswith("arm failed: no node")
    bench.probe.node.create_service(Trigger, "arm", lambda _, reply: bench._answer("arm", reply))
    bench.probe.until(bench.node._triggers["arm"].service_is_ready)
    bench.hold_start()
    bench.probe.until(lambda: bench.calls == ["rest", "estop", "arm"])
    bench.status("arming", "standing up")
    bench.hold_start()
    bench.tick(joy(BACK))
    bench.probe.until(lambda: bench.calls[3:] == ["rest", "estop"])

"""The node over real topics, ticked by the test."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry, Path
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Joy
from std_msgs.msg import String
from std_srvs.srv import Trigger

from olaf_msgs.msg import ActuatorStates, GoalState, Permit, PuppetInput, RobotStatus
from olaf_ros import qos
from olaf_ros.stamps import SECOND, header_at, stamp_of
from olaf_teleop.node import TeleopNode, path_message
from olaf_teleop.route import Route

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
        self._permits = probe.publisher(Permit, "permit")
        topics = {Joy: "joy", Twist: "cmd_vel", Vector3: "cmd_gaze"}
        self._inputs = {kind: probe.publisher(kind, topic) for kind, topic in topics.items()}
        probe.until(self.node._triggers["rest"].service_is_ready)
        self.status("standing")

    def status(self, mode, reason="", walk=True):
        upright = mode in ("standing", "walking")
        self._status.publish(RobotStatus(mode=mode, reason=reason, upright=upright))
        self._permits.publish(Permit(header=header_at(self.stamp), walk=walk and upright))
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
    bench.status(*status, walk=False)
    bench.status("standing")
    puppet = bench.tick(joy(axes=FORWARD))
    assert not puppet.walk and not puppet.posture.any()


def test_a_new_reason_does_not_keep_him_from_walking_while_he_may(bench):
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


@pytest.mark.parametrize("kind", [Twist, TwistStamped])
@pytest.mark.parametrize("profile", [10, qos_profile_sensor_data], ids=["reliable", "best effort"])
def test_cmd_vel_is_obeyed_whatever_its_reliability_stamped_or_not(
    bench, make_probe, kind, profile
):
    twist = Twist(linear=Vector3(x=0.3))
    publisher = make_probe().node.create_publisher(kind, "cmd_vel", profile)

    def obeyed():
        publisher.publish(twist if kind is Twist else TwistStamped(twist=twist))
        return bench.tick().velocity[0] == 0.3

    bench.probe.until(obeyed)
    assert not bench.complaints


@pytest.mark.parametrize("second", [0.0, -0.1])
@pytest.mark.parametrize("topic", ["cmd_vel", "cmd_vel_stamped"])
def test_the_first_of_two_senders_is_obeyed_until_it_is_silent(bench, topic, second):
    twist = Twist(linear=Vector3(x=second))
    message = twist if topic == "cmd_vel" else TwistStamped(twist=twist)
    other = bench.probe.publisher(type(message), topic)
    for _ in range(5):
        assert bench.tick(Twist(linear=Vector3(x=0.3)), seconds=0.07).velocity[0] == 0.3
        other.publish(message)
        assert bench.tick(seconds=0.03).velocity[0] == 0.3
    named = "ignored a second sender, while the first is obeyed (publishers: /probe)"
    assert set(bench.complaints) == {f"{topic}: {named}"}
    bench.tick(seconds=0.75)
    other.publish(message)
    assert bench.tick().velocity[0] == second


def test_a_second_pad_moves_nothing_but_can_stop_him(bench):
    other = bench.probe.publisher(Joy, "joy")
    bench.walk()
    other.publish(joy())
    assert bench.tick().velocity[0] == 0.2
    other.publish(joy(BACK))
    bench.probe.until(lambda: bench.calls == ["estop"])


def test_goals_the_gait_and_autonomy_come_over_their_topics(bench):
    probe, states = bench.probe, []
    probe.node.create_subscription(GoalState, "goal_state", states.append, qos.LATCHED)
    topics = {PoseStamped: "goal_pose", Path: "goal_path", String: "gait", Odometry: "odom"}
    topics[PuppetInput] = "autonomy/puppet"
    senders = {kind: probe.publisher(kind, topic) for kind, topic in topics.items()}

    def tick(**own):
        header = header_at(bench.stamp)
        senders[Odometry].publish(Odometry(header=header))
        senders[PuppetInput].publish(PuppetInput(header=header, **own))
        return bench.tick()

    def answer(message, state):
        seen = len(states)
        senders[type(message)].publish(message)
        probe.until(lambda: tick() and len(states) > seen and states[-1].state == state)
        return states[-1]

    senders[String].publish(String(data="sneaky"))
    probe.until(lambda: (asked := tick(head_roll=0.5)).head_roll and asked.gait == "sneaky")

    mark = PoseStamped(header=header_at(7, "odom"))  # as RViz sends it
    mark.pose.position.y, turned = 1.0, mark.pose.orientation
    turned.z, turned.w = math.sin(0.5), math.cos(0.5)
    state = answer(mark, "walking")
    assert (stamp_of(state.header), list(state.points)) == (7, [0, 0, 0, 1])
    assert state.heading == pytest.approx(1.0) and tick().velocity[2] > 0

    state = answer(path_message(Route(np.array([[1, 0], [2, 1]])), "base_link", 8), "walking")
    assert list(state.points) == [0, 0, 1, 0, 2, 1] and math.isnan(state.heading)
    assert answer(path_message(None), "ended").reason == "cancelled"
    assert not tick().velocity.any()

    turned.w = math.nan
    assert "finite" in answer(mark, "ended").reason
    assert "over 500" in answer(Path(poses=[PoseStamped()] * 1000), "ended").reason

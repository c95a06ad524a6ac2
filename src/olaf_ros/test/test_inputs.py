"""A node among several senders, over real topics."""

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped, Twist, Vector3
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Imu

from olaf_msgs.msg import ActuatorStates, Permit, RobotStatus
from olaf_ros import qos
from olaf_ros.packed import pack
from olaf_ros.tick_node import TickNode

STEP = 20_000_000


class Listener(TickNode):
    loads_character = False
    states_qos = qos.NEWEST

    def __init__(self, **options):
        super().__init__("listener", **options)
        self.ticks, self.heard = [], []

    def configure(self):
        self._imu = self.inbox(Imu, "imu/data", qos.SENSOR)
        self.subscribe(Twist, "cmd_vel", self.heard.append, qos.NEWEST)
        self.subscribe(PointStamped, "look_at", self.heard.append, qos.NEWEST)
        self.subscribe(Permit, "permit", self.heard.append)
        self.subscribe(RobotStatus, "status", self.heard.append, qos.LATCHED)
        super().configure()

    def tick(self, tick):
        imu = self._imu.current(tick)
        self.ticks.append((tick.states.epoch, tick.restarted, imu and imu.header.frame_id))


@pytest.fixture
def node(probe):
    node = probe.host(Listener)
    node.trigger_configure()
    node.trigger_activate()
    return node


@pytest.fixture
def ignored(probe):
    """What the diagnostics say is ignored on a topic, once they do."""
    reports = probe.listen(DiagnosticArray, "diagnostics")

    def said(topic):
        pairs = [pair for report in reports for pair in report.status[0].values]
        return next((pair.value for pair in pairs if pair.key == f"ignored on {topic}"), None)

    return lambda topic: probe.until(lambda: said(topic))


def stranger(probe, name):
    return probe.host(lambda **options: Node(name, **options))


def test_a_flood_with_the_same_stamps_neither_restarts_a_node_nor_pushes_out_the_live(
    probe, node, ignored, capfd
):
    topics, player = {Imu: "imu/data", ActuatorStates: "body/states"}, stranger(probe, "player")
    live = [probe.publisher(kind, topic) for kind, topic in topics.items()]
    played = [player.create_publisher(kind, topic, 100) for kind, topic in topics.items()]

    def send(publishers, tick, epoch, frame):
        publishers[0].publish(pack(Imu, tick * STEP, frame=frame))
        publishers[1].publish(pack(ActuatorStates, tick * STEP, epoch=epoch))

    for tick in range(1, 81):
        send(live, tick, 1 if tick < 79 else 2, "live")  # as after `sim/reset`
        for _ in range(6 if tick > 70 else 0):
            send(played, tick, 7, "played")
        probe.until(lambda: len(node.ticks) == tick)  # noqa: B023
    assert node.ticks == [(1, False, "live")] * 78 + [(2, True, "live"), (2, False, "live")]
    assert all("/player" in ignored(topic) for topic in topics.values())
    assert "body/states: ignored a second sender" in capfd.readouterr().err


@pytest.mark.parametrize("name", ["rosbag2_player", "doubles_a_stream"])
def test_a_player_s_commands_are_ignored_with_no_operator_to_collide_with(
    probe, node, ignored, name
):
    player = stranger(probe, name)
    if name == "doubles_a_stream":
        stranger(probe, "supervisor").create_publisher(Permit, "permit", 1)
        player.create_publisher(Permit, "permit", 1)
    played = player.create_publisher(Twist, "cmd_vel", 1)
    played.publish(Twist(linear=Vector3(x=0.3)))
    assert "a recording" in ignored("cmd_vel") and not node.heard
    player.destroy_publisher(played)
    operator = probe.publisher(Twist, "cmd_vel")
    probe.until(lambda: operator.publish(Twist(linear=Vector3(x=0.1))) or node.heard)
    assert node.heard[0].linear.x == 0.1


def test_a_latched_topic_follows_a_restarted_node_and_not_a_stranger(probe, node, ignored):
    def announce(sender, mode):
        sender.create_publisher(RobotStatus, "status", qos.LATCHED).publish(RobotStatus(mode=mode))

    announce(probe.node, "standing")
    probe.until(lambda: node.heard)
    announce(probe.node, "off")
    probe.until(lambda: len(node.heard) == 2)
    announce(stranger(probe, "player"), "fault")
    assert "second sender" in ignored("status")
    assert [status.mode for status in node.heard] == ["standing", "off"]


def test_senders_that_cannot_connect_are_heard_or_named(probe, make_probe, node, ignored):
    other = make_probe().node
    other.create_publisher(Point, "cmd_vel", 1)
    other.create_publisher(Permit, "permit", qos_profile_sensor_data)
    look_at = other.create_publisher(PointStamped, "look_at", qos_profile_sensor_data)
    assert "/probe, which sends geometry_msgs/msg/Point, and not" in ignored("cmd_vel")
    assert ignored("permit") == "/probe, which is not reliable"
    probe.until(lambda: look_at.publish(PointStamped()) or node.heard)


def test_bytes_of_an_older_layout_are_named_and_the_node_lives(probe, node, ignored):
    permits = probe.publisher(Permit, "permit")
    permits.publish(pack(Permit, 1)[:16])
    assert "ends too soon" in ignored("permit")
    permits.publish(pack(Permit, 2, drive=True))
    assert probe.until(lambda: node.heard)[0].drive


def test_a_polled_input_keeps_its_newest_messages_from_the_executor(probe, node):
    polled = node.polled(Vector3, "numbers", depth=3)
    numbers = probe.publisher(Vector3, "numbers")
    for x in range(5):
        numbers.publish(Vector3(x=float(x)))
    probe.publisher(Permit, "permit").publish(Permit())
    probe.until(lambda: node.heard)
    assert [polled.read(data).x for data, _ in polled.take()] == [2, 3, 4]
    assert not polled.take()

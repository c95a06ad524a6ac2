"""Our side of `JointStateTopicSystem`'s contract. The test plays that plugin."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from olaf_bringup.graph import robot_graph
from olaf_bringup.options import HardwareOptions
from olaf_cli.main import main
from olaf_control.follower import APPROACH, HOLD, CommandFollower
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_hardware.reference import reference_pose
from olaf_msgs.msg import DriverStatus, JointTargets

pytestmark = pytest.mark.long

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@pytest.fixture(scope="module")
def olaf():
    return load_character(OLAF)


@pytest.fixture
def seated(olaf):
    pose = reference_pose(olaf)
    return np.array([pose[name] for name in olaf.joints.names])


def test_the_description_and_the_controllers_agree(olaf, capsys):
    assert main(["controllers", "--urdf", "--namespace", "left"]) == 0
    robot = ElementTree.fromstring(capsys.readouterr().out)
    system = robot.find("ros2_control")
    assert {each.get("name"): each.text for each in system.iter("param")} == {
        "joint_commands_topic": "/left/robot_joint_commands",
        "joint_states_topic": "/left/robot_joint_states",
        "trigger_joint_command_threshold": "-1",
    }
    moving = {each.get("name") for each in robot.findall("joint") if each.get("type") != "fixed"}
    assert {each.get("name") for each in system.iter("joint")} == set(olaf.joints.names) <= moving
    for joint in system.iter("joint"):  # unlike ones would misalign the plugin's arrays
        assert [each.get("name") for each in joint.iter("command_interface")] == ["position"]

    assert main(["controllers"]) == 0
    nodes = {
        k[4:]: v["ros__parameters"] for k, v in yaml.safe_load(capsys.readouterr().out).items()
    }
    manager = nodes.pop("controller_manager")
    assert manager.pop("update_rate") == 50 and manager.keys() == nodes.keys()
    started = [nodes[name]["joints"] for name in nodes if "Trajectory" in manager[name]["type"]]
    assert sorted(name for joints in started for name in joints) == sorted(olaf.joints.names)


def test_it_is_never_started_with_the_policy(capsys):
    for bridged in (False, True):
        names = [node.name for node in robot_graph(HardwareOptions(ros2_control=bridged)).nodes]
        assert ("control_bridge" in names, "policy" in names) == (bridged, not bridged)
    assert main(["robot", "--emulate", "--ros2-control", "--policies", str(OLAF)]) == 2
    assert "never run together" in capsys.readouterr().err


def test_a_command_from_before_arming_is_approached_slowly_from_the_measured_pose(olaf, seated):
    follower, neck = CommandFollower(olaf), olaf.joints.names.index("neck_yaw")
    follower.command(["neck_yaw", "left_knee"], [100.0, math.nan])
    assert not follower.step(seated, drive=False, rest=False).kp.any()
    steps = []
    while not follower.armed:
        steps.append(follower.step(seated, drive=True, rest=False))
    path = np.vstack([seated[: len(olaf.body)], *(each.position for each in steps)])
    assert (path[: round(HOLD / TICK)] == path[0]).all()
    assert steps[0].kp.max() < 0.03 * steps[-1].kp.max()
    assert np.abs(np.diff(path, axis=0)).max() == pytest.approx(APPROACH * TICK)
    assert np.flatnonzero(path[-1] != path[0]).tolist() == [neck]
    assert path[-1, neck] == pytest.approx(olaf.joints.upper[neck])


@pytest.mark.parametrize(
    ("names", "positions", "words"),
    [
        ([], [], "0 positions"),
        (["neck_yaw", "jaw"], [0.1], "1 positions for 2 names"),
        (["neck_yaw", "nek_roll"], [0.1, 0.1], "did you mean 'neck_roll'"),
        (["neck_yaw", "jaw"], [0.1, math.inf], "jaw is inf"),
    ],
)
def test_a_bad_command_moves_nothing(olaf, seated, names, positions, words):
    follower = CommandFollower(olaf)
    with pytest.raises(ValueError, match=words):
        follower.command(names, positions)
    while not follower.armed:
        follower.step(seated, drive=True, rest=False)
    assert (follower.position == seated).all()


def test_a_rest_takes_him_from_any_command_to_his_seat_with_no_jump(olaf, seated):
    follower, standing, legs = CommandFollower(olaf), olaf.joints.home + 0.1, slice(len(olaf.legs))
    while not follower.armed:
        steps = [follower.step(standing, drive=True, rest=False)]
    follower.command(olaf.joints.names, olaf.joints.upper)
    while not follower.rested:
        steps.append(follower.step(standing, drive=True, rest=True))
    path = np.vstack([each.position for each in steps])
    assert np.abs(np.diff(path, axis=0)).max() < 0.03
    assert path[-1, legs] == pytest.approx(seated[legs]) and not steps[-1].kp.any()


class Plugin:
    """It reads only the newest state, and always sends every joint: NaN until one is commanded."""

    def __init__(self, robot):
        descriptions = robot.probe.listen(String, "control_bridge/robot_description", LATCHED)
        urdf = robot.wait(lambda: descriptions)[0].data
        system = ElementTree.fromstring(urdf).find("ros2_control")
        topics = {each.get("name"): each.text for each in system.iter("param")}
        self.commands = {each.get("name"): math.nan for each in system.iter("joint")}
        self.state, self.running, node = {}, False, robot.probe.node
        self._publisher = node.create_publisher(JointState, topics["joint_commands_topic"], 1)
        node.create_subscription(
            JointState, topics["joint_states_topic"], self._update, qos_profile_sensor_data
        )
        robot.wait(lambda: self.state)

    def _update(self, state):
        assert len(state.name) == len(state.position) == len(state.velocity) == len(state.effort)
        self.state = dict(zip(state.name, state.position, strict=True))
        if self.running:
            names, positions = zip(*self.commands.items(), strict=True)
            self._publisher.publish(JointState(name=names, position=positions))

    def is_at(self, **goals):
        return all(abs(self.state[name] - goal) < 0.05 for name, goal in goals.items())


@pytest.mark.slow
def test_a_controller_moves_the_emulated_robot_alone_and_only_while_it_lives(simulate, operate):
    options = "--emulate", "--lockstep", "--bus-rate", "50", "--namespace", "one"
    with simulate("--ros2-control", *options, command="robot") as run:
        robot = operate(run, "/one")
        plugin = Plugin(robot)
        assert plugin.state.keys() == plugin.commands.keys()
        assert robot.reaches(lambda: "no usable robot_joint" in robot.call("arm").message, 1)

        policy = robot.probe.node.create_publisher(JointTargets, "body/targets", 1)
        plugin.running, plugin.commands["neck_yaw"] = True, 0.2
        reports = robot.probe.listen(DriverStatus, "drivers")
        robot.wait(lambda: any("policy" in "".join(each.unready) for each in reports[-3:]))
        robot.spend(0.2)
        assert "also publishes body/targets" in robot.call("arm").message
        assert not plugin.is_at(neck_yaw=0.2)
        robot.probe.node.destroy_publisher(policy)

        assert robot.reaches(lambda: robot.call("arm").success, 5), robot.call("arm").message
        assert robot.becomes("standing"), robot.status
        goals = {"neck_yaw": -0.3, "left_arm_pitch": 0.4}
        plugin.commands |= goals
        assert robot.reaches(lambda: plugin.is_at(**goals), within=1.5), plugin.state
        assert "cancel its goal" in robot.call("stop").message

        plugin.running = False
        assert robot.becomes("fault", within=2.5)
        assert "from controller_manager" in robot.status.reason
        plugin.running = True
        robot.spend(0.2)
        assert robot.status.mode == "fault"
    assert "Traceback" not in run.log

import os
import socket
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from olaf_core.errors import OlafError
from olaf_ros.loopback import PROFILES, RANGE, exposed_sockets, loopback_settings
from olaf_ros.spinning import check_loopback

LOCAL = {RANGE: "LOCALHOST"}
NODE = """
from olaf_ros.lifecycle import OlafNode
from olaf_ros.spinning import run
run(lambda: OlafNode("confined"))
"""
TOOL = """
import rclpy
from lifecycle_msgs.srv import GetState
rclpy.init()
node = rclpy.create_node("tool")
client = node.create_client(GetState, "confined/get_state")
answer = rclpy.Future()
while not answer.done():
    answer = client.call_async(GetState.Request())
    rclpy.spin_until_future_complete(node, answer, timeout_sec=0.5)
print(answer.result().current_state.label)
"""
OWN = """<?xml version="1.0"?>
<dds xmlns="http://www.eprosima.com"><profiles>
  <participant profile_name="mine" is_default_profile="true"><rtps/></participant>
  <data_writer profile_name="service"/>
</profiles></dds>"""


def shell(**variables):
    """A user's environment, without what the tests set for themselves."""
    ours = (PROFILES, "SKIP_DEFAULT_XML_FILE", "CYCLONEDDS_URI")
    return {key: value for key, value in os.environ.items() if key not in ours} | LOCAL | variables


def test_a_node_binds_only_loopback_whatever_the_profiles_and_a_plain_tool_finds_it(tmp_path):
    (tmp_path / "own.xml").write_text(OWN)
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").write_text(
        OWN.replace("mine", "here").replace("service", "client")
    )
    variables = {PROFILES: "own.xml", "ROS_LOCALHOST_ONLY": "1", "ROS_STATIC_PEERS": "localhost"}
    node = subprocess.Popen([sys.executable, "-c", NODE], env=shell(**variables), cwd=tmp_path)
    try:
        heard = subprocess.check_output([sys.executable, "-c", TOOL], env=shell(), timeout=150)
        assert heard == b"unconfigured\n" and exposed_sockets(node.pid) == []
    finally:
        node.terminate()
    assert node.wait() == 0


def test_a_confined_process_with_an_open_socket_is_refused(probe):
    check_loopback(probe.node)
    with socket.socket(type=socket.SOCK_DGRAM) as wide:
        wide.bind(("0.0.0.0", 0))
        with pytest.raises(OlafError, match=f"listens on 0.0.0.0:{wide.getsockname()[1]}"):
            check_loopback(probe.node)


def test_a_user_s_profiles_are_kept_and_ours_are_not_inherited_twice(tmp_path):
    (tmp_path / "own.xml").write_text(OWN, encoding="utf-8-sig")
    with (
        loopback_settings(LOCAL | {PROFILES: str(tmp_path / "own.xml")}) as parent,
        loopback_settings(parent | LOCAL) as child,
    ):
        profiles = ElementTree.parse(child[PROFILES]).findall("profiles/*[@profile_name]")
    assert [each.get("profile_name") for each in profiles] == ["mine", "service", "olaf_loopback"]


def test_profiles_that_cannot_be_read_are_named():
    environment = LOCAL | {PROFILES: "gone.xml"}
    with pytest.raises(OlafError, match=r"gone\.xml"), loopback_settings(environment):
        pass


@pytest.mark.parametrize(
    "asked", [{RANGE: "SUBNET"}, LOCAL | {"ROS_STATIC_PEERS": "127.0.0.1; robot.invalid"}]
)
def test_asking_for_other_computers_leaves_dds_as_it_is(asked):
    with loopback_settings(asked) as settings:
        assert settings == {}

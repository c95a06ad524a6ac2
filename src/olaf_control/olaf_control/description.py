"""What `controller_manager` is told: the `<ros2_control>` description, and the controllers."""

from typing import Any
from xml.etree.ElementTree import SubElement, fromstring, indent, tostring

import yaml

from olaf_control import COMMANDS, STATES
from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.urdf import to_urdf
from olaf_hardware.wiring import Wiring

PLUGIN = "joint_state_topic_hardware_interface/JointStateTopicSystem"
FORWARD = "forward_position_controller"  # declared, for a user to load

_TRAJECTORY = "joint_trajectory_controller/JointTrajectoryController"
_TYPES = {
    "joint_state_broadcaster": "joint_state_broadcaster/JointStateBroadcaster",
    FORWARD: "forward_command_controller/ForwardCommandController",
}


def wired_joints(character: Character, wiring: Wiring) -> list[str]:
    wired = {each.joint for bus in wiring.buses.values() for each in bus.actuators}
    return [name for name in character.joints.names if name in wired]


def control_urdf(character: Character, wiring: Wiring, namespace: str) -> str:
    robot = fromstring(to_urdf(character))
    system = SubElement(robot, "ros2_control", name="drivers", type="system")
    hardware = SubElement(system, "hardware")
    SubElement(hardware, "plugin").text = PLUGIN
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    for name, value in {
        "joint_commands_topic": f"{prefix}/{COMMANDS}",
        "joint_states_topic": f"{prefix}/{STATES}",
        "trigger_joint_command_threshold": "-1",  # always publish, so that silence means death
    }.items():
        SubElement(hardware, "param", name=name).text = value
    for name in wired_joints(character, wiring):
        joint = SubElement(system, "joint", name=name)
        SubElement(joint, "command_interface", name="position")
        for interface in ("position", "velocity", "effort"):
            SubElement(joint, "state_interface", name=interface)
    indent(robot)
    return f'<?xml version="1.0"?>\n{tostring(robot, encoding="unicode")}\n'


def controllers(character: Character, wiring: Wiring) -> dict[str, dict[str, Any]]:
    """Each controller's parameters, by its name."""
    wired = wired_joints(character, wiring)
    # The drivers publish `joint_states` themselves.
    found: dict[str, dict[str, Any]] = {"joint_state_broadcaster": {"use_local_topics": True}}
    for role in ("legs", "neck", "show"):
        if joints := [name for name in getattr(character, role).names if name in wired]:
            found[f"{role}_controller"] = {
                "joints": joints,
                "command_interfaces": ["position"],
                "state_interfaces": ["position", "velocity"],
                "allow_partial_joints_goal": True,
            }
    return found | {FORWARD: {"joints": wired, "interface_name": "position"}}


def controllers_yaml(character: Character, wiring: Wiring) -> str:
    """A parameter file that fits any namespace."""
    own = controllers(character, wiring)
    types = {name: {"type": _TYPES.get(name, _TRAJECTORY)} for name in own}
    nodes = {"controller_manager": {"update_rate": round(1 / TICK), **types}, **own}
    document = {f"/**/{name}": {"ros__parameters": values} for name, values in nodes.items()}
    return yaml.safe_dump(document, sort_keys=False)

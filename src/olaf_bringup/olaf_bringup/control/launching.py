"""`controller_manager` and its spawner, for `robot.launch.py`."""

import atexit
import os
import tempfile
from pathlib import Path
from typing import Any

from launch_ros.actions import Node

from olaf_bringup.control import DESCRIPTION
from olaf_bringup.control.description import FORWARD, controllers, controllers_yaml
from olaf_bringup.displays import require
from olaf_bringup.options import HardwareOptions
from olaf_core.character import load_character

_PACKAGES = (
    "controller_manager",
    "joint_state_topic_hardware_interface",
    "joint_state_broadcaster",
    "joint_trajectory_controller",
)


def control_programs(options: HardwareOptions, shared: dict[str, Any], prefix: str) -> list[Node]:
    """`shared` and `prefix` are as for the robot's own nodes."""
    for package in _PACKAGES:
        require(package)
    character, wiring = load_character(options.character), options.load_wiring()
    descriptor, path = tempfile.mkstemp(".yaml", "olaf-controllers-")
    atexit.register(Path(path).unlink, missing_ok=True)
    with os.fdopen(descriptor, "w") as file:
        file.write(controllers_yaml(character, wiring))
    settings: dict[str, bool | int] = {"use_sim_time": options.emulate}
    if options.priority:  # its own default, 50, could hold the buses up
        settings["thread_priority"] = options.priority - 1
    # The robot's other descriptions have no <ros2_control>.
    remappings = [*shared["remappings"], ("robot_description", DESCRIPTION)]
    manager = Node(  # with no name, which would rename each controller's node too
        package="controller_manager",
        executable="ros2_control_node",
        exec_name="controller_manager",  # or the log would name it after its prefix
        parameters=[path, settings],
        prefix=prefix,
        **shared | {"remappings": remappings},
    )
    started = [name for name in controllers(character, wiring) if name != FORWARD]
    spawner = Node(
        package="controller_manager",
        executable="spawner",
        arguments=[*started, "--param-file", path],
        **shared,
    )
    return [manager, spawner]

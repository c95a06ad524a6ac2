"""What a ROS install adds to a launch: transforms, RViz, rqt and `controller_manager`."""

from dataclasses import replace
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory

from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_bringup.parts import part_of
from olaf_bringup.specs import Graph, NodeSpec, Parameters, Program
from olaf_control import DESCRIPTION
from olaf_control.description import FORWARD, controllers, controllers_yaml
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.shipped import find_character
from olaf_core.urdf import to_urdf

DISPLAYS = {
    "tf": ("true", "Publish transforms, on the computer that has the operator's part."),
    "rviz": ("false", "Start RViz."),
    "rqt": ("false", "Start rqt, with the thermal dashboard and the log."),
}
_CONTROL_PACKAGES = (
    "controller_manager",
    "joint_state_topic_hardware_interface",
    "joint_state_broadcaster",
    "joint_trajectory_controller",
)


def with_transforms(graph: Graph, options: SimOptions, tf: bool) -> tuple[Graph, list[Program]]:
    """The graph with our own node for the transforms, and `robot_state_publisher`."""
    # Frames have the same names in every robot, so each namespace gets a tree of its own.
    graph = replace(graph, remappings=graph.remappings | {"/tf": "tf", "/tf_static": "tf_static"})
    if not tf or part_of("transforms") not in graph.parts:
        return graph, []
    try:
        _require("tf2_msgs", "robot_state_publisher")
    except OlafError as error:
        return replace(graph, notes=(*graph.notes, f"no transforms, since {error}")), []
    folder: Parameters = {"character": str(find_character(options.character).resolve())}
    ours = NodeSpec("olaf_bringup", "transforms", folder, source="transforms")
    parameters: Parameters = {
        "robot_description": to_urdf(load_character(options.character)),
        "publish_frequency": 2 / TICK,  # twice that of the joint states, so that it skips none
    }
    publisher = Program("robot_state_publisher", "robot_state_publisher", parameters=parameters)
    return replace(graph, nodes=[ours, *graph.nodes]), [publisher]


def display_programs(rviz: bool, rqt: bool) -> list[Program]:
    programs = []
    if rviz:
        _require("rviz2")
        programs.append(Program("rviz2", "rviz2", ["-d", _layout("olaf.rviz")]))
    if rqt:
        _require("rqt_gui")
        # rqt remembers its plugins for a day, and would miss one that was just built.
        arguments = ["--force-discover", "--perspective-file", _layout("olaf.perspective")]
        programs.append(Program("rqt_gui", "rqt_gui", arguments, our_python=True))
    return programs


def control_programs(options: HardwareOptions, folder: Path) -> list[Program]:
    """`controller_manager` and its spawner, whose parameter file is written into `folder`."""
    _require(*_CONTROL_PACKAGES)
    character, wiring = load_character(options.character), options.load_wiring()
    path = folder / "controllers.yaml"
    path.write_text(controllers_yaml(character, wiring))
    settings: Parameters = {"use_sim_time": options.emulate}
    if priority := options.real_time_priority():  # its own default, 50, could hold the buses up
        settings["thread_priority"] = priority - 1
    manager = Program(
        "controller_manager",
        "ros2_control_node",
        parameters=settings,
        parameter_files=[str(path)],
        remappings={"robot_description": DESCRIPTION},  # the others have no <ros2_control>
        vital=True,
    )
    started = [name for name in controllers(character, wiring) if name != FORWARD]
    spawner = Program("controller_manager", "spawner", [*started, "--param-file", str(path)])
    return [manager, spawner]


def _layout(name: str) -> str:
    return str(Path(get_package_share_directory("olaf_bringup"), "config", name))


def _require(*packages: str) -> None:
    for package in packages:
        try:
            get_package_share_directory(package)
        except PackageNotFoundError:
            apt = f"ros-jazzy-{package.replace('_', '-')}"
            raise OlafError(f"{package} is not installed (apt install {apt})") from None

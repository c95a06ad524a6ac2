"""What a ROS install adds to a launch: transforms, RViz and rqt."""

from dataclasses import dataclass, replace
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch.action import Action
from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from olaf_bringup.graph import Graph, NodeSpec
from olaf_bringup.options import SimOptions
from olaf_bringup.parts import part_of, read_parts
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.urdf import to_urdf

ARGUMENTS = {
    "tf": ("true", "Publish transforms, on the computer that has the operator's part."),
    "rviz": ("false", "Start RViz."),
    "rqt": ("false", "Start rqt, with the thermal dashboard and the log."),
}


def declare_displays() -> list[Action]:
    choices = ["true", "false", "True", "False"]
    return [
        DeclareLaunchArgument(name, default_value=default, description=about, choices=choices)
        for name, (default, about) in ARGUMENTS.items()
    ]


@dataclass(frozen=True)
class Displays:
    tf: bool
    rviz: bool
    rqt: bool

    def add_to(self, graph: Graph, options: SimOptions) -> tuple[Graph, list[Action]]:
        """The graph with our own node for them, and upstream's programs."""
        # Frames have the same names in every robot, so each namespace gets a tree of its own.
        graph = replace(
            graph, remappings=graph.remappings | {"/tf": "tf", "/tf_static": "tf_static"}
        )
        share, programs = Path(get_package_share_directory("olaf_bringup")), []

        def start(package: str, **details: object) -> None:
            require(package)
            programs.append(
                Node(
                    package=package,
                    executable=package,
                    namespace=graph.namespace,
                    remappings=list(graph.remappings.items()),
                    additional_env=graph.environment,
                    **details,
                )
            )

        if self.tf and part_of("transforms") in read_parts(options.part):
            needed = ("tf2_msgs", "robot_state_publisher")
            if missing := [package for package in needed if not _installed(package)]:
                note = f"no transforms, since {missing[0]} is not installed ({_remedy(missing[0])})"
                graph = replace(graph, notes=(*graph.notes, note))
            else:
                folder = {"character": str(options.character.resolve())}
                ours = NodeSpec("olaf_bringup", "transforms", {**folder}, source="transforms")
                graph = replace(graph, nodes=[ours, *graph.nodes])
                urdf = ParameterValue(to_urdf(load_character(options.character)), value_type=str)
                # Twice the rate of the joint states, so that it skips none.
                parameters = {"robot_description": urdf, "publish_frequency": 2 / TICK}
                start("robot_state_publisher", parameters=[parameters])
        if self.rviz:
            start("rviz2", arguments=["-d", str(share / "config/olaf.rviz")])
        if self.rqt:
            perspective = str(share / "config/olaf.perspective")
            # rqt remembers its plugins for a day, and would miss one that was just built.
            start("rqt_gui", arguments=["--force-discover", "--perspective-file", perspective])
        return graph, programs


def require(package: str) -> None:
    if not _installed(package):
        raise OlafError(f"{package} is not installed ({_remedy(package)})")


def _installed(package: str) -> bool:
    try:
        get_package_share_directory(package)
    except PackageNotFoundError:
        return False
    return True


def _remedy(package: str) -> str:
    return f"apt install ros-jazzy-{package.replace('_', '-')}"

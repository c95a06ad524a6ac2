"""Hands a graph to `launch_ros`. Only the launch files import this."""

import signal
from collections.abc import Callable
from typing import Any, TypeVar

from launch.action import Action
from launch.actions import DeclareLaunchArgument, EmitEvent, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import SignalProcess
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from olaf_bringup.claims import claim_clock
from olaf_bringup.control.launching import control_programs
from olaf_bringup.displays import ARGUMENTS, Displays, declare_displays
from olaf_bringup.graph import Graph, NodeSpec
from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_bringup.parking import ECHO
from olaf_bringup.parts import BODY
from olaf_bringup.priority import scheduled

Options = TypeVar("Options", bound=SimOptions)

_FORWARDED_ECHO = 1.0  # s; with no terminal, `ros2 launch` sends its own SIGINT after the user's
_TAKE_DOWN = 10.0  # s


def describe_launch(kind: type[Options], make: Callable[[Options], Graph]) -> LaunchDescription:
    arguments = kind.launch_arguments()

    def start(context: LaunchContext) -> list[Action]:
        options = kind.parse({name: context.launch_configurations[name] for name in arguments})
        options.check()
        asked = {name: context.launch_configurations[name].lower() == "true" for name in ARGUMENTS}
        graph, programs = Displays(**asked).add_to(claim_clock(make(options)), options)
        echo = _FORWARDED_ECHO if context.noninteractive else ECHO
        notes = [LogInfo(msg=note) for note in graph.notes]
        return [*notes, *_actions(graph, options, echo), *programs]

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, *declare_displays(), OpaqueFunction(function=start)])


def _actions(graph: Graph, options: SimOptions, echo: float) -> list[Action]:
    shared: dict[str, Any] = {
        "namespace": graph.namespace,
        "additional_env": graph.environment,
        "remappings": list(graph.remappings.items()),
        "output": "screen",
        "sigterm_timeout": str(graph.rest_patience + _TAKE_DOWN),
    }
    shield = []
    if graph.rest_patience:
        # Ctrl-C goes to every process. Only the manager may hear it, and needs time to rest him.
        shield = ["env", "--block-signal=INT,HUP"]

    def prefix(node: NodeSpec) -> str | None:
        return " ".join([*shield, *scheduled(node.priority)]) or None

    nodes = [
        Node(
            package=node.package,
            executable=node.executable,
            name=node.name,
            exec_name=node.name,
            parameters=[node.parameters],
            on_exit=Shutdown() if node.ends_run else None,
            prefix=prefix(node),
            **shared,
        )
        for node in graph.nodes
    ]
    if isinstance(options, HardwareOptions) and options.ros2_control and BODY in graph.parts:
        nodes += control_programs(options, shared, " ".join(shield))
    end_nodes = SignalProcess(signal_number=signal.SIGTERM, process_matcher=nodes.__contains__)
    management = {
        "nodes": [node.name for node in graph.nodes],
        "part": ",".join(graph.parts),
        "rest_patience": graph.rest_patience,
        "signal_echo": echo,
    }
    manager = Node(
        package="olaf_bringup",
        executable="lifecycle_manager",
        name=graph.manager,
        parameters=[management],
        on_exit=[EmitEvent(event=end_nodes), Shutdown()] if shield else Shutdown(),
        **shared,
    )
    return [*nodes, manager]

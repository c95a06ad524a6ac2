"""The robot in simulation: `ros2 launch olaf_bringup sim.launch.py [headless:=true ...]`."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from olaf_bringup.graph import sim_graph
from olaf_bringup.options import SimOptions

ARGUMENTS = SimOptions.launch_arguments()


def start_nodes(context: LaunchContext) -> list[Action]:
    options = SimOptions.parse({name: context.launch_configurations[name] for name in ARGUMENTS})
    options.check()
    graph = sim_graph(options)
    shared = {"namespace": graph.namespace, "additional_env": graph.environment, "output": "screen"}
    nodes = [
        Node(
            package=node.package,
            executable=node.name,
            parameters=[node.parameters],
            on_exit=Shutdown() if node.ends_run else None,
            **shared,
        )
        for node in graph.nodes
    ]
    manager = Node(
        package="olaf_bringup",
        executable="lifecycle_manager",
        parameters=[{"nodes": [node.name for node in graph.nodes]}],
        on_exit=Shutdown(),
        **shared,
    )
    return [*nodes, manager]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start_nodes)])

"""The robot in simulation: `ros2 launch olaf_bringup sim.launch.py [headless:=true ...]`."""

from launch import LaunchDescription

from olaf_bringup.graph import sim_graph
from olaf_bringup.launching import describe_launch
from olaf_bringup.options import SimOptions


def generate_launch_description() -> LaunchDescription:
    return describe_launch(SimOptions, sim_graph)

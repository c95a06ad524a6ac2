"""The robot in simulation: `ros2 launch olaf_bringup sim.launch.py [headless:=true ...]`."""

from launch import LaunchDescription

from olaf_bringup.launching import describe_launch


def generate_launch_description() -> LaunchDescription:
    return describe_launch("sim")

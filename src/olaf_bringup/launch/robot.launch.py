"""The robot on its buses: `ros2 launch olaf_bringup robot.launch.py [emulate:=true ...]`."""

from launch import LaunchDescription

from olaf_bringup.launching import describe_launch


def generate_launch_description() -> LaunchDescription:
    return describe_launch("robot")

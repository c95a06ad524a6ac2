"""The simulated robot: physics, actuators and sensors."""

from typing import Literal

Simulator = Literal["mujoco", "gazebo"]

"""Gazebo as a physics engine: a second opinion on a policy that trained in MuJoCo."""

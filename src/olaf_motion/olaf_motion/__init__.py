"""Kinematics, the path frame, standing poses and the gait generator."""

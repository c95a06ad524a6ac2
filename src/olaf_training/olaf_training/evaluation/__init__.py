"""Measuring the policies through the code that the robot runs."""

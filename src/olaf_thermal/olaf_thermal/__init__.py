"""Actuator heat."""

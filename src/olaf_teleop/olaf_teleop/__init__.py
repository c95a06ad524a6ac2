"""Turns the operator's commands into puppet input."""

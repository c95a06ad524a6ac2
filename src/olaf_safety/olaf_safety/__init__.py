"""The supervisor, which decides whether the robot may move."""

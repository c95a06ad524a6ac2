"""Talking to a robot that is running: recording its operator, and setting its mood."""

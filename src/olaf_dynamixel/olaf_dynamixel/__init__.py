"""Dynamixel actuators: codec, bus and byte-level emulator."""

"""Feetech STS servos: codec, bus and byte-level emulator."""

"""Emulated Robstride motors, written from the manuals and sharing no code with the driver."""

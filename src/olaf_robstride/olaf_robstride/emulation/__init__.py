"""Emulated Robstride motors, with their own codec and the manuals' own figures."""

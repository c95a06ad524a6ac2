"""Arming and resting, which lie outside the skills. `machine.py` has the states."""

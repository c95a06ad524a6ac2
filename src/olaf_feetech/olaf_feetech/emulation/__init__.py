"""Emulated STS servos. Where the manual is silent, they do what is worse for the host."""

"""Robstride motors on CAN, in the protocol that they leave the factory with."""

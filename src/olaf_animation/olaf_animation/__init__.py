"""Turns puppet input into a policy command and a show pose."""

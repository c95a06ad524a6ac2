"""Trials of whole simulated robots, which acceptance tests and `olaf eval` are made of."""

"""What stands between targets and motors, real or simulated."""

"""Makes a character folder from a robot model."""

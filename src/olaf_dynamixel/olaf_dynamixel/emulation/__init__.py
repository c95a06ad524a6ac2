"""X-series servos, emulated at the level of bytes."""

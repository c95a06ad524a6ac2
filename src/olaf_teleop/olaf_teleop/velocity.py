from olaf_teleop.sources.topics import VelocityInput  # noqa: F401

from olaf_teleop.sources.gamepad import Gamepad  # noqa: F401

"""The IMU driver: a WitMotion sensor or any `Imu` topic, read once a tick."""

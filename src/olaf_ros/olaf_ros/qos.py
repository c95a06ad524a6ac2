"""The quality-of-service profiles of every topic."""

from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

# Reliable, so any subscriber can connect. The depth covers a pause of `MAX_PAUSE`.
STREAM = QoSProfile(depth=10)

# For the operator's commands, where only the newest counts and a flood must not queue.
NEWEST = QoSProfile(depth=1)

# For reading sensors: best effort connects to any driver, reliable or not.
SENSOR = qos_profile_sensor_data

# A late subscriber still gets the last message.
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

"""What all nodes share: lifecycle base, ticks, QoS, spinning and message conversions."""

"""A careless sender's messages: sticks and velocities all over their ranges, and no buttons."""

from collections.abc import Iterator

import numpy as np
from geometry_msgs.msg import Twist
from sensor_msgs.msg import Joy

from olaf_ros.cdr import encode
from olaf_teleop.layout import BUTTONS

RATE = 1000  # Hz, on each topic
_HELD = RATE // 2  # messages between jumps, so that smoothing cannot average them away


def flood(seed: int = 0) -> Iterator[tuple[bytes, bytes]]:
    """Pairs for `joy` and `cmd_vel`, without end. They take turns to steer."""
    random, released = np.random.default_rng(seed), [0] * len(BUTTONS)
    while True:
        for pad in (0, 0, 0, 1, 1):  # the pad hands back half a second after it is let go
            values = random.uniform(-1, 1, 7) + random.normal(0, 0.1, (_HELD, 7))
            for forward, left, turn, *sticks in values.clip(-1, 1).tolist():
                axes = [*(pad * stick for stick in sticks), 0.0, 0.0]
                yield (
                    encode(Joy, {"axes": axes, "buttons": released}),
                    encode(Twist, {"linear": {"x": forward, "y": left}, "angular": {"z": turn}}),
                )

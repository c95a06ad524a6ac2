"""Message stamps as whole nanoseconds, which compare exactly."""

from builtin_interfaces.msg import Time
from std_msgs.msg import Header

SECOND = 1_000_000_000  # ns

# What is older than this is treated as missing: five ticks.
STALE_AFTER = SECOND // 10


def stamp_of(header: Header) -> int:
    return header.stamp.sec * SECOND + header.stamp.nanosec


def header_at(stamp: int, frame: str = "") -> Header:
    seconds, nanoseconds = divmod(stamp, SECOND)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame)

"""Message stamps as whole nanoseconds, which compare exactly."""

from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from olaf_core.deadlines import LATE_AFTER, SECOND, STALE_AFTER

__all__ = ["LATE_AFTER", "SECOND", "STALE_AFTER", "header_at", "stamp_of"]


def stamp_of(header: Header) -> int:
    return header.stamp.sec * SECOND + header.stamp.nanosec


def header_at(stamp: int, frame: str = "") -> Header:
    seconds, nanoseconds = divmod(stamp, SECOND)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame)

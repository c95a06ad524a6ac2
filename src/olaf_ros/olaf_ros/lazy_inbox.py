"""An inbox that builds only the messages that are read. Building one is most of rclpy's cost."""

import struct
from collections.abc import Callable
from typing import Any

from rclpy.serialization import deserialize_message

from olaf_ros.stamps import SECOND
from olaf_ros.ticks import Inbox, Tick


class LazyInbox(Inbox):
    """For a raw subscription to a type whose first field is its header."""

    def __init__(self, kind: type, read: Callable[[bytes], Any] | None = None) -> None:
        super().__init__()
        self._read = read or (lambda data: deserialize_message(data, kind))

    def put(self, message: bytes) -> None:
        # CDR opens with four bytes, of which the second's lowest bit is set for little-endian.
        seconds, nanoseconds = struct.unpack_from("<iI" if message[1] & 1 else ">iI", message, 4)
        self._messages.append((seconds * SECOND + nanoseconds, message))

    def previous(self, tick: Tick) -> Any | None:
        return self._built(super().previous(tick))

    def current(self, tick: Tick) -> Any | None:
        return self._built(super().current(tick))

    def answered(self, tick: Tick) -> bool:
        """Whether `previous` would find a message."""
        return super().previous(tick) is not None

    def _built(self, data: bytes | None) -> Any | None:
        return None if data is None else self._read(data)

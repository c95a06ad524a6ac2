"""Tells a body driver that has died from one that has only paused.

Both fall silent, and DDS takes seconds to tell them apart. So the driver binds a socket name,
which the kernel frees the moment that its process ends. The name is seen only on the same
computer; from elsewhere, a death is noticed as silence.
"""

import socket
import zlib
from contextlib import suppress

from rclpy.node import Node


class BodyDriverLiveness:
    """The driver calls `announce`, and a watcher polls `died`. Both `close` it when done."""

    def __init__(self, node: Node) -> None:
        robot = f"{node.context.get_domain_id()}-{zlib.crc32(node.get_namespace().encode())}"
        self._name = f"\0olaf-{robot}-body-driver"
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._alive = False

    def announce(self) -> None:
        """Show that this process is alive, until `close` or its end."""
        with suppress(OSError):  # another has the name, so our death will be noticed as silence
            self._socket.bind(self._name)

    def died(self) -> bool:
        """Whether a driver that was alive at the last call has ended since."""
        was_alive, self._alive = self._alive, self._socket.connect_ex(self._name) == 0
        return was_alive and not self._alive

    def close(self) -> None:
        self._socket.close()

"""Subscriptions that wake nobody: waking costs more than reading."""

from collections.abc import Iterator
from typing import Any

from rclpy.subscription import Subscription

from olaf_ros.inputs import Input, never  # noqa: F401


class Polled:
    """A raw subscription whose messages wait in DDS, up to its depth, until they are taken."""

    def __init__(self, subscription: Subscription) -> None:
        self._subscription = subscription
        self._depth = subscription.qos_profile.depth

    def take(self) -> Iterator[tuple[bytes, dict[str, Any]]]:
        """Oldest first, with `source_timestamp` and `received_timestamp` in ns of system time."""
        take, kind = self._subscription.handle.take_message, self._subscription.msg_type
        for _ in range(self._depth):  # so that a flood cannot hold the caller
            if (taken := take(kind, True)) is None:
                return
            yield taken

"""Fast topics, for a slow node that reads them when it is ready."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from olaf_ros.inputs import quiet_node
from olaf_ros.internals import take

LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)

Stream = tuple[type, str, Callable[[Any], None], QoSProfile]  # the type, topic, reader and profile


class Streams:
    """Subscribed from the first `read` until `pause`. A read gives each reader what has come.

    Their node is in no executor. In its queue they would hold up every other callback on a
    busy computer, and rclpy's events executor can crash on a message for a closed subscription.
    """

    def __init__(self, owner: Node, *streams: Stream) -> None:
        self._owner, self._streams = owner, streams
        self._open: list[tuple[Any, Callable[[Any], None]]] = []
        self._node = quiet_node(owner, "streams", owner.context)

    def read(self) -> None:
        if not self._open:
            for kind, topic, reader, profile in self._streams:
                name = self._owner.resolve_topic_name(topic)
                self._open.append(
                    (self._node.create_subscription(kind, name, reader, profile), reader)
                )
        for subscription, reader in self._open:
            for message, _ in take(subscription):
                reader(message)

    def pause(self) -> None:
        while self._open:
            self._node.destroy_subscription(self._open.pop()[0])

    def close(self) -> None:
        self._node.destroy_node()

"""What ROS's discovery says about the publishers of one topic."""

import math
import time

from rclpy.node import Node
from rclpy.topic_endpoint_info import TopicEndpointInfo

from olaf_ros.topics import EXCLUSIVE

REFRESH = 0.2  # s for which an answer is used again, since a flood would ask with each message
PLAYER_LINGERS = 0.5  # s; a player's last messages may be read after it has gone
BAG_PLAYER = "rosbag2_player"  # the node of `ros2 bag play`


class Publishers:
    """The publishers on `topics`, which are full names and feed one input of `node`."""

    def __init__(self, node: Node, *topics: str) -> None:
        self._node, self.topics = node, list(topics)
        self._found: list[TopicEndpointInfo] = []
        self._asked = self._player_sought = self._player_seen = -math.inf

    def endpoints(self) -> list[TopicEndpointInfo]:
        ask = self._node.get_publishers_info_by_topic
        self._found = [each for topic in self.topics for each in ask(topic)]
        self._asked = time.monotonic()
        return self._found

    def publishers(self, fresh: bool = False) -> frozenset[bytes]:
        """Their identifiers."""
        return frozenset(bytes(each.endpoint_gid) for each in self._recent(fresh))

    def names(self) -> list[str]:
        """Of their nodes."""
        return sorted({node_name(each) for each in self._recent(False)})

    def has_player(self) -> bool:
        """Whether one is `ros2 bag play`, or a node that also doubles a stream of the robot's."""
        now = time.monotonic()
        if now - self._player_sought >= REFRESH or self._player_seen < self._player_sought:
            self._player_sought, endpoints = now, self.endpoints()
            suspects = {node_name(each) for each in endpoints}
            if any(each.node_name.startswith(BAG_PLAYER) for each in endpoints) or any(
                len(names) > 1 and names & suspects for names in map(self._senders_of, EXCLUSIVE)
            ):
                self._player_seen = now
        return now - self._player_seen < PLAYER_LINGERS

    def _senders_of(self, topic: str) -> set[str]:
        name = self._node.resolve_topic_name(topic)
        if self._node.count_publishers(name) < 2:
            return set()
        return {node_name(each) for each in self._node.get_publishers_info_by_topic(name)}

    def _recent(self, fresh: bool) -> list[TopicEndpointInfo]:
        return (
            self.endpoints() if fresh or time.monotonic() - self._asked > REFRESH else self._found
        )


def node_name(endpoint: TopicEndpointInfo) -> str:
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"

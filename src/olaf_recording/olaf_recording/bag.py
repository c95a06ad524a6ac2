"""Entries into MCAP, in the `ros2` profile that `ros2 bag` and Foxglove read."""

from collections.abc import Iterable
from typing import BinaryIO

from mcap.writer import Writer

from olaf_recording.provenance import RECORD
from olaf_recording.topics import Entry, Topic
from olaf_ros.schemas import definition

_LATCHED = """\
- history: keep_last
  depth: 1
  reliability: reliable
  durability: transient_local
  deadline: {sec: 0, nsec: 0}
  lifespan: {sec: 0, nsec: 0}
  liveliness: automatic
  liveliness_lease_duration: {sec: 0, nsec: 0}
  avoid_ros_namespace_conventions: false
"""


class Bag:
    """`run` is from `provenance.describe`. A topic gets its channel with its first message."""

    def __init__(self, stream: BinaryIO, topics: Iterable[Topic], run: dict[str, str]) -> None:
        self._topics = {topic.name: topic for topic in topics}
        self._prefix = run["namespace"].rstrip("/")
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._writer = Writer(stream)
        self._writer.start(profile="ros2")
        self._writer.add_metadata(RECORD, run)

    def add(self, entries: Iterable[Entry]) -> None:
        for received, published, topic, sequence, data in entries:
            channel = self._channels.get(topic) or self._register(self._topics[topic])
            self._writer.add_message(channel, received, data, published, sequence % 2**32)

    def flush(self) -> None:
        """End the chunk, so that a reader which goes through the file in order finds it all."""
        self._writer.flush()

    def finish(self) -> None:
        """Write the index."""
        self._writer.finish()

    def _register(self, topic: Topic) -> int:
        if topic.type not in self._schemas:
            text = definition(topic.type).encode()
            self._schemas[topic.type] = self._writer.register_schema(topic.type, "ros2msg", text)
        self._channels[topic.name] = self._writer.register_channel(
            f"{self._prefix}/{topic.name}",
            "cdr",
            self._schemas[topic.type],
            {"offered_qos_profiles": _LATCHED if topic.latched else ""},
        )
        return self._channels[topic.name]

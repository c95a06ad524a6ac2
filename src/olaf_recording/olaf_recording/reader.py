"""A recording's messages, by the robot's own topic names."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from mcap.records import Channel, Message, Metadata, Schema

from olaf_core.errors import OlafError
from olaf_recording.provenance import FORMAT, RECORD
from olaf_recording.records import Records
from olaf_recording.topics import ALWAYS, ON_REQUEST, Entry
from olaf_ros.cdr import Malformed, Reader
from olaf_ros.schemas import message_class

TYPES = {topic.name: topic.type for topic in ALWAYS + ON_REQUEST}

_LISTED = 8  # topics in an error


class Recording:
    """A file of the recorder's, or of `ros2 bag record`, with one robot in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.run: dict[str, str] = {}  # as `provenance.describe` gave it; empty for another's file
        self._records = Records(path)
        self._readers: dict[str, Reader] = {}
        self._prefix = self._find_robot()

    @property
    def complete(self) -> bool:
        """Whether its writer closed it. Known once `entries` has run to its end."""
        return self._records.complete

    @property
    def warnings(self) -> list[str]:
        cut = "it was cut short, and is read up to the cut; `olaf recover` makes an indexed copy"
        return [] if self.complete else [cut]

    def entries(self, topics: Collection[str]) -> Iterator[Entry]:
        """In the file's order."""
        wanted = {f"{self._prefix}/{topic}": topic for topic in topics}
        schemas: dict[int, Schema] = {}
        channels: dict[int, str] = {}
        for record in self._records:
            if isinstance(record, Message):
                if topic := channels.get(record.channel_id):
                    times = record.log_time, record.publish_time
                    yield Entry(*times, topic, record.sequence, record.data)
            elif isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel) and (topic := wanted.get(record.topic)):
                schema = schemas.get(record.schema_id)
                found = schema.name if schema else "no type", record.message_encoding
                if schema is None or found != (TYPES[topic], "cdr"):
                    raise OlafError(
                        f"{self.path}: {record.topic} holds {' in '.join(found)}, "
                        f"and not {TYPES[topic]} in cdr"
                    )
                channels[record.id] = topic
                text = schema.data.decode(errors="replace") if schema.encoding == "ros2msg" else ""
                self._readers[topic] = Reader(message_class(schema.name), text or None)

    def read(self, entry: Entry) -> Any:
        """The message of one of `entries`, as named tuples with the fields that its type has today.

        It is read by the definition stored in the file. A field added since is zero or empty.
        """
        try:
            return self._readers[entry.topic](entry.data)
        except Malformed as error:
            problem = f"a message on {entry.topic} is not a {TYPES[entry.topic]}: {error}"
            raise OlafError(f"{self.path}: {problem}") from None

    def _find_robot(self) -> str:
        """The namespace of the first body states."""
        others: dict[str, None] = {}
        for record in self._records:
            if isinstance(record, Metadata) and record.name == RECORD:
                self.run = record.metadata
                if (found := self.run.get("format")) != FORMAT:
                    raise OlafError(f"{self.path}: format {found}, and this version reads {FORMAT}")
            elif isinstance(record, Channel):
                if record.topic.endswith("/body/states"):
                    return record.topic.removesuffix("/body/states")
                others[record.topic] = None
        if not others:
            why = "holds no messages" if self.complete else "was cut short before its first message"
            raise OlafError(f"{self.path}: it {why}")
        names = ", ".join(list(others)[:_LISTED]) + (", …" if len(others) > _LISTED else "")
        raise OlafError(f"{self.path}: no robot's body/states are in it; it has {names}")

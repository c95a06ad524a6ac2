"""The recorder node. It only listens, so nothing that befalls it reaches the robot."""

import os
import time
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_recording.flight import FlightRecorder, default_folder
from olaf_recording.provenance import describe
from olaf_recording.schemas import message_class
from olaf_recording.tape import Tape
from olaf_recording.topics import ALWAYS, ON_REQUEST, Entry, Topic
from olaf_ros.lifecycle import OlafNode
from olaf_ros.spinning import run

DRAIN_EVERY = 0.25  # s
DEPTH = 1000  # messages that DDS keeps of a topic: 20 s, for a slow disk or a busy computer
DISCOVERY = 2.0  # s that activation waits to find the source of the ticks


class Taps:
    """Raw subscriptions on a node that is in no executor, so that no message wakes Python."""

    def __init__(self, owner: Node, topics: tuple[Topic, ...]) -> None:
        self._node = Node(
            f"_{owner.get_name()}_taps",
            namespace=owner.get_namespace(),
            context=owner.context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self.subscriptions = {
            topic.name: self._node.create_subscription(
                message_class(topic.type),
                owner.resolve_topic_name(topic.name),
                lambda _: None,
                _profile(topic),
                raw=True,
            )
            for topic in topics
        }

    def drain(self) -> list[Entry]:
        entries = []
        for topic, subscription in self.subscriptions.items():
            with subscription.handle:
                take, kind = subscription.handle.take_message, subscription.msg_type
                for _ in range(DEPTH):
                    if (taken := take(kind, True)) is None:
                        break
                    data, info = taken
                    # Cyclone DDS gives neither a time of arrival nor a sequence number.
                    published, received = info["source_timestamp"], info["received_timestamp"]
                    sequence = info.get("publication_sequence_number") or 0
                    entries.append(Entry(received or published, published, topic, sequence, data))
        return sorted(entries)

    def close(self) -> None:
        self._node.destroy_node()


def _profile(topic: Topic) -> QoSProfile:
    if topic.latched:
        return QoSProfile(depth=DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    # Best effort connects to any outside sender. The robot's own publishers are all reliable.
    own = ReliabilityPolicy.RELIABLE if topic in ALWAYS else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=DEPTH, reliability=own)


class RecorderNode(OlafNode):
    loads_character = False

    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", **options)
        self._record = self.parameter("record", "", "A new MCAP file to record into; empty is none")
        self._flights = self.parameter(
            "flights", str(default_folder()), "The folder for the 30 s before each fault"
        )
        self._policies = self.parameter(
            "policies", "", "The policy node's folder of policies, which is noted for a replay"
        )

    def configure(self) -> None:
        character = Path(self.get_parameter("character").value or OLAF)
        policies = Path(self._policies) if self._policies else None
        self._run = describe(character, policies, self.get_namespace())
        self._topics = ALWAYS + ON_REQUEST if self._record else ALWAYS
        # Unlike Path's, this `expanduser` does not raise for a user with no home.
        folder = Path(os.path.expanduser(self._flights))  # noqa: PTH111
        self._flight = FlightRecorder(folder, ALWAYS, self._run)
        self._tape: Tape | None = None
        self._due, self._last_flight = 0.0, "none"
        self._taps = Taps(self, self._topics)
        self._configured.callback(self._taps.close)

    def activate(self) -> None:
        # Only now, so that a start which fails leaves no file in the way of the next.
        if self._record and self._tape is None:
            self._tape = Tape(Path(self._record), self._topics, self._run)
            self._configured.callback(self._close, self._tape)
            self.get_logger().info(f"recording into {self._record}")
        # A replay needs the very first tick, and nothing else waits for a listener.
        deadline = time.monotonic() + DISCOVERY
        ticks = self._taps.subscriptions["body/states"]
        while not ticks.get_publisher_count() and time.monotonic() < deadline:
            time.sleep(0.02)

    def deactivate(self) -> None:
        self._drain(time.monotonic())

    def poll(self, now: float) -> float:
        if now >= self._due:
            self._drain(now)
            self._due = time.monotonic() + DRAIN_EVERY
        return max(self._due - time.monotonic(), 0.0)

    def figures(self) -> dict[str, str]:
        tape = self._tape
        state = "off" if not tape else f"stopped: {tape.stopped}" if tape.stopped else self._record
        return {"recording": state, "last_flight": self._last_flight}

    def _drain(self, now: float) -> None:
        entries = self._taps.drain()
        if (tape := self._tape) and not tape.stopped:
            tape.add(entries, now)
            if tape.stopped:
                self.complain(f"{tape.path} has stopped, and the robot goes on", tape.stopped)
        if fault := self._flight.add(entries):
            try:
                self._last_flight = str(self._flight.save(fault))
                self.get_logger().info(f"what led to the fault is in {self._last_flight}")
            except OlafError as error:
                self.complain("the flight was not saved", str(error))

    def _close(self, tape: Tape) -> None:
        tape.close()
        if tape.stopped:
            self.get_logger().warning(f"{tape.path} is cut short: {tape.stopped}")


def main() -> None:
    run(RecorderNode)

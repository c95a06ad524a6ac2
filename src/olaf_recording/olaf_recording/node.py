"""The recorder node. It only listens, so nothing that befalls it reaches the robot."""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_recording.flight import FlightRecorder, default_folder
from olaf_recording.provenance import describe
from olaf_recording.tape import Tape
from olaf_recording.topics import ALWAYS, ON_REQUEST, Entry, Topic
from olaf_ros.inputs import never
from olaf_ros.internals import Info, take
from olaf_ros.lifecycle import OlafNode
from olaf_ros.schemas import message_class
from olaf_ros.spinning import run
from olaf_ros.topics import EXCLUSIVE

DRAIN_EVERY = 0.25  # s
DEPTH = 1000  # messages that DDS keeps of a topic: 20 s, for a slow disk or a busy computer
DISCOVERY = 2.0  # s that activation waits to find the source of the ticks


def _profile(topic: Topic, lossless: bool) -> QoSProfile:
    if topic.latched:
        return QoSProfile(depth=DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    # Best effort connects to any outside sender, and spares both sides the acknowledgements.
    reliable = (lossless and topic in ALWAYS) or topic.name == "animation_calls"
    policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=DEPTH, reliability=policy)


def entry_of(topic: str, data: bytes, info: Info, since: int, until: int) -> Entry:
    """For a message that came between two drains, at `since` and `until`, in ns of the wall clock.

    Cyclone DDS gives the time of taking as the time of arrival, and no sequence number. The time
    of sending then stands in, kept within that span because the sender's clock may be wrong.
    """
    published, received = info["source_timestamp"], info["received_timestamp"]
    if not 0 < received < until:
        received = min(max(published, since), until)
    return Entry(received, published, topic, info["publication_sequence_number"] or 0, data)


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
        self._gait = self.parameter("gait", "", "The policy node's gait, which is noted too")
        self._law = self.parameter("controller", "", "The policy node's controller, likewise")

    def configure(self) -> None:
        character = Path(self.get_parameter("character").value or OLAF)
        policies = Path(self._policies) if self._policies else None
        chosen = {"gait": self._gait, "controller": self._law}
        self._run = describe(character, policies, self.get_namespace()) | chosen
        self._topics = ALWAYS + ON_REQUEST if self._record else ALWAYS
        # Unlike Path's, this `expanduser` does not raise for a user with no home.
        folder = Path(os.path.expanduser(self._flights))  # noqa: PTH111
        self._flight = FlightRecorder(folder, ALWAYS, self._run)
        self._tape: Tape | None = None
        self._due, self._last_flight = 0.0, "none"
        self._drained = time.time_ns()
        self._taps = {topic.name: self._tap(topic) for topic in self._topics}

    def _tap(self, topic: Topic) -> Callable[[], Iterable[tuple[bytes, Info]]]:
        """The robot's own streams are kept without a stranger's, and other topics whole."""
        kind, profile = message_class(topic.type), _profile(topic, bool(self._record))
        if topic.name in (*EXCLUSIVE, "show/states", "drivers"):
            return self.polled(kind, topic.name, DEPTH, profile).take
        subscription = self.create_subscription(kind, topic.name, never, profile, raw=True)
        self._configured.callback(self.destroy_subscription, subscription)
        return partial(take, subscription)

    def activate(self) -> None:
        # Only now, so that a start which fails leaves no file in the way of the next.
        if self._record and self._tape is None:
            self._tape = Tape(Path(self._record), self._topics, self._run)
            self._configured.callback(self._close, self._tape)
            self.get_logger().info(f"recording into {self._record}")
        # A replay needs the very first tick, and nothing else waits for a listener.
        deadline = time.monotonic() + DISCOVERY
        ticks = self.resolve_topic_name("body/states")
        while not self.count_publishers(ticks) and time.monotonic() < deadline:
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
        since, self._drained = self._drained, time.time_ns()
        entries = sorted(
            entry_of(topic, data, info, since, self._drained)
            for topic, tap in self._taps.items()
            for data, info in tap()
        )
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

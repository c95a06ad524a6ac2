"""The base of the nodes on the 50 Hz path."""

from typing import Any

from rclpy.qos import QoSProfile

from olaf_msgs.msg import ActuatorStates
from olaf_ros import qos
from olaf_ros.cdr import Reader
from olaf_ros.joints import BadMessage
from olaf_ros.lazy_inbox import LazyInbox
from olaf_ros.lifecycle import OlafNode
from olaf_ros.polling import Polled
from olaf_ros.ticks import KEPT, Inbox, Tick, TickSequence


class TickNode(OlafNode):
    """A node that answers each body state, with the same stamp, and runs no timer of its own."""

    quick = False  # states and inboxes give a `Reader`'s results, and not messages

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._polled: list[tuple[Polled, LazyInbox]] = []

    def configure(self) -> None:
        """A subclass calls this last: the default executor serves subscriptions in that order."""
        self._ticks = TickSequence()
        self.subscribe(ActuatorStates, "body/states", self._on_states, quick=self.quick)

    def tick(self, tick: Tick) -> None:
        raise NotImplementedError

    def inbox(self, kind: type, topic: str, profile: QoSProfile = qos.STREAM) -> Inbox:
        inbox = Inbox()
        self.subscribe(kind, topic, inbox.put, profile, quick=self.quick)
        return inbox

    def lazy_inbox(self, kind: type, topic: str, profile: QoSProfile = qos.STREAM) -> LazyInbox:
        """For a topic that is faster than the tick, or of which only the arrival matters."""
        inbox = LazyInbox(kind, Reader(kind) if self.quick else None)
        self.subscribe(kind, topic, inbox.put, profile, raw=True)
        return inbox

    def polled_inbox(self, kind: type, topic: str, profile: QoSProfile = qos.STREAM) -> LazyInbox:
        """The cheapest: it is filled as each tick begins, and its messages wake nobody."""
        inbox = LazyInbox(kind, Reader(kind) if self.quick else None)
        self._polled.append((self.polled(kind, topic, KEPT, profile), inbox))
        self._configured.callback(self._polled.pop)
        return inbox

    def _on_states(self, states: ActuatorStates) -> None:
        tick = self._ticks.next(states)
        if tick is None:
            self.complain("body/states", "dropped a state older than the last one")
            return
        for subscription, inbox in self._polled:
            for data, _ in subscription.take():
                inbox.put(data)
        try:
            self.tick(tick)
        except BadMessage as error:
            self.complain("skipped a tick", str(error))

"""The base of the nodes on the 50 Hz path."""

from rclpy.qos import QoSProfile

from olaf_msgs.msg import ActuatorStates
from olaf_ros import qos
from olaf_ros.joints import BadMessage
from olaf_ros.lazy_inbox import LazyInbox
from olaf_ros.lifecycle import OlafNode
from olaf_ros.ticks import Inbox, Tick, TickSequence


class TickNode(OlafNode):
    """A node that answers each body state, with the same stamp, and runs no timer of its own."""

    def configure(self) -> None:
        """A subclass calls this last: the default executor serves subscriptions in that order."""
        self._ticks = TickSequence()
        self.subscribe(ActuatorStates, "body/states", self._on_states)

    def tick(self, tick: Tick) -> None:
        raise NotImplementedError

    def inbox(self, kind: type, topic: str, profile: QoSProfile = qos.STREAM) -> Inbox:
        inbox = Inbox()
        self.subscribe(kind, topic, inbox.put, profile)
        return inbox

    def lazy_inbox(self, kind: type, topic: str, profile: QoSProfile = qos.STREAM) -> LazyInbox:
        """For a topic that is faster than the tick, or of which only the arrival matters."""
        inbox = LazyInbox(kind)
        self.subscribe(kind, topic, inbox.put, profile, raw=True)
        return inbox

    def _on_states(self, states: ActuatorStates) -> None:
        tick = self._ticks.next(states)
        if tick is None:
            self.complain("body/states", "dropped a state older than the last one")
            return
        try:
            self.tick(tick)
        except BadMessage as error:
            self.complain("skipped a tick", str(error))

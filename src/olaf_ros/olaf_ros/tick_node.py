"""The base of the nodes on the 50 Hz path."""

from typing import Any

from rclpy.qos import QoSProfile

from olaf_msgs.msg import ActuatorStates
from olaf_ros import qos
from olaf_ros.cdr import Malformed, stamp_in
from olaf_ros.inputs import Input
from olaf_ros.joints import BadMessage
from olaf_ros.lifecycle import OlafNode
from olaf_ros.ticks import KEPT, Inbox, Tick, TickSequence
from olaf_ros.topics import PUBLIC

SURVEY_TICKS = 10  # between two looks for senders that a public input cannot hear


class TickNode(OlafNode):
    """A node that answers each body state, with the same stamp, and runs no timer of its own."""

    states_qos = qos.STREAM  # with NEWEST, a node that has paused skips the states that it missed

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._inboxes: list[tuple[Input, Inbox]] = []

    def configure(self) -> None:
        """A subclass calls this last: the default executor serves subscriptions in that order."""
        self._ticks, self._states_heard = TickSequence(), 0
        self._public = [each for each in self.inputs if each.topic in PUBLIC]
        self.subscribe(ActuatorStates, "body/states", self._on_states, self.states_qos)

    def tick(self, tick: Tick) -> None:
        raise NotImplementedError

    def inbox(self, kind: type, topic: str, profile: QoSProfile = qos.STREAM) -> Inbox:
        """Stamped messages to read during a tick. They wake nobody, which saves CPU."""
        polled = self.polled(kind, topic, KEPT, profile)
        inbox = Inbox(polled.read)
        self._inboxes.append((polled, inbox))
        self._configured.callback(self._inboxes.pop)
        return inbox

    def _on_states(self, states: ActuatorStates) -> None:
        tick = self._ticks.next(states)
        if tick is None:
            self.complain("body/states", "dropped a state older than the last one")
            return
        self.tick_stamp = tick.stamp
        for polled, inbox in self._inboxes:
            for data, _ in polled.take():
                inbox.put(data, stamp_in(data))
        for each in self._public:
            each.poll()
        try:
            self.tick(tick)
        except (BadMessage, Malformed) as error:
            self.complain("skipped a tick", str(error))
        self._states_heard += 1
        if self._states_heard % SURVEY_TICKS == 0:
            for each in self._public:
                each.survey()

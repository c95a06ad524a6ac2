"""Which sender of a topic is obeyed, when a recording or a second program sends on it too.

rclpy does not say which publisher a message came from. It gives the publisher's own count of its
messages and the time of sending, and most messages have a stamp. Each of these runs on steadily
within one stream, so a message is attributed to the stream that it continues. The sender that
was heard first is obeyed until it falls silent or its publisher is destroyed.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, Protocol

from olaf_ros.stamps import SECOND

MOST_SENDERS = 16  # that are remembered on one topic
MOST_RATE = 2000  # Hz; a larger gap in the count is another sender, and not lost messages
RIVAL_HOLD = 10.0  # s of silence before a stream that ran beside the robot's own replaces it
MIDSTREAM = 50  # a first count above this means that the sender was running before this node
STAMP_SLACK = SECOND // 2  # by which a stream's stamps may jump, as after a pause
OLD = 5 * SECOND  # between a stamp of the wall clock and the sending, which marks a recording
WALL_CLOCK = 10**9 * SECOND  # a stamp above this, which is in 2001, is not of a simulated clock
WHOLE = frozenset({""})  # the claim on a topic that is not shared


class Refusal(Enum):
    SECOND_SENDER = "a second sender, while the first is obeyed"
    PLAYER = "a new sender, while a recording or another robot is on this topic"
    STALE = "a sender whose stamps are not of this run"


@dataclass(frozen=True)
class Rule:
    """How the senders of one topic take turns."""

    hold: float = 1.0  # s of silence after which a sender gives way
    shared: bool = False  # senders run side by side, each for the names that it lists
    occasional: bool = False  # it is often silent, so a recording may be its only sender


class Arrival(NamedTuple):
    """What is known about one message."""

    channel: Hashable  # the subscription that it came through; several may feed one input
    number: int | None  # in its publisher's count, from 1; Cyclone DDS does not say
    sent: int  # ns, on the wall clock of the sender's computer
    stamp: int  # ns, from its header; 0 if it has none
    time: float  # s, on the clock by which silence is measured
    claim: frozenset[str] = WHOLE  # the names that it speaks for; empty if it asks for nothing
    tick: int | None = None  # ns, the robot's time as it came, in a node that follows it
    epoch: int | None = None  # of the driver, in its states
    data: bytes = b""  # the message itself; a held command is sent again unchanged

    @property
    def out_of_time(self) -> bool:
        """Whether its stamp is known to be far from the robot's time."""
        return bool(self.stamp) and self.tick is not None and abs(self.stamp - self.tick) > SECOND


class Discovery(Protocol):
    """What discovery knows about the topic. It is asked only when there is a doubt."""

    def publishers(self, fresh: bool = False) -> frozenset[bytes]:
        """The identifiers of the topic's publishers, which may be a moment old unless `fresh`."""

    def has_player(self) -> bool:
        """Whether one of them is recognised as the player of a recording."""


@dataclass(eq=False)
class _Sender:
    last: Arrival
    publishers: frozenset[bytes]  # those that existed when it was first heard; it is one of them
    order: int  # the lower, the earlier it took its turn
    head_start: int  # messages that it had sent before it was heard, if it may be a stranger
    period: int = SECOND  # ns between its last two messages
    step: int = 0  # ns between their stamps
    names: frozenset[str] = frozenset()  # all that it has ever claimed
    vetted: bool = False  # it has passed for live
    obeyed: bool = False  # its last message was
    rival: bool = False  # it has run beside the sender that is obeyed
    heard: int = 0  # the number, among all the topic's messages, of its last

    def precedes(self, other: "_Sender") -> bool:
        """The earlier does, unless it is a rival. A node that starts late takes the younger."""
        if self.rival != other.rival:
            return other.rival
        if self.publishers == other.publishers and self.head_start != other.head_start:
            return self.head_start < other.head_start
        return self.order < other.order


class Senders:
    """The senders of one input."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._senders: list[_Sender] = []
        self._messages = 0

    def judge(self, arrival: Arrival, graph: Discovery) -> Refusal | None:
        """Why the message is to be ignored, if it is."""
        if self._rule.shared and not arrival.claim:
            return None  # from a driver of which no actuator answers
        self._messages += 1
        sender = self._attribute(arrival) or self._admit(arrival, graph)
        before, sender.last, sender.heard = sender.last, arrival, self._messages
        sender.names |= arrival.claim
        if before is not arrival:
            sender.period, sender.step = arrival.sent - before.sent, arrival.stamp - before.stamp
        sender.obeyed = False
        if self._rule.occasional and not (arrival.claim and self._holds(before, arrival.time)):
            sender.order = self._messages  # it has let go, so it queues again
        if not sender.vetted:
            if refusal := self._vet(arrival, before, graph):
                return refusal
            sender.vetted = True
        for other in self._senders:
            if other is not sender and self._yields(sender, other, graph):
                sender.rival |= other.heard > sender.order and not self._rule.occasional
                return Refusal.SECOND_SENDER
        sender.obeyed = True
        return None

    @property
    def contested(self) -> bool:
        return len(self._senders) > 1

    def forget(self) -> None:
        """Give the input to whoever sends next."""
        self._senders.clear()

    def _attribute(self, arrival: Arrival) -> _Sender | None:
        """The known sender whose stream the message continues best."""
        misfits = {}
        for sender in self._senders:
            last = sender.last
            other_names = self._rule.shared and sender.names.isdisjoint(arrival.claim)
            if last.channel != arrival.channel or other_names:
                continue
            elapsed = abs(arrival.sent - last.sent)
            gap = arrival.number - last.number if arrival.number and last.number else 1
            # A simulation's stamps can run many times faster than the wall clock.
            reach = STAMP_SLACK + 10 * elapsed
            jumped = not -STAMP_SLACK <= arrival.stamp - last.stamp <= reach
            next_in_count = gap == 1 and arrival.number is not None
            if next_in_count or (not jumped and 0 < gap <= 2 + MOST_RATE * elapsed / SECOND):
                misfits[sender] = (  # the strongest evidence first
                    jumped,
                    arrival.out_of_time != last.out_of_time,
                    gap,
                    arrival.epoch != last.epoch,
                    arrival.stamp != last.stamp + gap * sender.step,
                    arrival.data != last.data,
                    abs(elapsed - sender.period),
                )
        return min(misfits, key=misfits.__getitem__, default=None)

    def _admit(self, arrival: Arrival, graph: Discovery) -> _Sender:
        publishers, count = graph.publishers(fresh=True), arrival.number or 0
        for known in self._senders:
            # The topic's only publisher has lost many messages, or its clock has been set.
            alone = len(publishers) == 1 and known.publishers == publishers
            if alone and count >= (known.last.number or 0) + bool(count):
                return known
        head_start = count if len(publishers) > 1 and count > MIDSTREAM else 0
        self._senders = [each for each in self._senders if each.publishers & publishers]
        if len(self._senders) == MOST_SENDERS:
            self._senders.remove(min(self._senders, key=lambda each: (each.obeyed, each.heard)))
        self._senders.append(_Sender(arrival, publishers, self._messages, head_start))
        return self._senders[-1]

    def _vet(self, arrival: Arrival, before: Arrival, graph: Discovery) -> Refusal | None:
        """Catches a recording where there is no live sender for it to collide with."""
        if self._rule.shared and arrival.out_of_time:
            return Refusal.STALE
        if not (self._rule.shared or self._rule.occasional):
            return None
        # A program that sends one message again and again may have stamped it long ago.
        repeated = before is not arrival and before.stamp == arrival.stamp
        current = arrival.tick is not None and not arrival.out_of_time
        old = WALL_CLOCK < arrival.stamp < arrival.sent - OLD
        if self._rule.occasional and old and not (current or repeated):
            return Refusal.STALE
        return Refusal.PLAYER if graph.has_player() else None

    def _yields(self, sender: _Sender, other: _Sender, graph: Discovery) -> bool:
        arrival, theirs = sender.last, other.last
        return (
            other.vetted
            and other.precedes(sender)
            and bool(theirs.claim & arrival.claim if self._rule.shared else theirs.claim)
            and self._holds(theirs, arrival.time, RIVAL_HOLD if sender.rival else 0.0)
            and bool(other.publishers & graph.publishers())
        )

    def _holds(self, last: Arrival, time: float, at_least: float = 0.0) -> bool:
        return bool(last.claim) and abs(time - last.time) < max(self._rule.hold, at_least)

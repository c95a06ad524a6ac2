"""A node's subscription to one topic, which hands on only what the live sender has sent."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from olaf_msgs.msg import ActuatorStates
from olaf_ros.cdr import Malformed, Reader, stamp_in
from olaf_ros.discovery import Publishers, node_name
from olaf_ros.internals import Info, call_with_info, take
from olaf_ros.schemas import type_name
from olaf_ros.senders import WHOLE, Arrival, Refusal, Rule, Senders
from olaf_ros.stamps import SECOND
from olaf_ros.topics import CLAIMS, PUBLIC, RULES, SAME_INPUT

if TYPE_CHECKING:
    from olaf_ros.lifecycle import OlafNode

# Messages that DDS keeps, of all senders together. Its queue drops the oldest, so in a short one
# a stranger's messages would push out the live ones.
QUEUE = 500
_ANY_SENDER = QoSProfile(depth=QUEUE, reliability=ReliabilityPolicy.BEST_EFFORT)

Callback = Callable[[Any], None]


def never(_: Any) -> None:
    """The callback that marks a subscription as one to be kept from the executor."""


class Input:
    """With a `callback`, it is called with each message. Without, they wait until `take`.

    Of a backlog, the newest `profile.depth` are kept. `overruled` is called instead with the
    messages of a second sender, unless that one is recognised as a recording.
    """

    def __init__(
        self,
        node: "OlafNode",
        kind: Any,
        topic: str,
        profile: QoSProfile,
        callback: Callback | None = None,
        overruled: Callback | None = None,
    ) -> None:
        self.topic, self.read = topic, Reader(kind)
        self._node, self._kind, self._depth = node, kind, profile.depth
        self._callback, self._overruled = callback, overruled
        self._stamped = "header" in kind.get_fields_and_field_types()
        self._claim = CLAIMS.get(topic)
        self._latched = profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        self._opened = ExitStack()
        self._subscription = self._subscribe(
            QoSProfile(
                depth=max(QUEUE, profile.depth),
                reliability=profile.reliability,
                durability=profile.durability,
            )
        )
        self._name = self._subscription.topic_name
        self._stamped_twists: Subscription | None = None
        self._read_twist = Reader(TwistStamped)
        rule = RULES.get(topic, Rule())
        self._senders: Senders = Senders(replace(rule, hold=math.inf) if self._latched else rule)
        self._publishers: Publishers = Publishers(node, self._name)
        for other in node.inputs:
            if other.topic != topic and _input_of(other.topic) == _input_of(topic):
                self._senders, self._publishers = other._senders, other._publishers
                self._publishers.topics.append(self._name)

    def take(self) -> list[tuple[bytes, Info]]:
        """The live sender's waiting messages, oldest first, each with rclpy's facts about it."""
        return self._live(take(self._subscription))

    def survey(self) -> None:
        """Look for publishers that the subscription cannot hear, and hear them or name them."""
        subscriptions = filter(None, (self._subscription, self._stamped_twists))
        heard = sum(each.get_publisher_count() for each in subscriptions)
        if self._node.count_publishers(self._name) <= heard:
            return
        ours = type_name(self._kind).replace("/", "/msg/")
        for each in self._node.get_publishers_info_by_topic(self._name):
            offered, asked = each.qos_profile, self._subscription.qos_profile
            lack = ""
            if each.topic_type == "geometry_msgs/msg/TwistStamped" and self._kind is Twist:
                self._stamped_twists = self._stamped_twists or self._subscribe_stamped()
            elif each.topic_type != ours:
                lack = f"sends {each.topic_type}, and not {ours}"
            elif self._latched and offered.durability != asked.durability:
                lack = "is not transient local"
            elif offered.reliability == ReliabilityPolicy.BEST_EFFORT != asked.reliability:
                if self.topic in PUBLIC:
                    # Not from the start, since best effort can lose a sender's only message.
                    self._subscription = self._subscribe(_ANY_SENDER)
                else:
                    lack = "is not reliable"
            if lack:
                self._node.ignore(self.topic, f"{node_name(each)}, which {lack}")

    def poll(self) -> None:
        """Deliver what has come as `TwistStamped` on a topic of `Twist`."""
        for data, info in take(self._stamped_twists) if self._stamped_twists else ():
            try:
                twist, stamp = self._read_twist(data).twist, stamp_in(data)
            except Malformed as error:
                self._node.ignore(self.topic, f"a message, because {error}")
                continue
            claim = self._claim(twist) if self._claim else WHOLE
            if not self._judge(TwistStamped, data, info, stamp, claim) and self._callback:
                self._callback(twist)

    def close(self) -> None:
        self._opened.close()

    def _subscribe(self, profile: QoSProfile) -> Subscription:
        def deliver(data: bytes, info: Info) -> None:
            # A latched message comes only once, and may do so before activation.
            if subscription is self._subscription and (self._node.active or self._latched):
                for live, _ in self._live(chain([(data, info)], take(subscription))):
                    self._call(self._callback, live)

        subscription = self._node.create_subscription(
            self._kind, self.topic, never, profile, raw=True
        )
        if self._callback:
            call_with_info(subscription, deliver)
        self._opened.callback(self._node.destroy_subscription, subscription)
        return subscription

    def _subscribe_stamped(self) -> Subscription:
        """A context allows a topic only one type, so the second type needs a context of its own."""
        context = Context()
        context.init([], initialize_logging=False, domain_id=self._node.context.get_domain_id())
        self._opened.callback(context.try_shutdown)
        node = quiet_node(self._node, "stamped", context)
        self._opened.callback(node.destroy_node)
        return node.create_subscription(TwistStamped, self._name, never, _ANY_SENDER, raw=True)

    def _live(self, taken: Iterable[tuple[bytes, Info]]) -> list[tuple[bytes, Info]]:
        live = []
        for data, info in taken:
            try:
                stamp = stamp_in(data) if self._stamped else 0
                claim = self._claim(self.read(data)) if self._claim else WHOLE
                states = self._kind is ActuatorStates and self._senders.contested
                epoch = self.read(data).epoch if states else None
            except Malformed as error:
                self._node.ignore(self.topic, f"a message, because {error}")
                continue
            refusal = self._judge(self.topic, data, info, stamp, claim, epoch)
            if refusal is None:
                live.append((data, info))
            elif refusal is Refusal.SECOND_SENDER:
                self._call(self._overruled, data)
        return live[-self._depth :]

    def _judge(
        self,
        channel: Any,
        data: bytes,
        info: Info,
        stamp: int,
        claim: frozenset[str],
        epoch: int | None = None,
    ) -> Refusal | None:
        tick = self._node.tick_stamp
        # A command lasts for a span of the robot's time, which in a simulation is not the wall's.
        now = tick if self.topic in PUBLIC else None
        seconds = (info["received_timestamp"] or time.time_ns() if now is None else now) / SECOND
        count, sent = info["publication_sequence_number"], info["source_timestamp"]
        arrival = Arrival(channel, count, sent, stamp, seconds, claim, tick, epoch, data)
        refusal = self._senders.judge(arrival, self._publishers)
        if refusal and self._latched and len(self._publishers.names()) == 1:
            # A node that was killed stays in discovery for a while, beside its successor.
            self._senders.forget()
            refusal = self._senders.judge(arrival, self._publishers)
        if refusal:
            names = ", ".join(self._publishers.names())
            self._node.ignore(self.topic, f"{refusal.value} (publishers: {names})")
        return refusal

    def _call(self, callback: Callback | None, data: bytes) -> None:
        if callback:
            try:
                message = self.read(data)
            except Malformed as error:
                self._node.ignore(self.topic, f"a message, because {error}")
            else:
                callback(message)


def quiet_node(owner: Node, job: str, context: Context) -> Node:
    """A hidden node beside `owner`, for subscriptions that are in no executor."""
    return Node(
        f"_{owner.get_name()}_{job}",
        namespace=owner.get_namespace(),
        context=context,
        use_global_arguments=False,
        enable_rosout=False,
        start_parameter_services=False,
    )


def _input_of(topic: str) -> str:
    return SAME_INPUT.get(topic, topic)

"""The base of every node."""

import math
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from std_srvs.srv import Trigger

from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_ros import internals, qos
from olaf_ros.inputs import Callback, Input, never
from olaf_ros.parameters import Range, declare

if TYPE_CHECKING:
    from olaf_core.character import Character

Value = TypeVar("Value", bool, int, float, str)

IDLE = 0.1  # s, the longest wait between polls, and so the longest that a signal goes unseen
COMPLAINT_PERIOD = 2.0  # s, between two warnings about one subject


class OlafNode(LifecycleNode):
    """A lifecycle node about one character.

    A subclass declares parameters in `__init__` and builds everything else in `configure`.
    What it makes with `publisher`, `subscribe` and `serve` is destroyed on cleanup, and its
    callbacks run only while the node is active.
    """

    character: "Character"
    loads_character = True  # a node that needs none is spared MuJoCo, and its memory

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.active = False
        self.finished = False  # set by a node that has done its work, to end its process
        self.released = False  # its topics were destroyed, and it has not been configured since
        self._folder = self.parameter("character", str(OLAF), "The character's folder")
        self._configured = ExitStack()
        self._complained: dict[str, float] = {}
        self._complaint = ""
        self._ignored: dict[str, str] = {}  # by topic, since the last diagnostics
        self.inputs: list[Input] = []
        self.tick_stamp: int | None = None  # ns, the robot's time, in a node that follows it
        internals.refuse_invalid_transitions(self, partial(self.complain, "change_state"))

    def configure(self) -> None:
        """Build the node's core and its topics. `self.character` is loaded."""

    def activate(self) -> None:
        """Start work."""

    def deactivate(self) -> None:
        """Stop work."""

    def poll(self, now: float) -> float:
        """Called between callbacks with the steady time; returns the seconds that it can wait."""
        return IDLE

    def figures(self) -> dict[str, str]:
        """Values for this node's entry in `diagnostics`."""
        return {}

    def parameter(
        self, name: str, default: Value, description: str, within: Range | None = None
    ) -> Value:
        """Declare a parameter that is fixed at start-up, and return its value."""
        return declare(self, name, default, description, within)

    def seconds_parameter(
        self, name: str, default: float, description: str, most: float = 1e9
    ) -> float:
        """The same for a length of time, which cannot be negative."""
        return self.parameter(name, default, f"{description}, s", (0.0, most))

    def publisher(self, kind: type, topic: str, profile: QoSProfile = qos.STREAM) -> Publisher:
        publisher = self.create_publisher(kind, topic, profile)
        self._configured.callback(self.destroy_publisher, publisher)
        return publisher

    def subscribe(
        self,
        kind: type,
        topic: str,
        callback: Callback,
        profile: QoSProfile = qos.STREAM,
        overruled: Callback | None = None,
    ) -> None:
        """Call `callback` with each message of the topic's live sender.

        It gets named tuples with the message's fields, which cannot be published. The messages of
        other senders are ignored and named (see `senders`), or go to `overruled` (see `Input`).
        """
        self._keep(Input(self, kind, topic, profile, callback, overruled))

    def polled(self, kind: type, topic: str, depth: int, like: QoSProfile = qos.STREAM) -> Input:
        """The same with no callback, for the node to `take` from when it is awake anyway."""
        profile = QoSProfile(depth=depth, reliability=like.reliability, durability=like.durability)
        return self._keep(Input(self, kind, topic, profile))

    def _keep(self, new: Input) -> Input:
        self.inputs.append(new)
        self._configured.callback(lambda: self.inputs.pop().close())
        return new

    @property
    def subscriptions(self) -> Iterator[Subscription]:
        """Those that an executor is to wait on."""
        return (each for each in super().subscriptions if each.callback is not never)

    def serve(self, name: str, handler: Callable[[], tuple[bool, str]]) -> None:
        """Offer a `Trigger` service, whose handler returns success and a message."""

        def answer(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            refusal = (False, f"{self.get_name()} is not active")
            response.success, response.message = handler() if self.active else refusal
            return response

        self._configured.callback(self.destroy_service, self.create_service(Trigger, name, answer))

    def complain(self, subject: str, reason: str) -> None:
        """Warn in the log, at a limited rate for each subject, and in the next diagnostics."""
        now = time.monotonic()
        self._complaint = f"{subject}: {reason}"
        if now - self._complained.get(subject, -math.inf) >= COMPLAINT_PERIOD:
            self._complained[subject] = now
            self.get_logger().warning(self._complaint)

    def ignore(self, topic: str, what: str) -> None:
        """Name traffic that is not obeyed. Each topic has its own entry in the next diagnostics."""
        self._ignored[f"ignored on {topic}"] = what
        self.complain(topic, f"ignored {what}")

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        result = self._attempt(self._configure)
        if result != TransitionCallbackReturn.SUCCESS:
            self._configured.close()
        return result

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        result = self._attempt(self.activate)
        self.active = result == TransitionCallbackReturn.SUCCESS
        return result

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = False
        return self._attempt(self.deactivate)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._configured.close)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.finished = True  # no transition leads out of the finalized state
        if self.active:
            self.on_deactivate(state)
        return self.on_cleanup(state)

    def destroy_node(self) -> None:
        internals.withdraw_lifecycle_services(self)
        super().destroy_node()

    def _configure(self) -> None:
        if self.loads_character:
            from olaf_core.character import load_character

            self.character = load_character(self._folder or OLAF)
        self.released = False
        self._configured.callback(setattr, self, "released", True)
        self._diagnostics = self.publisher(DiagnosticArray, "diagnostics")
        timer = self.create_timer(1.0, self._report, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._configured.callback(self.destroy_timer, timer)
        self.configure()

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        # rclpy would swallow the exception, and leave the failure unexplained.
        try:
            step()
        except Exception as error:
            mistake = isinstance(error, OlafError)
            self.get_logger().error(str(error) if mistake else traceback.format_exc())
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _report(self) -> None:
        if not self.active:
            return
        for each in self.inputs:
            each.survey()
        figures = self.figures() | self._ignored
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if self._complaint else DiagnosticStatus.OK,
            name=f"{self.get_name()}: node",
            message=self._complaint or "active",
            hardware_id=self.character.name if self.loads_character else "",
            values=[KeyValue(key=key, value=value) for key, value in figures.items()],
        )
        self._complaint, self._ignored = "", {}
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)

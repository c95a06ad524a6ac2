"""What commands that talk to a running robot share."""

import math
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, Literal

from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile

from olaf_core.errors import OlafError
from olaf_ros import qos
from olaf_ros.spinning import check_loopback, ros_session

RESEND_AFTER = 5.0  # s; DDS drops the answer to a goal if the robot has yet to discover the caller
DISCOVERED_AFTER = 0.3  # s after we have found the robot, by which it has found us
CANCEL_TIMEOUT = 3.0  # s


@dataclass(frozen=True, kw_only=True)
class RobotOptions:
    """The base of a command's options."""

    namespace: str = ""
    """The robot's ROS namespace."""
    discovery: Literal["localhost", "subnet"] = "localhost"
    """Where to look for the robot."""
    wait: float = 15.0
    """Seconds to wait for the robot to answer."""


@dataclass(frozen=True, kw_only=True)
class AnyRobotOptions(RobotOptions):
    """The base of those of a command that reads no character."""

    character: Path | None = None
    """Not needed, since the robot that is running has its own."""


class SentGoal:
    """A goal that the robot has taken. It advances while the client spins."""

    def __init__(self, handle: Any, server: ActionClient) -> None:
        self._handle, self._server = handle, server
        self._answer = handle.get_result_async()

    @property
    def result(self) -> Any | None:
        """None until it has ended."""
        return self._answer.result().result if self._answer.done() else None

    @property
    def orphaned(self) -> bool:
        return not self._server.server_is_ready()

    def cancel(self) -> None:
        self._handle.cancel_goal_async()


class Client:
    """A node for one command. Its waits raise `KeyboardInterrupt` on Ctrl-C or SIGTERM."""

    def __init__(self, node: Node, stop: Event, timeout: float) -> None:
        self.node, self.stop = node, stop
        self._timeout = timeout
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._actions: dict[str, ActionClient] = {}
        self._goals: list[SentGoal] = []

    def spin(self, timeout: float = 0.05) -> None:
        """Run one callback, or wait this many seconds for one. It does not look at `stop`."""
        self._executor.spin_once(timeout_sec=timeout)

    def until(self, condition: Callable[[], Any], timeout: float = math.inf) -> Any:
        """Spin until the condition is true, and return its last value."""
        deadline = time.monotonic() + timeout
        while not (value := condition()) and time.monotonic() < deadline:
            if self.stop.is_set():
                raise KeyboardInterrupt
            self.spin()
        return value

    def expect(self, name: str, condition: Callable[[], Any]) -> Any:
        """The same for a sign of life on a topic, service or action, whose absence is an error."""
        if value := self.until(condition, self._timeout):
            return value
        raise OlafError(
            f"no robot answered on {self.node.resolve_topic_name(name)} in ROS domain "
            f"{self.node.context.get_domain_id()} within {self._timeout:g} s; start one with "
            "`olaf sim` or `olaf robot`, or check --namespace, --discovery and ROS_DOMAIN_ID"
        )

    def publisher(self, kind: type, topic: str, profile: QoSProfile = qos.STREAM) -> Publisher:
        """A publisher that somebody already listens to."""
        publisher = self.node.create_publisher(kind, topic, profile)
        self.expect(topic, publisher.get_subscription_count)
        return publisher

    def call(self, kind: type, name: str, request: Any, repeatable: bool = True) -> Any:
        """A service's answer. A request that may be repeated is, if its answer seems lost."""
        server = self.node.create_client(kind, name)
        self.expect(name, server.service_is_ready)
        if not repeatable:
            self.until(lambda: False, DISCOVERED_AFTER)
        answers, sent = [server.call_async(request)], time.monotonic()

        def answered() -> Any:
            nonlocal sent
            if repeatable and time.monotonic() - sent > RESEND_AFTER:
                answers.append(server.call_async(request))
                sent = time.monotonic()
            return next((answer for answer in answers if answer.done()), None)

        return self.expect(name, answered).result()

    def action(self, kind: type, name: str) -> ActionClient:
        """A client of an action that the robot offers."""
        if name not in self._actions:
            self._actions[name] = ActionClient(self.node, kind, name)
        self.expect(name, self._actions[name].server_is_ready)
        return self._actions[name]

    def start(self, kind: type, name: str, request: Any) -> SentGoal:
        """Send a goal. It is cancelled if the command ends first."""
        server = self.action(kind, name)
        answer, sent = server.send_goal_async(request), time.monotonic()

        def answered() -> bool:
            nonlocal answer, sent
            if not answer.done() and time.monotonic() - sent > RESEND_AFTER:
                answer, sent = server.send_goal_async(request), time.monotonic()
            return answer.done()

        try:
            self.expect(name, answered)
        except KeyboardInterrupt:  # the goal is on its way, and only its answer can cancel it
            self._linger(answer.done)
            if not answer.done():
                raise
        if not answer.result().accepted:
            raise OlafError(f"the robot rejected the goal on {name}")
        self._goals = [goal for goal in self._goals if goal.result is None]
        self._goals.append(SentGoal(answer.result(), server))
        return self._goals[-1]

    def run(self, kind: type, name: str, request: Any) -> Any:
        """Send a goal and return its result."""
        goal = self.start(kind, name, request)
        self.until(lambda: goal.result is not None or goal.orphaned)
        if not self.until(lambda: goal.result is not None, timeout=0.5):  # it may be in the queue
            raise OlafError(f"the robot went away before it finished {name}")
        return goal.result

    def cancel_all(self) -> None:
        """Cancel the goals that are still running, and see them end."""
        running = [goal for goal in self._goals if goal.result is None]
        for goal in running:
            goal.cancel()
        self._linger(lambda: all(goal.result is not None or goal.orphaned for goal in running))

    def _linger(self, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + CANCEL_TIMEOUT
        while not done() and time.monotonic() < deadline:
            self.spin()


@contextmanager
def connect(options: RobotOptions, command: str) -> Iterator[Client]:
    """A client in the robot's namespace. However it is left, its goals are cancelled."""
    if not re.fullmatch(r"/?([A-Za-z]\w*(/[A-Za-z]\w*)*)?", options.namespace, re.ASCII):
        raise OlafError(
            f"namespace '{options.namespace}' must be words of letters, digits and underscores "
            "that start with a letter, joined by slashes"
        )
    if not options.wait > 0:
        raise OlafError(f"wait must be a positive number of seconds, found {options.wait}")
    with ros_session([], options.discovery) as stop:
        node = Node(
            f"olaf_{command}_{os.getpid()}",
            namespace="/" + options.namespace.lstrip("/"),
            start_parameter_services=False,
        )
        client = Client(node, stop, options.wait)
        try:
            check_loopback(node)
            yield client
        finally:
            client.cancel_all()
            node.destroy_node()

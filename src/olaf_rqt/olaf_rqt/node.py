"""The dashboard's side of ROS. Callbacks only queue, so any thread may spin the node."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.exceptions import InvalidNamespaceException
from rclpy.node import Node
from rclpy.task import Future
from rclpy.validate_namespace import validate_namespace
from std_srvs.srv import Trigger

from olaf_core.errors import OlafError
from olaf_msgs.msg import RobotStatus
from olaf_ros import qos
from olaf_rqt.board import Board, DiagnosticEntry, Level

_BACKLOG = 10_000  # entries, should the window stop reading them

SERVICES = ("estop", "confirm_pose", "arm", "rest", "reset")

# Gives success and a message, or None until there is an answer.
Answer = Callable[[], tuple[bool, str] | None]


class RobotLink:
    """Topics and the supervisor's services, on a node that rqt may share with other plugins."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._reports: deque[DiagnosticEntry] = deque(maxlen=_BACKLOG)
        self._statuses: deque[tuple[float, str, str, bool]] = deque(maxlen=1)
        self._subscriptions = [
            node.create_subscription(DiagnosticArray, "diagnostics", self._on_reports, 100),
            node.create_subscription(RobotStatus, "status", self._on_status, qos.LATCHED),
        ]
        self._clients = {name: node.create_client(Trigger, name) for name in SERVICES}

    def fill(self, board: Board) -> None:
        """Hand over what has arrived."""
        while self._statuses:
            board.take_status(*self._statuses.popleft())
        while self._reports:
            board.take_report(self._reports.popleft())

    def emergency_stop(self) -> Answer:
        return self.call("estop")

    def call(self, service: str) -> Answer:
        if not self._clients[service].service_is_ready():
            return lambda: (False, f"nothing offers {self._node.resolve_service_name(service)}")
        reply: Future = self._clients[service].call_async(Trigger.Request())
        return lambda: (reply.result().success, reply.result().message) if reply.done() else None

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        for client in self._clients.values():
            self._node.destroy_client(client)

    def _on_reports(self, array: DiagnosticArray) -> None:
        now = time.monotonic()
        for status in array.status:
            level = Level(min(ord(status.level), Level.STALE))
            values = {pair.key: pair.value for pair in status.values}
            self._reports.append(DiagnosticEntry(now, status.name, level, status.message, values))

    def _on_status(self, status: RobotStatus) -> None:
        self._statuses.append((time.monotonic(), status.mode, status.reason, status.alarm))


@contextmanager
def own_node(namespace: str, discovery: str = "") -> Iterator[tuple[RobotLink, Event]]:
    """A link that a thread of its own spins, and an event that a signal to stop will set."""
    # Not at the top: rqt loads this module on the system's Python, without our dependencies.
    from olaf_ros.spinning import check_loopback, make_executor, ros_session

    try:
        validate_namespace(namespace)
    except InvalidNamespaceException:
        raise OlafError(
            f"namespace '{namespace}' must be words of letters, digits and underscores "
            "that start with a letter, joined by slashes"
        ) from None
    with ros_session([], discovery) as stop:
        node = Node("dashboard", namespace=namespace)
        check_loopback(node)
        link, executor = RobotLink(node), make_executor()
        executor.add_node(node)

        def spin() -> None:
            while not stop.is_set():
                executor.spin_once(timeout_sec=0.1)

        thread = Thread(target=spin)
        thread.start()
        try:
            yield link, stop
        finally:
            stop.set()
            thread.join()
            executor.shutdown()
            node.destroy_node()

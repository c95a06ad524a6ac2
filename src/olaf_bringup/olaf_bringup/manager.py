"""The lifecycle manager: up in order, down in reverse, and a failure names the node."""

import sys
import time
from collections.abc import Callable, Sequence

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter

from olaf_ros.spinning import ros_session

NAME = "lifecycle_manager"
UP_TIMEOUT = 120.0  # s for one transition; a first start on a small computer is slow
DOWN_TIMEOUT = 3.0  # s


class TransitionFailed(Exception):
    pass


class LifecycleManager:
    """Drives the named nodes through their `change_state` services.

    `obstacle` gives the reason to stop waiting for a node, such as its death, or an empty string.
    """

    def __init__(self, node: Node, names: Sequence[str], timeout: float = UP_TIMEOUT) -> None:
        self._log = node.get_logger()
        self._timeout = timeout
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._clients = {n: node.create_client(ChangeState, f"{n}/change_state") for n in names}
        self._configured: list[str] = []

    def bring_up(self, obstacle: Callable[[str], str]) -> None:
        """Configure every node, then activate every node, or raise `TransitionFailed`."""
        for name in self._clients:
            self._request(name, "configure", self._timeout, obstacle)
            self._configured.append(name)
        for name in self._clients:
            self._request(name, "activate", self._timeout, obstacle)

    def take_down(self, obstacle: Callable[[str], str]) -> None:
        """Shut down what was brought up. One node's failure does not spare the others."""

        def gone(name: str) -> str:
            return obstacle(name) or ("" if self._clients[name].service_is_ready() else "it left")

        while self._configured:
            name = self._configured.pop()
            try:
                self._request(name, "shutdown", DOWN_TIMEOUT, gone)
            except TransitionFailed as error:
                if not gone(name):
                    self._log.warning(str(error))

    def _request(
        self, name: str, label: str, timeout: float, obstacle: Callable[[str], str]
    ) -> None:
        client, deadline = self._clients[name], time.monotonic() + timeout

        def wait_until(done: Callable[[], bool]) -> None:
            while not done():
                late = f"no answer within {timeout:g} s" if time.monotonic() > deadline else ""
                if reason := obstacle(name) or late:
                    raise TransitionFailed(f"{name} failed to {label}: {reason}")
                self._executor.spin_once(timeout_sec=0.05)

        wait_until(client.service_is_ready)
        answer = client.call_async(ChangeState.Request(transition=Transition(label=label)))
        wait_until(answer.done)
        if not answer.result().success:
            raise TransitionFailed(f"{name} failed to {label}; its own message says why")


def main() -> int:
    """The manager as a process of its own, for launch files."""
    with ros_session() as stop:
        node = Node(NAME)
        descriptor = ParameterDescriptor(description="Nodes, in order", read_only=True)
        names = node.declare_parameter("nodes", Parameter.Type.STRING_ARRAY, descriptor).value
        if not names:
            print("parameter 'nodes' must list the nodes to manage", file=sys.stderr)
            return 2
        manager = LifecycleManager(node, names)
        try:
            manager.bring_up(lambda _: "interrupted" if stop.is_set() else "")
            node.get_logger().info(f"active: {', '.join(names)}")
            while not stop.is_set():
                time.sleep(0.1)
        except TransitionFailed as error:
            if not stop.is_set():
                node.get_logger().error(f"{error}; taking the others down")
                return 1
        finally:
            manager.take_down(lambda _: "")
    return 0

"""The lifecycle manager: up in order, down in reverse, and a failure names the node."""

import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from threading import Event

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter

from olaf_bringup.claims import claim
from olaf_bringup.launched import Launched
from olaf_bringup.parking import ECHO, Parking
from olaf_bringup.parts import PARTS, read_parts
from olaf_core.errors import OlafError
from olaf_ros.parameters import declare
from olaf_ros.spinning import ros_session

NAME = "lifecycle_manager"
UP_TIMEOUT = 120.0  # s for one transition; a first start on a small computer is slow
DOWN_TIMEOUT = 3.0  # s
ASK_STATE_AFTER = 1.0  # s without an answer
GOALS = {"configure": "inactive", "activate": "active", "shutdown": "finalized"}

# For a node's name, the reason to stop waiting for it, such as its death; else an empty string.
Obstacle = Callable[[str], str]


class TransitionFailed(Exception):
    pass


class LifecycleManager:
    """Drives the named nodes through their `change_state` services."""

    def __init__(self, node: Node, names: Sequence[str], timeout: float = UP_TIMEOUT) -> None:
        self._node, self._log = node, node.get_logger()
        self._timeout = timeout
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._clients = {n: node.create_client(ChangeState, f"{n}/change_state") for n in names}
        self._states = {n: node.create_client(GetState, f"{n}/get_state") for n in names}
        self._configured: list[str] = []

    def bring_up(self, obstacle: Obstacle) -> None:
        """Configure every node, then activate every node, or raise `TransitionFailed`."""
        self._log.info(f"starting {', '.join(self._clients)}")
        for name in self._clients:
            self._request(name, "configure", self._timeout, obstacle)
            self._configured.append(name)
        for name in self._clients:
            self._request(name, "activate", self._timeout, obstacle)

    def take_down(self, obstacle: Obstacle) -> None:
        """Shut down what was brought up. One node's failure does not spare the others."""

        def gone(name: str) -> str:
            return obstacle(name) or ("" if self._clients[name].service_is_ready() else "it left")

        while self._configured:
            name, known = self._configured.pop(), self._node.get_node_names_and_namespaces()
            if known.count((name, self._node.get_namespace())) > 1:
                # The request would reach both, and drop the other robot. A signal ends ours.
                self._log.warning(f"another {name} may run in this namespace, so is not told")
                continue
            try:
                self._request(name, "shutdown", DOWN_TIMEOUT, gone)
            except TransitionFailed as error:
                if not gone(name):
                    self._log.warning(str(error))

    def spin(self) -> None:
        """Run one of the node's callbacks, or wait a moment for one."""
        self._executor.spin_once(timeout_sec=0.05)

    def _request(self, name: str, label: str, timeout: float, obstacle: Obstacle) -> None:
        client, deadline = self._clients[name], time.monotonic() + timeout

        def wait() -> None:
            late = f"no answer within {timeout:g} s" if time.monotonic() >= deadline else ""
            if reason := obstacle(name) or late:
                raise TransitionFailed(f"{name} failed to {label}: {reason}")
            self.spin()

        while not client.service_is_ready():
            wait()
        answer = client.call_async(ChangeState.Request(transition=Transition(label=label)))
        # DDS drops an answer if the node has yet to discover the caller, so ask for its state too.
        state, asked = None, time.monotonic()
        while not answer.done():
            wait()
            if state and state.done() and state.result().current_state.label == GOALS[label]:
                return
            if time.monotonic() - asked > ASK_STATE_AFTER:
                state, asked = self._states[name].call_async(GetState.Request()), time.monotonic()
        if not answer.result().success:
            raise TransitionFailed(f"{name} failed to {label} (its own message says why)")


def sole_manager(node: Node, parts: Sequence[str] = PARTS) -> ExitStack:
    """Refuse to manage a second robot under the same names, which would take down the first."""
    domain, namespace = node.context.get_domain_id(), node.get_namespace()
    with ExitStack() as locks:
        for part in parts:
            if not (lock := claim(f"{domain}-{zlib.crc32(namespace.encode())}-{part}")):
                raise OlafError(
                    f"a robot already runs in namespace {namespace} of ROS domain {domain}, with "
                    f"part {part}; stop it, or choose another namespace or ROS_DOMAIN_ID"
                )
            locks.enter_context(lock)
        return locks.pop_all()


def main() -> int:
    """The manager as a process of its own, for launch files."""
    with ros_session() as stop:
        node = Node(NAME)
        parameter = partial(declare, node)
        try:
            names = parameter("nodes", Parameter.Type.STRING_ARRAY, "Nodes, in order")
            parts = read_parts(parameter("part", "all", "The parts of the robot that they are"))
            timeout = parameter(
                "rest_patience", 0.0, "Seconds that a signal leaves him to sit down", (0.0, 3600.0)
            )
            echo = parameter(
                "signal_echo", ECHO, "Seconds within which two signals count as one", (0.0, 10.0)
            )
            launched = Launched(parameter("processes", "", "A file that lists the processes"))
            parking = Parking(node, stop, timeout, echo) if timeout > 0 else None
            if not names:
                raise OlafError("parameter 'nodes' must list the nodes to manage")
            with ExitStack() as stack:
                stack.callback(launched.end_orphans)
                stack.enter_context(sole_manager(node, parts))
                return _manage(node, names, stop, parking, launched)
        except OlafError as error:
            node.get_logger().error(str(error))
            return 2


def _manage(
    node: Node, names: Sequence[str], stop: Event, parking: Parking | None, launched: Launched
) -> int:
    def stopped() -> bool:
        return stop.is_set() or launched.orphaned

    manager = LifecycleManager(node, names)
    try:
        manager.bring_up(lambda name: "stopped" if stopped() else launched.death(name))
        if parking:
            parking.announce()
        while not stopped():
            time.sleep(0.1)
        if parking:
            if launched.orphaned:
                parking.hang_up()
            parking.park(manager.spin, lambda: launched.death("supervisor"))
    except TransitionFailed as error:
        if not stopped():
            node.get_logger().error(f"{error}; taking the others down")
            return 1
    finally:
        manager.take_down(launched.death)
    return 0

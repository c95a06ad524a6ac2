"""Running a node as a process."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Event

import rclpy
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier

from olaf_core.errors import OlafError
from olaf_core.stopping import stop_handler
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.loopback import RANGE, exposed_sockets, is_confined, loopback_settings


def make_executor() -> Executor:
    """The events executor, which takes a third of the default one's CPU."""
    return EventsExecutor()


@contextmanager
def ros_session(arguments: list[str] | None = None, discovery: str = "") -> Iterator[Event]:
    """Initialise ROS, and yield an event that a signal to stop will set.

    `discovery` overrides the environment's range; `localhost` binds the sockets to loopback.
    rclpy's own handlers would close the context at once, and leave no way to end in order.
    """
    stop = Event()
    handler = stop_handler(stop)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, handler)
    chosen = {RANGE: discovery.upper()} if discovery else {}
    with loopback_settings(os.environ | chosen) as settings, _variables(chosen | settings):
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        try:
            yield stop
        finally:
            # A further request to stop can come after Python has dropped its handlers.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
            rclpy.shutdown()


def check_loopback(node: Node) -> None:
    """See that the loopback settings took effect, which shows once a node exists."""
    if not (is_confined() and (exposed := ", ".join(exposed_sockets(os.getpid())))):
        return
    if not get_rmw_implementation_identifier().startswith("rmw_cyclonedds"):
        raise OlafError(
            f"discovery is localhost, but DDS listens on {exposed}. Fast DDS drops all profiles "
            "if it rejects one: mend the file in FASTRTPS_DEFAULT_PROFILES_FILE, or unset that"
        )
    node.get_logger().warning(f"Cyclone DDS sends on loopback only, but listens on {exposed}")


@contextmanager
def _variables(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


def run(make_node: Callable[[], OlafNode]) -> None:
    """The `main` of a node: spin until a signal comes or the node has finished."""
    with ExitStack() as session:
        try:
            stop = session.enter_context(ros_session())
            node = make_node()
            check_loopback(node)
        except OlafError as error:
            print(error, file=sys.stderr)
            sys.exit(2)
        gc.freeze()  # a full collection would stall a tick to look through all that was imported
        executor, released = make_executor(), False
        executor.add_node(node)
        try:
            while not (stop.is_set() or node.finished):
                wait = node.poll(time.monotonic()) if node.active else IDLE
                executor.spin_once(timeout_sec=min(wait, IDLE))
                if node.released != released:
                    # The events executor crashes on a queued message whose subscription has gone.
                    # The plain one has no queue, and finds the requests that were in that one.
                    executor.remove_node(node)
                    executor.shutdown()
                    released = node.released
                    executor = SingleThreadedExecutor() if released else make_executor()
                    executor.add_node(node)
        finally:
            if node.active:
                node.trigger_shutdown()
            executor.shutdown()
            node.destroy_node()

"""Running a node as a process."""

import gc
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

import rclpy
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from olaf_core.errors import OlafError
from olaf_core.stopping import stop_handler
from olaf_ros.lifecycle import IDLE, OlafNode


def make_executor() -> Executor:
    """The events executor takes a third of the CPU, but early Jazzy releases lack it."""
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:
        return SingleThreadedExecutor()
    return EventsExecutor()


@contextmanager
def ros_session(arguments: list[str] | None = None) -> Iterator[Event]:
    """Initialise ROS, and yield an event that a signal to stop will set.

    rclpy's own handlers would close the context at once, and leave no way to end in order.
    """
    stop = Event()
    handler = stop_handler(stop)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield stop
    finally:
        # `ros2 launch` can repeat the terminal's Ctrl-C, after Python has dropped its handlers.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        rclpy.shutdown()


def run(make_node: Callable[[], OlafNode]) -> None:
    """The `main` of a node: spin until a signal comes or the node has finished."""
    with ros_session() as stop:
        try:
            node = make_node()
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

"""Runs a graph with no ROS install: the job that `launch_ros` does on one."""

import os
import time
from threading import Event

from rclpy.node import Node

from olaf_bringup.claims import claim_clock
from olaf_bringup.manager import LifecycleManager, TransitionFailed, sole_manager
from olaf_bringup.parking import Parking
from olaf_bringup.processes import Processes, start_fork_server
from olaf_bringup.specs import Graph
from olaf_ros.spinning import ros_session


def run_graph(graph: Graph) -> int:
    """Run until a signal comes or the run ends. Returns 1 if a node failed, else 0."""
    os.environ.update(graph.environment)
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "[{severity}] {name}: {message}")
    start_fork_server()
    with ros_session([]) as stop:
        node = Node(graph.manager, namespace=graph.namespace)
        manager = LifecycleManager(node, [spec.name for spec in graph.nodes])
        parking = Parking(node, stop, graph.rest_timeout) if graph.rest_timeout else None
        with sole_manager(node, graph.parts), Processes(graph := claim_clock(graph)) as processes:
            for note in graph.notes:
                node.get_logger().info(note)
            try:
                manager.bring_up(lambda name: "stopped" if stop.is_set() else processes.death(name))
                if parking:
                    parking.announce()
                status = _watch(node, graph, processes, stop)
                if parking:
                    parking.park(manager.spin, lambda: processes.death("supervisor"))
                return status
            except TransitionFailed as error:
                if stop.is_set():
                    return 0
                node.get_logger().error(f"{error}; taking the others down")
                return 1
            finally:
                manager.take_down(processes.death)


def _watch(node: Node, graph: Graph, processes: Processes, stop: Event) -> int:
    """Report deaths. The supervisor decides what they mean: he can stand without a view."""
    failed: set[str] = set()
    while not stop.is_set():
        time.sleep(0.1)
        for spec in graph.nodes:
            status = processes.status(spec.name)
            if status is None or spec.name in failed:
                continue
            if status != 0 or not spec.ends_run:
                failed.add(spec.name)
                node.get_logger().error(f"{spec.name} died: {processes.death(spec.name)}")
            if spec.ends_run:
                stop.set()
    return 1 if failed else 0

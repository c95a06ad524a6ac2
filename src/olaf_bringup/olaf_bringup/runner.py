"""Runs a graph with no ROS install: the job that `launch_ros` does on one."""

import os
import time
from threading import Event

from rclpy.node import Node

from olaf_bringup.graph import Graph
from olaf_bringup.manager import NAME, LifecycleManager, TransitionFailed
from olaf_bringup.processes import Processes
from olaf_core.errors import OlafError
from olaf_ros.spinning import ros_session

DISCOVERY = 0.3  # s, enough to hear of the nodes that already run on this computer


def run_graph(graph: Graph) -> int:
    """Run until a signal comes or the run ends. Returns 1 if a node failed, else 0."""
    os.environ.update(graph.environment)
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "[{severity}] {name}: {message}")
    with ros_session([]) as stop:
        node = Node(NAME, namespace=graph.namespace)
        _refuse_a_second_robot(node, graph)
        manager = LifecycleManager(node, [spec.name for spec in graph.nodes])
        with Processes(graph) as processes:
            try:
                manager.bring_up(lambda name: "stopped" if stop.is_set() else processes.death(name))
                return _watch(node, graph, processes, stop)
            except TransitionFailed as error:
                if stop.is_set():
                    return 0
                node.get_logger().error(f"{error}; taking the others down")
                return 1
            finally:
                manager.take_down(processes.death)


def _refuse_a_second_robot(node: Node, graph: Graph) -> None:
    """Two nodes of one name would answer each other's ticks and services."""
    time.sleep(DISCOVERY)
    running = node.get_node_names_and_namespaces()
    for spec in graph.nodes:
        if (spec.name, graph.namespace) in running:
            raise OlafError(
                f"a node '{spec.name}' already runs in namespace {graph.namespace}; "
                "stop it, or choose another --namespace or ROS_DOMAIN_ID"
            )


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

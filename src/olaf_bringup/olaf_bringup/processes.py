"""A graph's nodes as processes, forked from one server so that they share its imports."""

import json
import multiprocessing
import signal
import time
from multiprocessing import forkserver, resource_tracker
from multiprocessing.process import BaseProcess
from typing import Self

from olaf_bringup.child import STOP_SIGNALS, run_forked
from olaf_bringup.specs import Graph, NodeSpec

GRACE = 5.0  # s between asking the processes to end and killing them


def start_fork_server() -> None:
    """Begin the shared imports. The nodes will have the environment of this moment."""
    forkserver.set_forkserver_preload(["olaf_bringup.preload"])
    # The server reports the nodes' deaths, so it must outlive a closed terminal while he sits down.
    for start in (resource_tracker.ensure_running, forkserver.ensure_running):
        before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        start()
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def describe_exit(status: int) -> str:
    """From an exit status, which is negative for a signal."""
    if status < 0:
        return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"its process exited with status {status}"


class Processes:
    """A context that starts a process for each node, and leaves none behind."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._children: dict[str, BaseProcess] = {}

    def __enter__(self) -> Self:
        context = multiprocessing.get_context("forkserver")
        for node in self._graph.nodes:
            arguments = (node, self._arguments(node))
            self._children[node.name] = context.Process(target=run_forked, args=arguments)
            self._children[node.name].start()
        return self

    def __exit__(self, *_: object) -> None:
        living = [child for child in self._children.values() if child.is_alive()]
        for child in living:
            child.terminate()
        deadline = time.monotonic() + GRACE
        for child in living:
            child.join(max(deadline - time.monotonic(), 0))
            child.kill()
            child.join()

    def status(self, name: str) -> int | None:
        """The exit status of a node's process, or None while it runs."""
        return self._children[name].exitcode

    def death(self, name: str) -> str:
        """How a node's process ended; empty while it runs."""
        status = self.status(name)
        return "" if status is None else describe_exit(status)

    def _arguments(self, node: NodeSpec) -> list[str]:
        words = ["--ros-args", "-r", f"__ns:={self._graph.namespace}", "-r", f"__node:={node.name}"]
        for topic, new in self._graph.remappings.items():
            words += ["-r", f"{topic}:={new}"]
        for name, value in node.parameters.items():
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]  # JSON is YAML
        return words

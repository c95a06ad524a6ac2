"""A graph's nodes as child processes."""

import json
import os
import signal
import subprocess
import sys
import time
from typing import Self

from olaf_bringup.forking import Child, start_all
from olaf_bringup.graph import Graph, NodeSpec
from olaf_bringup.priority import scheduled

GRACE = 5.0  # s between asking the processes to end and killing them


class Processes:
    """A context that starts a process for each node, and leaves none behind."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._children: dict[str, Child] = {}

    def __enter__(self) -> Self:
        self._children = start_all({node.name: self._command(node) for node in self._graph.nodes})
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children.values():
            child.terminate()
        deadline = time.monotonic() + GRACE
        for child in self._children.values():
            try:
                child.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

    def pid(self, name: str) -> int:
        return self._children[name].pid

    def status(self, name: str) -> int | None:
        """The exit status of a node's process, or None while it runs."""
        return self._children[name].poll()

    def death(self, name: str) -> str:
        """How a node's process ended; empty while it runs."""
        status = self.status(name)
        if status is None:
            return ""
        if status < 0:
            return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"its process exited with status {status}"

    def _command(self, node: NodeSpec) -> list[str]:
        command = [sys.executable, "-m", "olaf_bringup.child", str(os.getpid())]
        command += [node.module, "--ros-args", "-r", f"__ns:={self._graph.namespace}"]
        command += ["-r", f"__node:={node.name}"]
        for topic, new in self._graph.remappings.items():
            command += ["-r", f"{topic}:={new}"]
        for name, value in node.parameters.items():
            command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]  # JSON is YAML
        return [*scheduled(node.priority), *command]
